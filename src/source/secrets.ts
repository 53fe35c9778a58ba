const KEY = /\bsk-[\w-]{20,}/g;

/** Paints over whatever looks like an API key, and moves nothing. */
export function maskKeys(text: string): string {
  return text.replace(KEY, (key) => "sk-".padEnd(key.length, "*"));
}
