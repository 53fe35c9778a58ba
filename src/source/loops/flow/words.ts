/** Tells whether a part of a text holds one of some words, after a single search of the whole. */
import { firstAtOrAfter } from "../../offsets";
import type { Span } from "../../origin";

export class Words {
  private found: number[] | undefined;

  constructor(
    private readonly text: string,
    private readonly pattern: RegExp,
  ) {}

  get offsets(): readonly number[] {
    return (this.found ??= Array.from(this.text.matchAll(this.pattern), ({ index }) => index));
  }

  occurIn({ start, end }: Span): boolean {
    return (this.offsets[firstAtOrAfter(this.offsets, start, (offset) => offset)] ?? end) < end;
  }
}

/** The first line of a statement, without what opens its body. */
export function headOf(text: string, { start, end }: Span): Span {
  const [line = ""] = text.slice(start, Math.min(end, start + 200)).split("\n", 1);
  return { start, end: start + line.replace(/\s*[{:]?\s*$/, "").length };
}
