/** At most `limit` characters of the text, on one line, for use inside a sentence. */
export function excerpt(text: string, limit = 60): string {
  const line = text.slice(0, limit * 4).replace(/\s+/g, " ");
  if (line.length <= limit && text.length <= limit * 4) return line;
  // Never cut a surrogate pair in half.
  return `${line.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** How many UTF-16 units two texts share at their start, and how many of the rest at their end. It splits no pair. */
export function sharedEnds(a: string, b: string): { head: number; tail: number } {
  const most = Math.min(a.length, b.length);
  let head = agreement(most, (from, to) => a.slice(from, to) === b.slice(from, to));
  if (/[\uD800-\uDBFF]/.test(a.charAt(head - 1))) head--;
  let tail = agreement(
    most - head,
    (from, to) => a.slice(a.length - to, a.length - from) === b.slice(b.length - to, b.length - from),
  );
  if (/[\uDC00-\uDFFF]/.test(a.charAt(a.length - tail))) tail--;
  return { head, tail };
}

/** How far two texts agree. Comparing stretches of them is many times faster than comparing characters. */
function agreement(most: number, agree: (from: number, to: number) => boolean): number {
  let length = 0;
  for (const step of [32_768, 1024, 32, 1])
    while (length + step <= most && agree(length, length + step)) length += step;
  return length;
}
