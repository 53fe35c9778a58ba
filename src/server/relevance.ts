/** Quick tests of a text, which the extension also makes before it starts the server. They load nothing else. */

export const CAPTURE_LANGUAGE = "sse";

/** Other services send events too, and their streams are none of our business. */
export function holdsChunks(text: string): boolean {
  return /^\uFEFF?(data:)?[ \t]*\{.*"choices"/m.test(text);
}

export function namesKimi(text: string): boolean {
  return /\bkimi-(k\d|for-|latest|thinking)|\bmoonshot-v1|\bk3[.-]|["']k3["']|api\.(moonshot|kimi)\./.test(text);
}
