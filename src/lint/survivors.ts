/** When more items in a row are gone, those after them count as new. */
const MOST_REMOVED = 16;

/** Takes the items of a list's next version in order, and gives the position that each had before, or -1. */
export function positionsIn<Item>(earlier: readonly Item[]): (item: Item) => number {
  let next = 0;
  return (item) => {
    const limit = Math.min(next + MOST_REMOVED, earlier.length);
    for (let position = next; position < limit; position++) {
      if (earlier[position] !== item) continue;
      next = position + 1;
      return position;
    }
    return -1;
  };
}
