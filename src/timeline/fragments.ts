/** The pieces of a reply's tool calls, in the order in which they arrived. */
import type { CallFragment } from "../stream/calls";

/** Its own items are the first `length`. Later states share the array, so that adding to it copies nothing. */
export interface FragmentLog {
  items: CallFragment[];
  length: number;
}

export function withFragments(log: FragmentLog | undefined, more: readonly CallFragment[]): FragmentLog {
  // If another state has added to the array already, this one needs a copy of its own.
  const items = log ? (log.items.length === log.length ? log.items : log.items.slice(0, log.length)) : [];
  for (const fragment of more) items.push(fragment);
  return { items, length: items.length };
}

/** `arrival` counts from 1, over the fragments of all the reply's calls. A reply that was not streamed has none. */
export function fragmentsOf(
  { fragments }: { fragments?: FragmentLog },
  { slot }: { slot?: number },
): (CallFragment & { arrival: number })[] {
  const own = fragments?.items.slice(0, fragments.length) ?? [];
  return own.flatMap((fragment, index) => (fragment.slot === slot ? { ...fragment, arrival: index + 1 } : []));
}
