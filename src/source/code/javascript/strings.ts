const SIMPLE_ESCAPES: Record<string, string | undefined> = {
  n: "\n",
  r: "\r",
  t: "\t",
  b: "\b",
  f: "\f",
  v: "\v",
  0: "\0",
};
const ESCAPE = /\\(?:u\{([\da-f]{1,6})\}|u([\da-f]{4})|x([\da-f]{2})|(\r\n|[\r\n\u2028\u2029])|([^]))|\r\n/gi;

/** The value of the text between the quotes of a string, or between the holes of a template. */
export function unescape(raw: string): string {
  return raw.replace(
    ESCAPE,
    (match, braced?: string, unit?: string, byte?: string, lineBreak?: string, character?: string) => {
      const code = Number.parseInt(braced ?? unit ?? byte ?? "", 16);
      if (code <= 0x10ffff) return String.fromCodePoint(code);
      if (character !== undefined) return SIMPLE_ESCAPES[character] ?? character;
      return lineBreak === undefined && match === "\r\n" ? "\n" : "";
    },
  );
}
