import { eastAsianWidth } from "get-east-asian-width";
import type { Span } from "../source/origin";
import { maskKeys } from "../source/secrets";

/** In UTF-16 units. A whole request is often one line, so only the part around the finding is shown. */
const BEFORE = 50;
const FROM_START = 60;
/** A key that begins this far outside the frame still reaches into it. */
const KEY_REACH = 200;

const EMOJI =
  /\p{RI}\p{RI}|(?:\p{Emoji_Presentation}|\p{Emoji}\uFE0F)\uFE0F?\p{Emoji_Modifier}?(?:\u200D\p{Emoji}\uFE0F?\p{Emoji_Modifier}?)*/gu;

export interface CodeFrame {
  code: string;
  /** In the terminal's columns: the space before the underline, and its length. */
  indent: number;
  width: number;
}

/** `column` counts from 0. Keys are masked, since the output of CI is often public. */
export function codeFrame(text: string, { start, end }: Span, column: number): CodeFrame {
  const reach = Math.min(column, BEFORE + KEY_REACH);
  const [line = ""] = maskKeys(text.slice(start - reach, start + FROM_START + KEY_REACH)).split(/[\r\n]/, 1);
  const [from, to] = [whole(line, Math.max(0, reach - BEFORE)), whole(line, reach + FROM_START)];
  const part = (first: number, last: number) => line.slice(first, last).replaceAll("\t", " ");
  const before = (/\S/.test(line.slice(0, from)) ? "…" : "") + part(from, reach).trimStart();
  return {
    code: before + part(reach, to) + (to < line.length ? "…" : ""),
    indent: widthOf(before),
    width: Math.max(1, widthOf(part(reach, Math.min(to, reach + end - start)))),
  };
}

/** Steps back from the middle of a surrogate pair. */
function whole(text: string, offset: number): number {
  return /[\uDC00-\uDFFF]/.test(text.charAt(offset)) ? offset - 1 : offset;
}

export function widthOf(text: string): number {
  if (!/[^ -~…]/.test(text)) return text.length;
  let width = 0;
  for (const character of text.replace(EMOJI, "  ").replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, ""))
    width += eastAsianWidth(character.codePointAt(0) ?? 0);
  return width;
}
