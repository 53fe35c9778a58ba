import type { Node } from "@vscode/tree-sitter-wasm";
import type { CodeParser } from "../code/parser";
import { type Span, contains } from "../origin";
import { Suppressions } from "../suppressions";

export interface Piece extends Span {
  /** Its statements. */
  nodes: Node[];
  /** Set if it holds a syntax error, or stands just before one: what the parser made of it, in a form to compare. */
  damage: string | undefined;
}

/** Cuts a program where a top-level statement begins a line, but never after a comment, which may be about that line. */
export function split(text: string, parser: CodeParser): Piece[] {
  const root = parser.parse(text).rootNode;
  const { hasError } = root;
  const pieceFrom = (start: number): Piece => ({ start, end: text.length, nodes: [], damage: undefined });
  let piece = pieceFrom(0);
  const pieces = [piece];
  let followsStatement = false;
  // If nothing could be recovered, the root itself is the error, and its children are loose.
  for (const node of root.isError ? [root] : root.namedChildren) {
    if (!node) continue;
    const start = node.startIndex;
    if (followsStatement && text[start - 1] === "\n" && !Suppressions.mayBeIn(lineBefore(start, text))) {
      piece.end = start;
      pieces.push((piece = pieceFrom(start)));
    }
    followsStatement = node.type !== "comment";
    if (followsStatement) piece.nodes.push(node);
  }
  if (!hasError && parser.skipped.length === 0) return pieces;

  const isBroken = ({ nodes }: Piece) => hasError && nodes.some((node) => node.hasError);
  return pieces.map((each, index) => {
    const skipped = parser.skipped
      .filter(({ start }) => contains(each, { start, end: start + 1 }))
      .map(({ start, end }) => `${start - each.start}-${end - each.start}`);
    const isDamaged = skipped.length > 0 || pieces.slice(index, index + 2).some(isBroken);
    return isDamaged ? { ...each, damage: [...skipped, ...each.nodes.map((node) => node.toString())].join() } : each;
  });
}

function lineBefore(lineStart: number, text: string): string {
  return text.slice(text.lastIndexOf("\n", lineStart - 2) + 1, lineStart);
}
