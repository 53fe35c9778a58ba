/** Binary searches among things in text order. */

/** The index of the first item that is not before the offset, or their count. */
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

/** The index of the last of some ascending offsets that is not past the given one, or -1. */
export function lastAtOrBefore(offsets: readonly number[], offset: number): number {
  return firstAtOrAfter(offsets, offset + 1, (each) => each) - 1;
}
