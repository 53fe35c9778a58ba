/** Inside brackets Python's lines do not end, so one that is left open would take the rest of the file with it. */
import type { Node } from "@vscode/tree-sitter-wasm";
import type { Span } from "../../origin";

const OPENERS = ["(", "[", "{"];
const CLOSERS = [")", "]", "}"];

/** The statement that holds the first bracket without a partner, as far as its indentation shows it to go. */
export function unbalancedStatement(root: Node, text: string): Span | undefined {
  const open: number[] = [];
  for (const part of root.isError ? [root] : root.children) {
    for (const token of part?.hasError ? part.descendantsOfType([...OPENERS, ...CLOSERS]) : []) {
      if (!token || token.isMissing) continue;
      if (OPENERS.includes(token.type)) open.push(token.startIndex);
      else if (open.pop() === undefined) return statementUpTo(token.startIndex, text);
    }
  }
  const [first] = open;
  if (first === undefined) return undefined;
  const lineStart = text.lastIndexOf("\n", first) + 1;
  const indent = text.slice(lineStart, first + 1).search(/\S/);
  const next = new RegExp(`\\n[ \\t]{0,${indent}}[^\\s#)\\]}]`, "g");
  next.lastIndex = first;
  return { start: lineStart + indent, end: next.exec(text)?.index ?? text.length };
}

/** A closing bracket that starts its line belongs to the last line with no more indentation. */
function statementUpTo(closer: number, text: string): Span {
  const lines = text.slice(0, closer).split("\n");
  const own = lines.at(-1) ?? "";
  const first =
    own.trim() === ""
      ? lines.findLastIndex((line) => /[^\s#)\]}]/.test(line.slice(0, own.length + 1)))
      : lines.length - 1;
  const lineEnd = text.indexOf("\n", closer);
  const start = first < 0 ? closer : closer - lines.slice(first).join("\n").trimStart().length;
  return { start, end: lineEnd < 0 ? text.length : lineEnd };
}

/** The text with a statement that does nothing in place of this one, and every offset as it was. */
export function withoutStatement(text: string, { start, end }: Span): string {
  return `${text.slice(0, start)}_${text.slice(start + 1, end).replace(/[^\r\n]/g, " ")}${text.slice(end)}`;
}
