import type { Node } from "@vscode/tree-sitter-wasm";
import type { Program } from "./evaluate";
import { lowerProgram as lowerJavaScript } from "./javascript/statements";
import { noteIfSound } from "./nodes";
import type { CodeParser } from "./parser";
import { lowerProgram as lowerPython } from "./python/statements";

/** Functions can be lowered until the parser is given another text. With `nodes`, only those statements are lowered. */
export function lowerFile(text: string, parser: CodeParser, nodes?: Node[]): Program {
  const isPython = parser.language === "python";
  const root = parser.parse(text).rootNode;
  noteIfSound(root);
  const body = isPython ? lowerPython(root, text, parser.skipped, nodes) : lowerJavaScript(root, text, nodes);
  return { text, isPython, body };
}
