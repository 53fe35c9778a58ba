/** Writes new values the way their neighbours are written. */
import { createScanner } from "jsonc-parser";
import type { CodeLanguage } from "../languages";
import type { Span } from "../origin";
import type { Layout } from "./layout";

export type Dialect = "json" | CodeLanguage;

/** Source text that is written as it stands. */
export class Verbatim {
  constructor(
    readonly text: string,
    /** Of the line that it starts on now. */
    readonly indent = "",
  ) {}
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
  /** The file is checked against the openai package's types, which lack Kimi's own fields. */
  openaiTypes: boolean;
  isPython: boolean;
  indentUnit: string;
  eol: string;
}

const LINE_WIDTH = 100;
const DISCRIMINANTS = ["role", "type"];
const UNTYPED_FIELDS = ["reasoning_content", "thinking", "partial"];
const IDENTIFIER = /^[a-z_$][\w$]*$/i;

/** `sample` is a neighbouring object. `ownLine` tells whether the new value starts a line. */
export function styleOf(layout: Layout, sample: Span, dialect: Dialect, ownLine: boolean): Style {
  const [isJson, isPython] = [dialect === "json", dialect === "python"];
  const head = layout.slice({ start: sample.start, end: Math.min(sample.end, sample.start + 400) });
  const tail = layout.slice({ start: Math.max(sample.start, sample.end - 100), end: sample.end });
  const opening = head.replace(isPython ? /(?<=[\s{,])#.*/g : /\/\*[^]*?\*\/|(?<=[\s{,])\/\/.*/g, "");
  const innerIndent = /^\{\s*\n([ \t]*)\S/.exec(opening)?.[1];
  const fileStart = layout.text.slice(0, 4000);
  const quote = isJson ? '"' : (/[:=]\s*(["'])/.exec(opening)?.[1] ?? /["']/.exec(fileStart)?.[0] ?? '"');
  const minified = /^\{["']?\w+["']?:\S/.test(opening);
  const nearby = layout.text.slice(Math.max(0, sample.start - 1000), sample.end + 200);
  return {
    quote,
    keyQuote: isJson ? '"' : (/^\{\s*(["'])/.exec(opening)?.[1] ?? (isPython ? quote : "")),
    padding: /^\{[ \t]/.test(opening) || (!isJson && !isPython && !/^\{\S/.test(opening)) ? " " : "",
    space: minified ? "" : " ",
    shape: innerIndent !== undefined ? "expanded" : ownLine && !minified ? "fitted" : "inline",
    trailingComma:
      innerIndent === undefined
        ? /,[ \t]*((\/\/|#).*)?\r?\n\s*[\])}]/.test(nearby.slice(0, 4000))
        : /,[ \t]*((\/\/|#).*)?\r?\n\s*\}$/.test(tail),
    literalTypes: /\b(role|type)["']?:\s*["']\w+["'] as const/.test(opening),
    openaiTypes: (dialect === "typescript" || dialect === "tsx") && /\bfrom\s+["']openai[/"']/.test(fileStart),
    isPython,
    indentUnit:
      innerIndent?.slice(layout.indentAt(sample.start).length) ||
      (/^(\t| {2,4})(?=[^\s*])/m.exec(fileStart)?.[1] ?? (isPython ? "    " : "  ")),
    eol: layout.eol,
  };
}

/** `used` is the width that the line already has, apart from its indentation. */
export function print(value: Printable, style: Style, indent: string, used = 0): string {
  if (value instanceof Verbatim) return reindent(value.text, value.indent, indent);
  if (typeof value === "string") return quoted(value, style.quote);
  if (style.isPython && (value === null || typeof value === "boolean"))
    return value === null ? "None" : value ? "True" : "False";
  if (typeof value !== "object" || value === null) return String(value);

  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const parts = (inner: Style, innerIndent: string) =>
    Array.isArray(value)
      ? value.map((item) => print(item, inner, innerIndent))
      : Object.entries(value).map(([key, member]) => printMember(key, member, inner, innerIndent));
  if (Object.keys(value).length === 0) return `${open}${close}`;
  if (style.shape !== "expanded") {
    const padding = Array.isArray(value) ? "" : style.padding;
    const line = `${open}${padding}${parts({ ...style, shape: "inline" }, indent).join(`,${style.space}`)}${padding}${close}`;
    if (style.shape === "inline" || (indent.length + used + line.length < LINE_WIDTH && !line.includes("\n")))
      return line;
  }
  const inner = indent + style.indentUnit;
  return `${open}${style.eol}${inner}${parts(style, inner).join(`,${style.eol}${inner}`)}${style.trailingComma ? "," : ""}${style.eol}${indent}${close}`;
}

export function printMember(key: string, value: Printable, style: Style, indent: string): string {
  const label = `${printKey(key, style)}:${style.space}`;
  const cast = style.literalTypes && DISCRIMINANTS.includes(key) && typeof value === "string" ? " as const" : "";
  const member = label + print(value, style, indent, label.length) + cast;
  // TypeScript refuses a key that a type lacks in a literal, and accepts it from a spread.
  return style.openaiTypes && UNTYPED_FIELDS.includes(key) ? `...{${style.padding}${member}${style.padding}}` : member;
}

/** Python's `key=value`. Undefined if the key is no name. */
export function printKeyword(key: string, value: Printable, style: Style, indent: string): string | undefined {
  return /^[a-z_]\w*$/i.test(key) ? `${key}=${print(value, style, indent, key.length + 1)}` : undefined;
}

/** The line breaks of a template, or of a continued or triple-quoted string, are part of its value. */
export function reindent(text: string, from: string, to: string): string {
  return from === to || /`|\\\r?\n|"""|'''/.test(text) ? text : text.replaceAll(`\n${from}`, `\n${to}`);
}

export function printKey(key: string, { keyQuote, quote }: Style): string {
  return keyQuote === "" && IDENTIFIER.test(key) ? key : quoted(key, keyQuote || quote);
}

export function quoted(text: string, quote: string): string {
  const json = JSON.stringify(text);
  if (quote === '"') return json;
  return `'${json.slice(1, -1).replace(/\\.|'/g, (match) => (match === "'" ? "\\'" : match === '\\"' ? '"' : match))}'`;
}

/** From the tokens as they are written, so that no number is rounded. */
export function compactJson(source: string): string {
  const scanner = createScanner(source, true);
  const tokens: string[] = [];
  for (scanner.scan(); scanner.getTokenOffset() < source.length; scanner.scan()) {
    const token = source.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (tokens.at(-1) === "," && (token === "}" || token === "]")) tokens.pop();
    tokens.push(token);
  }
  return tokens.join("");
}
