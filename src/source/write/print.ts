/** Writes new values the way their neighbours are written. */
import type { Span } from "../origin";
import type { Layout } from "./layout";

/** Source text that is written as it stands. */
export class Verbatim {
  constructor(readonly text: string) {}
}

export type Printable =
  null | boolean | number | bigint | string | Verbatim | Printable[] | { [key: string]: Printable };

export interface Style {
  quote: string;
  /** Empty where keys are written bare. */
  keyQuote: string;
  /** Inside the braces of a one-line object. */
  padding: string;
  /** After a colon or a comma. */
  space: string;
  /** `expanded` puts every key on its own line; `fitted` breaks only what is too long. */
  shape: "inline" | "fitted" | "expanded";
  trailingComma: boolean;
  /** The neighbour writes `role: "tool" as const`, so its list would lose its type without the same. */
  literalTypes: boolean;
  indentUnit: string;
  eol: string;
}

const LINE_WIDTH = 100;
const DISCRIMINANTS = ["role", "type"];

/** `sample` is a neighbouring object. `ownLine` tells whether the new value starts a line. */
export function styleOf(layout: Layout, sample: Span, isJson: boolean, ownLine: boolean): Style {
  const head = layout.slice({ start: sample.start, end: Math.min(sample.end, sample.start + 400) });
  const tail = layout.slice({ start: Math.max(sample.start, sample.end - 100), end: sample.end });
  const opening = head.replace(/\/\*[^]*?\*\/|(?<=[\s{,])\/\/.*/g, "");
  const innerIndent = /^\{\s*\n([ \t]*)\S/.exec(opening)?.[1];
  const fileStart = layout.text.slice(0, 4000);
  const quote = isJson ? '"' : (/:\s*(["'])/.exec(opening)?.[1] ?? /["']/.exec(fileStart)?.[0] ?? '"');
  const minified = /^\{["']?\w+["']?:\S/.test(opening);
  const nearby = layout.text.slice(Math.max(0, sample.start - 1000), sample.end + 200);
  return {
    quote,
    keyQuote: isJson ? '"' : (/^\{\s*(["'])/.exec(opening)?.[1] ?? ""),
    padding: /^\{[ \t]/.test(opening) || (!isJson && !/^\{\S/.test(opening)) ? " " : "",
    space: minified ? "" : " ",
    shape: innerIndent !== undefined ? "expanded" : ownLine && !minified ? "fitted" : "inline",
    trailingComma:
      innerIndent === undefined
        ? /,[ \t]*(\/\/.*)?\r?\n\s*[\])}]/.test(nearby.slice(0, 4000))
        : /,[ \t]*(\/\/.*)?\r?\n\s*\}$/.test(tail),
    literalTypes: /\b(role|type)["']?:\s*["']\w+["'] as const/.test(opening),
    indentUnit:
      innerIndent?.slice(layout.indentAt(sample.start).length) ||
      (/^(\t| {2,4})(?=[^\s*])/m.exec(fileStart)?.[1] ?? "  "),
    eol: layout.eol,
  };
}

/** `used` is the width that the line already has, apart from its indentation. */
export function print(value: Printable, style: Style, indent: string, used = 0): string {
  if (value instanceof Verbatim) return value.text;
  if (typeof value === "string") return quoted(value, style.quote);
  if (typeof value !== "object" || value === null) return String(value);

  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const parts = (inner: Style, innerIndent: string) =>
    Array.isArray(value)
      ? value.map((item) => print(item, inner, innerIndent))
      : Object.entries(value).map(([key, member]) => printMember(key, member, inner, innerIndent));
  if (style.shape !== "expanded") {
    const padding = Array.isArray(value) ? "" : style.padding;
    const line = `${open}${padding}${parts({ ...style, shape: "inline" }, indent).join(`,${style.space}`)}${padding}${close}`;
    if (style.shape === "inline" || indent.length + used + line.length < LINE_WIDTH) return line;
  }
  const inner = indent + style.indentUnit;
  return `${open}${style.eol}${inner}${parts(style, inner).join(`,${style.eol}${inner}`)}${style.trailingComma ? "," : ""}${style.eol}${indent}${close}`;
}

export function printMember(key: string, value: Printable, style: Style, indent: string): string {
  const label = `${printKey(key, style)}:${style.space}`;
  const cast = style.literalTypes && DISCRIMINANTS.includes(key) && typeof value === "string" ? " as const" : "";
  return label + print(value, style, indent, label.length) + cast;
}

export function printKey(key: string, { keyQuote, quote }: Style): string {
  return keyQuote === "" && /^[a-z_$][\w$]*$/i.test(key) ? key : quoted(key, keyQuote || quote);
}

export function quoted(text: string, quote: string): string {
  const json = JSON.stringify(text);
  if (quote === '"') return json;
  return `'${json.slice(1, -1).replace(/\\.|'/g, (match) => (match === "'" ? "\\'" : match === '\\"' ? '"' : match))}'`;
}
