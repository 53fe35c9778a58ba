/** Between the content of a JSON string and the string as it is written, with its quotes and escapes. */
import type { Embedding } from "../embedding";
import { lastAtOrBefore } from "../offsets";
import type { Span } from "../origin";

/** Gives the place in the text of each offset in the content of the string at `literal`. */
export function offsetsInString(text: string, literal: Span): (offset: number) => number {
  // After each escape: its offset in the content, and how far the written form has run ahead by then.
  const ends: number[] = [];
  const leads: number[] = [];
  let lead = 0;
  for (const { 0: escape, index } of text.slice(literal.start + 1, literal.end).matchAll(/\\(?:u....|.)/g)) {
    ends.push(index - lead + 1);
    leads.push((lead += escape.length - 1));
  }
  return (offset) => literal.start + 1 + offset + (leads[lastAtOrBefore(ends, offset)] ?? 0);
}

export function escaped(content: string): string {
  return JSON.stringify(content).slice(1, -1);
}

/** The string is only looked for once a place in it is needed. */
export function inString(text: string, findLiteral: () => Span): Embedding {
  let offsetOf: ((offset: number) => number) | undefined;
  const span = ({ start, end }: Span) => {
    offsetOf ??= offsetsInString(text, findLiteral());
    return { start: offsetOf(start), end: offsetOf(end) };
  };
  return { span, edit: (edit) => ({ ...span(edit), text: escaped(edit.text) }) };
}
