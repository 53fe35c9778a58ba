/** What the evaluator knows of a value. Lists, objects and variables are cells, whose state changes as code runs. */
import type { Container, Entry, Span } from "../origin";
import type { Sighting } from "./snapshot";
import type { Scalar } from "./syntax";

export type Value = Constant | Opaque | ListCell | ObjectCell;
export type Cell = ListCell | ObjectCell | Variable;

export interface Constant {
  kind: "constant";
  span: Span;
  value: Scalar;
}

/** Known only at run time. Two uses are certainly equal if they hold the same instance. */
export interface Opaque {
  kind: "opaque";
  span: Span;
  candidates: readonly Value[];
  /** It is one of its candidates, or else falsy. */
  exhaustive?: boolean;
  /** The known start of a string. */
  prefix?: string;
  /** All the known parts of a string, joined. */
  knownText?: string;
  /** It is an API client, or a part of one, that sends to this URL. */
  clientUrl?: string;
  /** It is the JSON text of this data. */
  serialized?: Sighting;
  /** Its members, which stay themselves until other code runs. */
  members?: { epoch: number; values: Map<string, Value> };
  /** What has been pushed onto it, after a gap. */
  tail?: ListCell;
}

/** A value in its place in a list or an object. */
export interface Slot {
  value: Value;
  /** The expression in that place. */
  span: Span;
  /** In a list: any number of items, not one. */
  gap?: boolean;
  entry?: Entry;
  key?: Span;
  shorthand?: boolean;
  opens?: Entry;
  closes?: Entry;
  overrides?: Slot;
}

/** Ways in which a cell can change, mildest first. After an `escape`, code that we cannot see holds it. */
export const CHANGES = ["append", "escape", "rewrite"] as const;
export type Change = (typeof CHANGES)[number];

export interface CellState {
  /** When it was last brought up to date with what unseen code may have done. */
  epoch: number;
  escaped: boolean;
  /** The function that last changed it. */
  writer?: object;
  /** Shared by states with the same content, so that each content is judged once. */
  version: { observed: boolean };
}

interface CellOf<State> {
  /** The syntax that creates it, which stays the same from one pass to the next. */
  site: object | string;
  span: Span;
  born: number;
  /** The function that creates it. */
  unit: object;
  state: State & CellState;
}

export interface ListCell extends CellOf<{ items: Slot[] }> {
  kind: "list";
  history: ListHistory;
}

/** What happens to a list at any point of the file. It decides how much of a conversation the list is. */
export interface ListHistory {
  namedMessages?: boolean;
  /** Its items end up in another list. */
  joined?: boolean;
  escapes?: boolean;
  /** Its items are moved or replaced in ways that we do not follow. */
  rearranged?: boolean;
  /** Other lists are made from it: `mapped` with other items, `filtered` with some of the same. */
  derived?: "mapped" | "filtered";
  changedAt?: number;
  /** The lists that its items came from. */
  sources: Set<ListCell>;
}

export interface ObjectCell extends CellOf<{ slots: Map<string, Slot>; unknownKeys?: Span }> {
  kind: "object";
  literal: Container;
}

export interface Variable extends CellOf<{ value: Value }> {
  kind: "variable";
  constant: boolean;
  /** Offsets in the text. */
  readyAt: number;
  assignedAt: number[];
}

export function opaque(span: Span): Opaque {
  return { kind: "opaque", span, candidates: [] };
}

export function gap(span: Span): Slot {
  return { value: opaque(span), span, gap: true };
}

/** What a value is or may be. Never opaque. */
export function candidatesOf(value: Value): readonly Value[] {
  return value.kind === "opaque" ? value.candidates : [value];
}

/** Its candidates, and what has been pushed onto it. */
export function contentsOf(value: Value): readonly Value[] {
  return value.kind === "opaque" && value.tail ? [value.tail, ...value.candidates] : candidatesOf(value);
}

/** One of these values, or anything else. */
export function perhaps(span: Span, values: readonly Value[]): Opaque {
  const [only] = values;
  const candidates = only && values.length === 1 ? candidatesOf(only) : [...new Set(values.flatMap(candidatesOf))];
  const client = values.find((value): value is Opaque => value.kind === "opaque" && value.clientUrl !== undefined);
  return { kind: "opaque", span, candidates, clientUrl: client?.clientUrl };
}

/** Exactly one of these values. */
export function oneOf(span: Span, values: readonly [Value, ...Value[]]): Value {
  const [first] = values;
  const same = (other: Value) =>
    other === first || (other.kind === "constant" && first.kind === "constant" && other.value === first.value);
  if (values.every(same)) return first;
  return { ...perhaps(span, values), exhaustive: values.every((value) => value.kind !== "opaque" || value.exhaustive) };
}

/** The slot after something unknown may have replaced its value. */
export function overridable(slot: Slot): Slot {
  const copy = { ...slot };
  copy.value = perhaps(slot.span, [slot.value]);
  return copy;
}

export function keyOf(value: Value): string | undefined {
  return value.kind === "constant" ? String(value.value) : undefined;
}
