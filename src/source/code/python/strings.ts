const SIMPLE_ESCAPES: Record<string, string | undefined> = {
  n: "\n",
  r: "\r",
  t: "\t",
  a: "\x07",
  b: "\b",
  f: "\f",
  v: "\v",
  "\\": "\\",
  "'": "'",
  '"': '"',
  "\n": "",
};
const ESCAPE = /\\(?:U([\da-fA-F]{8})|u([\da-fA-F]{4})|x([\da-fA-F]{2})|([0-7]{1,3})|([^]))/g;

/** The value of the text between the quotes and holes of a string with this prefix. Undefined if it names a character. */
export function unescape(written: string, prefix: string): string | undefined {
  const lines = written.replaceAll("\r\n", "\n");
  const text = /[ft]/i.test(prefix) ? lines.replace(/([{}])\1/g, "$1") : lines;
  if (/r/i.test(prefix)) return text;
  if (text.includes("\\N{")) return undefined;
  return text.replace(ESCAPE, (match, long?: string, unit?: string, byte?: string, octal?: string, other?: string) => {
    const code = octal === undefined ? Number.parseInt(long ?? unit ?? byte ?? "", 16) : Number.parseInt(octal, 8);
    return code <= 0x10ffff ? String.fromCodePoint(code) : (SIMPLE_ESCAPES[other ?? ""] ?? match);
  });
}
