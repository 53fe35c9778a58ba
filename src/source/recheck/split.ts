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

/** Cuts a program where a top-level statement or comment begins a line. Blank lines after sound code are in no piece. */
export function split(text: string, parser: CodeParser): Piece[] {
  const root = parser.parse(text).rootNode;
  const pieceFrom = (start: number): Piece => ({ start, end: text.length, nodes: [], damage: undefined });
  let piece = pieceFrom(0);
  const pieces = [piece];
  const hasDirectives = Suppressions.mayBeIn(text);
  let previous = 0;
  // If nothing could be recovered, the root itself is the error, and its children are loose.
  for (const node of root.isError ? [root] : root.namedChildren) {
    if (!node) continue;
    const start = node.startIndex;
    // A comment that ignores a rule stays with the line that it is about.
    if (text[start - 1] === "\n" && !(hasDirectives && Suppressions.mayBeIn(text.slice(previous, start)))) {
      piece.end = start;
      pieces.push((piece = pieceFrom(start)));
    }
    previous = start;
    if (node.type !== "comment") piece.nodes.push(node);
  }
  if (parser.isDamaged(text)) markDamage(pieces, parser.skipped);
  for (const each of pieces) if (each.damage === undefined) each.end = endOfLastLine(each, text);
  return pieces;
}

function markDamage(pieces: Piece[], skipped: readonly Span[]): void {
  let isBeforeError = false;
  for (const piece of pieces.toReversed()) {
    const isBroken = piece.nodes.some((node) => node.hasError);
    const holes = skipped
      .filter(({ start }) => contains(piece, { start, end: start + 1 }))
      .map(({ start, end }) => `${start - piece.start}-${end - piece.start}`);
    if (isBroken || isBeforeError || holes.length > 0)
      piece.damage = [...holes, ...piece.nodes.map((node) => node.toString())].join();
    if (piece.nodes.length > 0) isBeforeError = isBroken;
  }
}

function endOfLastLine({ start, end }: Span, text: string): number {
  const lineEnd = text.indexOf("\n", start + text.slice(start, end).trimEnd().length);
  return lineEnd < 0 ? end : lineEnd + 1;
}
