/** What an edit leaves of a text that has been read. */
import { isRecord } from "../../api/json";
import type { Data } from "../../lint/data";
import { MAX_NESTING, checkNesting } from "../limits";
import type { Span } from "../origin";
import { type Bracketed, placedAt } from "./brackets";
import { slotsOf, valueIn } from "./slots";

/** A list or an object that holds no error. It means the same wherever it stands, and its data never changes. */
export interface Part extends Span {
  data: Data;
  /** Their own offset is of no account here. */
  brackets: Bracketed;
}

/** The stretch of the earlier text that was replaced, and how much longer the text has become. */
export interface Change extends Span {
  growth: number;
}

/** Below this many characters, reading a part again is quicker than taking it apart. */
export const SMALL_PART = 2000;

export function joined({ start, end }: Span, data: Data, parts: Part[]): Part {
  const inner = parts.map((part) => placedAt(part.start - start, part.brackets));
  return { start, end, data, brackets: { offset: 0, length: end - start, inner, slots: undefined } };
}

/** The parts directly inside one, unless it is small. */
export function takenApart(text: string, { start, end, brackets, data }: Part): Part[] {
  const parts: Part[] = [];
  if (end - start < SMALL_PART) return parts;
  slotsOf(text, start, brackets, data).forEach((slot, index) => {
    const value = valueIn(data, slot, index);
    if (slot.brackets && value !== undefined)
      parts.push({ start: start + slot.start, end: start + slot.end, data: value, brackets: slot.brackets });
  });
  return parts;
}

/** The largest parts of `text` that the change does not touch, at their places after it. */
export function partsOutside(change: Change, text: string, parts: readonly Part[], kept: Part[] = []): Part[] {
  for (const part of parts) {
    const { start, end, data, brackets } = part;
    if (end <= change.start) kept.push(part);
    else if (start >= change.end) kept.push({ start: start + change.growth, end: end + change.growth, data, brackets });
    else partsOutside(change, text, takenApart(text, part), kept);
  }
  return kept;
}

export function spansOutside({ start, end, growth }: Change, spans: readonly Span[]): Span[] {
  return spans
    .filter((span) => span.end <= start || span.start >= end)
    .map((span) => (span.end <= start ? span : { start: span.start + growth, end: span.end + growth }));
}

/** Both lists are in text order. */
export function spansWithin(parts: readonly Part[], spans: readonly Span[]): Span[] {
  let index = 0;
  return spans.filter(({ start }) => {
    while ((parts[index]?.end ?? Infinity) <= start) index++;
    return (parts[index]?.start ?? Infinity) < start;
  });
}

/** Throws a `LimitError` if a value of this length in characters, at this depth, is nested too deeply. */
export function checkDepth(value: unknown, length: number, depth: number): void {
  // Each level takes two characters.
  if (depth + length / 2 > MAX_NESTING) checkLevels(value, depth);
}

function checkLevels(value: unknown, depth: number): void {
  checkNesting(depth);
  if (Array.isArray(value)) {
    for (const item of value) if (typeof item === "object" && item !== null) checkLevels(item, depth + 1);
  } else if (isRecord(value)) {
    for (const key in value) {
      const member = value[key];
      if (typeof member === "object" && member !== null) checkLevels(member, depth + 1);
    }
  }
}
