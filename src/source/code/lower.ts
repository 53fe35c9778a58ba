import type { Program } from "./evaluate";
import { lowerProgram as lowerJavaScript } from "./javascript/statements";
import { noteIfSound } from "./nodes";
import type { CodeParser } from "./parser";
import { lowerProgram as lowerPython } from "./python/statements";

/** Functions can be lowered until the parser is given another text. */
export function lowerFile(text: string, parser: CodeParser): Program {
  const isPython = parser.language === "python";
  const root = parser.parse(text).rootNode;
  noteIfSound(root);
  return { text, isPython, body: isPython ? lowerPython(root, text, parser.skipped) : lowerJavaScript(root, text) };
}
