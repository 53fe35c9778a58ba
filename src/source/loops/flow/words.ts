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
