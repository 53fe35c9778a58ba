/** Each request repeats the one before it, so a body is stored as its difference from an earlier one. */
import { sharedEnds } from "../../api/text";

/** A request as JSON texts, which keeps key order and long integers. `messages` holds its place among the fields. */
export interface Body {
  fields: readonly (readonly [key: string, json: string])[];
  messages: readonly string[];
}

/** A new text, a run of the earlier texts, or an earlier text with its middle replaced. */
export type Piece =
  string | [from: number, count: number] | { like: number; head: number; tail: number; middle: string };

export interface BodyPatch {
  keys: string[];
  values: Piece[];
  messages: Piece[];
}

export const NO_BODY: Body = { fields: [], messages: [] };

/** Below this, a splice takes as much room as it saves. */
const SHORTEST_SHARED_TEXT = 100;

export function diffBodies(base: Body, body: Body): BodyPatch {
  return {
    keys: body.fields.map(([key]) => key),
    values: diffTexts(valuesOf(base), valuesOf(body)),
    messages: diffTexts(base.messages, body.messages),
  };
}

export function patchBody(base: Body, { keys, values, messages }: BodyPatch): Body {
  const texts = patchTexts(valuesOf(base), values);
  return {
    fields: keys.map((key, index) => [key, texts[index] ?? "null"]),
    messages: patchTexts(base.messages, messages),
  };
}

export function textOf({ fields, messages }: Body): string {
  const entries = fields.map(
    ([key, json]) => `${JSON.stringify(key)}:${key === "messages" ? `[${messages.join(",")}]` : json}`,
  );
  return `{${entries.join(",")}}`;
}

function valuesOf({ fields }: Body): string[] {
  return fields.map(([, json]) => json);
}

function diffTexts(base: readonly string[], texts: readonly string[]): Piece[] {
  let positions: Map<string, number> | undefined;
  const pieces: Piece[] = [];
  let next = 0;
  for (const text of texts) {
    const found =
      base[next] === text
        ? next
        : (positions ??= new Map([...base.entries()].reverse().map(([index, each]) => [each, index]))).get(text);
    const last = pieces.at(-1);
    if (found === undefined) pieces.push(splice(base, Math.min(next, base.length - 1), text));
    else if (Array.isArray(last) && found === next) last[1]++;
    else pieces.push([found, 1]);
    next = (found ?? next) + 1;
  }
  return pieces;
}

/** A system prompt with the time in it, or one message that holds the whole history, changes only in part. */
function splice(base: readonly string[], like: number, text: string): Piece {
  const { head, tail } = sharedEnds(base[like] ?? "", text);
  return head + tail < SHORTEST_SHARED_TEXT ? text : { like, head, tail, middle: text.slice(head, text.length - tail) };
}

function patchTexts(base: readonly string[], pieces: readonly Piece[]): string[] {
  const texts: string[] = [];
  for (const piece of pieces) {
    if (typeof piece === "string") texts.push(piece);
    else if (Array.isArray(piece)) for (const text of base.slice(piece[0], piece[0] + piece[1])) texts.push(text);
    else {
      const like = base[piece.like] ?? "";
      texts.push(like.slice(0, piece.head) + piece.middle + like.slice(like.length - piece.tail));
    }
  }
  return texts;
}
