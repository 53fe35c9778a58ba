import { t } from "@vscode/l10n";
import type { Node, Parser } from "@vscode/tree-sitter-wasm";
import type { Surroundings } from "../../lint/target";
import { MAX_NESTING } from "../limits";
import type { Reading, SyntaxFault } from "../reading";
import { evaluateProgram } from "./evaluate";
import { spanOf } from "./javascript/nodes";
import { lowerProgram } from "./javascript/statements";
import { requestsOf } from "./requests";

export function readCode(text: string, parser: Parser, around: Surroundings): Reading {
  const tree = parser.parse(text);
  if (!tree) throw new Error("The parser has no language.");
  try {
    const root = tree.rootNode;
    const requests = requestsOf(evaluateProgram(lowerProgram(root, text), text), text, around);
    const comments =
      requests.length === 0 ? [] : root.descendantsOfType("comment").flatMap((node) => (node ? [spanOf(node)] : []));
    return { requests, syntaxFaults: syntaxFaultsIn(root, 0), comments: () => comments };
  } finally {
    // The tree lives in WebAssembly memory, which is not collected.
    tree.delete();
  }
}

function syntaxFaultsIn(node: Node, depth: number): SyntaxFault[] {
  if (!node.hasError) return [];
  const inner =
    node.isError || depth > MAX_NESTING
      ? []
      : node.children.flatMap((child) => (child ? syntaxFaultsIn(child, depth + 1) : []));
  return inner.length > 0 ? inner : [{ offset: node.startIndex, message: t("this is not valid code") }];
}
