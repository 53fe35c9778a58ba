/** Which parts of a program an edit can affect, and which others it takes to read those. */
import { type Part, Parts } from "./parts";

export interface Excerpt {
  parts: Parts;
  /** Those whose findings may have changed. The rest are there for their sake. */
  affected: ReadonlySet<Part>;
}

export interface Edit {
  removed: Part[];
  added: Part[];
}

/** An excerpt may turn out not to be enough, and this bounds the time that is then lost. */
const LARGEST_SHARE = 1 / 3;
const MOST_PARTS = 200;
/** Each step along a chain of uses takes a look at every part. */
const MOST_STEPS = 20;

/**
 * `stateful` are the words through which any part that holds them can affect any other, and `witnesses` the parts that
 * show something about the whole file. Undefined if it would take so much that all may as well be read.
 */
export function excerptFor(
  { all, text }: Parts,
  { removed, added }: Edit,
  stateful: ReadonlySet<string>,
  witnesses: Part[],
): Excerpt | undefined {
  let room = text.length * LARGEST_SHARE;
  const included = new Set<Part>();
  const affected = new Set<Part>();
  const include = (part: Part) => {
    if (!included.has(part)) room -= part.text.length;
    included.add(part);
  };
  const affect = (part: Part) => {
    include(part);
    affected.add(part);
  };
  const isTooLarge = () => room < 0 || included.size > MOST_PARTS;

  added.forEach(affect);
  witnesses.forEach(include);
  if (isTooLarge()) return undefined;
  // What gains or loses a user may now be judged for another vendor, or as a piece of another list.
  const [before, after] = [wordsOf(removed), wordsOf(added)];
  const swapped = [...before, ...after].filter((word) => before.has(word) !== after.has(word));
  const changed = new Set([...removed.flatMap(({ declares }) => [...declares])]);
  const needed = new Set(before);
  for (const part of all) if (swapped.some((word) => part.declares.has(word))) affect(part);

  for (let known = -1, steps = 0; known < included.size + affected.size; steps++) {
    known = included.size + affected.size;
    if (isTooLarge() || steps > MOST_STEPS) return undefined;
    for (const part of included) for (const word of part.words) needed.add(word);
    for (const part of affected) for (const name of part.declares) changed.add(name);
    for (const word of needed) if (stateful.has(word)) changed.add(word);
    for (const part of all) {
      if (overlap(changed, part.words)) affect(part);
      else if (overlap(needed, part.declares)) include(part);
    }
  }
  return { parts: Parts.joining(all.filter((part) => included.has(part))), affected };
}

function wordsOf(parts: Part[]): Set<string> {
  return new Set(parts.flatMap(({ words }) => [...words]));
}

function overlap(some: ReadonlySet<string>, others: ReadonlySet<string>): boolean {
  if (some.size > others.size) return overlap(others, some);
  for (const word of some) if (others.has(word)) return true;
  return false;
}
