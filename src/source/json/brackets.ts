import type { Span } from "../origin";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** A list or an object, with the ones directly inside it. */
export interface Bracketed {
  /** From the start of what holds it, so that an edit elsewhere leaves it as it is. */
  offset: number;
  length: number;
  inner: Bracketed[];
  /** Once they have been read. They hold for as long as its own text is the same. */
  slots: Slot[] | undefined;
}

/** Where an item or a member's value is written, from the start of its list or object. */
export interface Slot extends Span {
  /** It is hidden if a later member has the same name. */
  key: (Span & { name: string; isHidden: boolean }) | undefined;
  brackets: Bracketed | undefined;
}

export function placedAt(offset: number, { length, inner, slots }: Bracketed): Bracketed {
  return { offset, length, inner, slots };
}

/**
 * Matches the brackets of a text that `JSON.parse` has accepted. The parser can then be given one level at a time,
 * and never walks through the rest, which is most of a request.
 */
export function matchBrackets(text: string): Bracketed | undefined {
  const outside: Bracketed = { offset: 0, length: 0, inner: [], slots: undefined };
  const enclosing: Bracketed[] = [];
  let open = outside;
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = closingQuote(text, at);
    } else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      const opened = { offset: at - start, length: 0, inner: [], slots: undefined };
      open.inner.push(opened);
      enclosing.push(open);
      open = opened;
      start = at;
    } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) {
      open.length = at + 1 - start;
      start -= open.offset;
      open = enclosing.pop() ?? outside;
    }
  }
  return outside.inner[0];
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); ; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
}
