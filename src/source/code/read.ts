import { t } from "@vscode/l10n";
import type { Node } from "@vscode/tree-sitter-wasm";
import type { Surroundings } from "../../lint/target";
import { MAX_NESTING } from "../limits";
import type { Span } from "../origin";
import type { ReadImport, Reading, SyntaxFault } from "../reading";
import { evaluateProgram } from "./evaluate";
import { lowerProgram as lowerJavaScript } from "./javascript/statements";
import { spanOf } from "./nodes";
import type { CodeParser } from "./parser";
import { lowerProgram as lowerPython } from "./python/statements";
import { requestsOf } from "./requests";

export function readCode(text: string, parser: CodeParser, around: Surroundings, readImport?: ReadImport): Reading {
  const root = parser.parse(text).rootNode;
  void readImport;
  const program = parser.language === "python" ? lowerPython(root, text) : lowerJavaScript(root, text);
  const requests = requestsOf(evaluateProgram(program, text), text, around);
  let comments: Span[] | undefined;
  // Only a fix needs them, and by then the parser may have moved on to another text.
  const findComments = () =>
    parser
      .parse(text)
      .rootNode.descendantsOfType("comment")
      .flatMap((node) => (node ? [spanOf(node)] : []));
  return { requests, syntaxFaults: syntaxFaultsIn(root, 0), comments: () => (comments ??= findComments()) };
}

function syntaxFaultsIn(node: Node, depth: number): SyntaxFault[] {
  if (!node.hasError) return [];
  const inner =
    node.isError || depth > MAX_NESTING
      ? []
      : node.children.flatMap((child) => (child ? syntaxFaultsIn(child, depth + 1) : []));
  return inner.length > 0 ? inner : [{ offset: node.startIndex, message: t("this is not valid code") }];
}
