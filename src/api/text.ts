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
