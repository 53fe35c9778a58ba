/** What the evaluator knows of a value. Lists, objects and variables are cells, whose state changes as code runs. */
import type { Container, Entry, Span } from "../origin";
import type { Scope } from "./scope";
import type { Sighting } from "./snapshot";
import type { ExpressionOf, Scalar } from "./syntax";

export type Value = Constant | Opaque | ListCell | ObjectCell | Closure | Class | Instance | Client | Imported;
export type Cell = ListCell | ObjectCell | Variable;

export interface Constant {
  kind: "constant";
  span: Span;
  value: Scalar;
  /** The written constants that it is computed from. */
  from?: readonly Constant[];
  /** It is written elsewhere, and its span only shows where it comes in. */
  remote?: boolean;
}

const MOST_CONSTANTS = 64;

/** A result that depends on a constant in a way that we cannot work out. */
export const UNSURE = Symbol("unsure");

/** Known only at run time. Two uses are certainly equal if they hold the same instance. */
export interface Opaque {
  kind: "opaque";
  span: Span;
  /** Every value that we know it may be. */
  candidates: readonly Value[];
  /** The candidate that it is when all defaults hold: nothing is passed in, and no environment variable is set. */
  usual?: Value;
  /** It is one of its candidates, or else falsy. */
  exhaustive?: boolean;
  /** What it comes to if a value that it is computed from is this constant. */
  given?: ReadonlyMap<Constant, Scalar | typeof UNSURE>;
  /** The value of a Python variable that is not bound yet. Reading it would raise, so it adds nothing to a join. */
  unbound?: boolean;
  /** The environment variable that it is read from. */
  variable?: string;
  /** The known start of a string. */
  prefix?: string;
  /** All the known parts of a string, joined. */
  knownText?: string;
  /** It is the JSON text of this data. */
  serialized?: Sighting;
  /** Its members, which stay themselves until other code runs. */
  members?: { epoch: number; values: Map<string, Value> };
  /** What has been pushed onto it, after a gap. */
  tail?: ListCell;
}

export interface Closure {
  kind: "function";
  span: Span;
  syntax: ExpressionOf<"function">;
  scope: Scope;
  /** For a method: what it is called on, and the class that it is written in. */
  self?: Value;
  home?: Class;
}

export interface Class {
  kind: "class";
  span: Span;
  syntax: ExpressionOf<"class">;
  scope: Scope;
  /** What is read through the class itself, made when first needed. */
  statics?: Instance;
}

/** Each field is a variable. An instance without a class holds the options of a command line. */
export interface Instance {
  kind: "instance";
  span: Span;
  class?: Class;
  fields: Map<string, Variable>;
  /** Its constructor was passed a model, a URL or a setting. */
  wasGiven?: boolean;
  isSettled?: boolean;
  born: number;
  unit: object;
}

/** An API or HTTP client, or any part of one. */
export interface Client {
  kind: "client";
  span: Span;
  url?: Value;
  /** Set if nothing that it is given goes to a Chat Completions endpoint. */
  foreign?: string;
}

/** A module, function, class or instance of another file. */
export interface Imported {
  kind: "imported";
  span: Span;
  member(name: string): Value | undefined;
  call(hasArguments: boolean): Value | undefined;
}

/** A value in its place in a list or an object. */
export interface Slot {
  value: Value;
  /** The expression in that place. */
  span: Span;
  /** In a list: any number of items, not one. */
  gap?: boolean;
  isGrowth?: boolean;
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
  /** It is written elsewhere, and its span only shows where it comes in. */
  remote?: boolean;
}

export interface ListCell extends CellOf<{ items: Slot[] }> {
  kind: "list";
  history: ListHistory;
}

/** What happens to a list at any point of the file. It decides how much of a conversation the list is. */
export interface ListHistory {
  /** The first variable or field that holds it. */
  name?: string;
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
  changedAt?: number;
  /** It is judged by what became of it: in a helper that it was `passed` to, or in a send or an object that `used` it. */
  followed?: "passed" | "used";
}

