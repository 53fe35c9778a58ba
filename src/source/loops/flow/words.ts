/** Tells whether a part of a text holds one of some words, after a single search of the whole. */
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

export function firstAtOrAfter<Item>(
  sorted: readonly Item[],
  offset: number,
  offsetOf: (item: Item) => number,
): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (offsetOf(sorted[middle] as Item) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The first line of a statement, without what opens its body. */
export function headOf(text: string, { start, end }: Span): Span {
  const [line = ""] = text.slice(start, Math.min(end, start + 200)).split("\n", 1);
  return { start, end: start + line.replace(/\s*[{:]?\s*$/, "").length };
}
