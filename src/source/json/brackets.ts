import type { Span } from "../origin";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** A list or an object, with the ones directly inside it. */
export interface Bracketed extends Span {
  inner: Bracketed[];
}

/**
 * Matches the brackets of a text that `JSON.parse` has accepted. The parser can then be given one level at a time,
 * and never walks through the rest, which is most of a request.
 */
export function matchBrackets(text: string): Bracketed | undefined {
  const outside: Bracketed = { start: 0, end: 0, inner: [] };
  const enclosing: Bracketed[] = [];
  let open = outside;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = closingQuote(text, at);
    } else if (code === 0x5b || code === 0x7b) {
      const opened = { start: at, end: at, inner: [] };
      open.inner.push(opened);
      enclosing.push(open);
      open = opened;
    } else if (code === 0x5d || code === 0x7d) {
      open.end = at + 1;
      open = enclosing.pop() ?? outside;
    }
  }
  return outside.inner[0];
}

/** The text of one level, with only the brackets of what is inside it. */
export function outlineOf(text: string, { start, end, inner }: Bracketed): string {
  let outline = "";
  let from = start;
  for (const child of inner) {
    outline += text.slice(from, child.start + 1);
    from = child.end - 1;
  }
  return outline + text.slice(from, end);
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); ; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
}