export interface Variable extends CellOf<{ value: Value }> {
  kind: "variable";
  constant: boolean;
  /** A Python variable with one binding, which stands for its declaration. */
  bindsOnce?: boolean;
  /** The full name of what a Python import binds it to, such as `os.getenv`. */
  importedAs?: string;
  /** The outermost scope of its function. */
  frame?: Scope;
  /** Offsets in the text. */
  readyAt: number;
  assignedAt: number[];
}

export function opaque(span: Span): Opaque {
  return { kind: "opaque", span, candidates: [] };
}

export function constant(span: Span, value: Scalar): Constant {
  return { kind: "constant", span, value };
}

/** A member or argument that is not there, unless code that we cannot see supplies it. */
export function absent(span: Span): Opaque {
  return byDefault(span, constant(span, undefined));
}

export function gap(span: Span): Slot {
  return { value: opaque(span), span, gap: true };
}

/** What a value is or may be. Never opaque. */
export function candidatesOf(value: Value): readonly Value[] {
  return value.kind === "opaque" ? value.candidates : [value];
}

/** What a value is when all defaults hold. Never opaque. */
export function usualOf(value: Value | undefined): Value | undefined {
  return value?.kind === "opaque" ? value.usual : value;
}

/** Its candidates, and what has been pushed onto it. */
export function contentsOf(value: Value): readonly Value[] {
  return value.kind === "opaque" && value.tail ? [value.tail, ...value.candidates] : candidatesOf(value);
}

export function stringsOf(value: Value | undefined): (Constant & { value: string })[] {
  return (value ? candidatesOf(value) : []).filter(
    (each): each is Constant & { value: string } => each.kind === "constant" && typeof each.value === "string",
  );
}

export function isNothing(value: Value | undefined): boolean {
  return value?.kind === "constant" && value.value == null;
}

/** One of these values, or anything else. */
export function perhaps(span: Span, values: readonly Value[], usual?: Value): Opaque {
  const only = values.length === 1 ? values[0] : undefined;
  const candidates = only ? candidatesOf(only) : fewer(allCandidates(values), usualOf(usual));
  let variable: string | undefined;
  for (const value of values) if (value.kind === "opaque") variable ??= value.variable;
  return { kind: "opaque", span, candidates, usual: usualOf(usual), variable };
}

function allCandidates(values: readonly Value[]): Value[] {
  const all = new Set<Value>();
  for (const value of values) for (const candidate of candidatesOf(value)) all.add(candidate);
  return [...all];
}

/** Lists and objects must all be kept, since a change may reach any of them. Of constants, some are enough. */
function fewer(candidates: Value[], usual: Value | undefined): Value[] {
  if (candidates.length <= MOST_CONSTANTS) return candidates;
  return candidates.filter((each, index) => index < MOST_CONSTANTS || each.kind !== "constant" || each === usual);
}

/** This value, unless a caller or the environment gives another. */
export function byDefault(span: Span, value: Value): Opaque {
  return perhaps(span, [value], value);
}

/** Exactly one of these values: `usual`, if all defaults hold. */
export function oneOf(span: Span, possible: readonly Value[], usual?: Value): Value {
  const values = possible.filter((value) => value.kind !== "opaque" || !value.unbound);
  const [first = possible[0] ?? opaque(span)] = values;
  if (values.every((other) => isSame(other, first))) return first;
  const agreed = values.every((other) => usualOf(other) === usualOf(first)) ? first : undefined;
  const joined = perhaps(span, values, usual ?? agreed);
  joined.exhaustive = values.every((value) => value.kind !== "opaque" || value.exhaustive);
  return joined;
}

function isSame(a: Value, b: Value): boolean {
  return a === b || (a.kind === "constant" && b.kind === "constant" && a.value === b.value);
}

/** The slot after something unknown may have replaced its value. */
export function overridable(slot: Slot, staysDefault = false): Slot {
  const copy = { ...slot };
  copy.value = perhaps(slot.span, [slot.value], staysDefault ? slot.value : undefined);
  return copy;
}

export function keyOf(value: Value | undefined): string | undefined {
  return value?.kind === "constant" ? String(value.value) : undefined;
}
