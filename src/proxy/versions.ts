import { sharedEnds } from "../api/text";
import type { Versions } from "../timeline/watch/events";

const LONGEST = 800;
const LEAD = 120;

/** Long texts are cut down to the place where they begin to differ. */
export function versionsOf(before: string, after: string): Versions {
  const isShort = Math.max(before.length, after.length) <= LONGEST;
  const start = isShort ? 0 : Math.max(0, sharedEnds(before, after).head - LEAD);
  const clip = (text: string) => {
    const part = text.slice(start, start + LONGEST).replace(/^[\uDC00-\uDFFF]|[\uD800-\uDBFF]$/g, "");
    return `${start > 0 ? "…" : ""}${part}${start + LONGEST < text.length ? "…" : ""}`;
  };
  return { before: clip(before), after: clip(after) };
}
