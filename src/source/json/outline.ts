/** Shows the parser a text in which each part that is known already is an empty pair of brackets. */
import { type ParseErrorCode, visit } from "jsonc-parser";
import type { Data } from "../../lint/data";
import type { Span } from "../origin";
import type { Part } from "./parts";

type OnToken = (offset: number, length: number) => void;

/** Offsets are those of the whole text. */
export interface Visitor {
  onPart(part: Part): void;
  onObjectBegin: OnToken;
  onArrayBegin: OnToken;
  onObjectEnd: OnToken;
  onArrayEnd: OnToken;
  onComment: OnToken;
  onObjectProperty(name: string, offset: number, length: number): void;
  onLiteralValue(value: Data, offset: number, length: number): void;
  onError(code: ParseErrorCode, offset: number, length: number): void;
}

/** A string, a comment or the recovery from an error has run into a part, so what the part holds matters after all. */
export class SwallowedPart extends Error {
  constructor(readonly index: number) {
    super();
  }
}

/** Returns the parts that lie past the place where the parser stopped. */
export function visitAround(text: string, parts: readonly Part[], visitor: Visitor): Part[] {
  let passed = 0;
  /** From an offset in the outline to one in the text. */
  let shift = 0;
  let entered: Part | undefined;

  function inText(offset: number, length: number): number {
    const next = parts[passed];
    if (next && shift + offset + length > next.start + 1) throw new SwallowedPart(passed);
    return shift + offset;
  }
  const begin = (onBegin: OnToken) => (offset: number, length: number) => {
    const start = inText(offset, length);
    if (parts[passed]?.start === start) entered = parts[passed];
    else onBegin(start, length);
  };
  const end = (onEnd: OnToken) => (offset: number, length: number) => {
    if (!entered) return onEnd(inText(offset, length), length);
    visitor.onPart(entered);
    shift += entered.end - entered.start - 2;
    passed++;
    entered = undefined;
  };

  visit(
    outlineOf(text, parts),
    {
      onObjectBegin: begin(visitor.onObjectBegin),
      onArrayBegin: begin(visitor.onArrayBegin),
      onObjectEnd: end(visitor.onObjectEnd),
      onArrayEnd: end(visitor.onArrayEnd),
      onComment: (offset, length) => visitor.onComment(inText(offset, length), length),
      onObjectProperty: (name, offset, length) => visitor.onObjectProperty(name, inText(offset, length), length),
      onLiteralValue: (value: Data, offset, length) => visitor.onLiteralValue(value, inText(offset, length), length),
      onError: (code, offset, length) => visitor.onError(code, inText(offset, length), length),
    },
    { allowTrailingComma: true },
  );
  return parts.slice(passed);
}

/** The text with only the first and the last character of each span. */
export function outlineOf(text: string, spans: readonly Span[]): string {
  let outline = "";
  let from = 0;
  for (const { start, end } of spans) {
    outline += text.slice(from, start + 1);
    from = end - 1;
  }
  return outline + text.slice(from);
}
