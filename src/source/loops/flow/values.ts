/** The values of a rehearsal. Each knows where it comes from, whatever the code calls it. */
import type { Expression, ExpressionOf, Scalar } from "../../code/syntax";
import type { Span } from "../../origin";
import type { Scope } from "./scope";
import type { Cut, Placement, Vantage } from "./trace";

/** What a value was made from, as bits. */
export const From = {
  /** Anything that the model chose. */
  Model: 1,
  /** A response whose `choices` have not been reached yet: a body, a reader, a line. */
  Response: 2,
  /** The whole message, or all of its calls. */
  Reply: 4,
  Id: 8,
  Name: 16,
  Arguments: 32,
  Reasoning: 64,
  /** A piece of a streamed call. */
  Fragment: 128,
  /** Text that was changed on purpose. */
  Altered: 256,
  /** Chance or the clock. */
  Invented: 512,
  /** Arithmetic, time or token usage. */
  Counter: 1024,
  /** The length of a conversation, which can be any. */
  Size: 2048,
  /** The result of code that is not followed. */
  Called: 4096,
  Parsed: 8192,
  /** The result of a tool that ran while the reply was still streaming. */
  Early: 16384,
  Repaired: 32768,
  /** The role of a message, as the code reads it. */
  Role: 65536,
} as const;

export type Value = Constant | Unknown | List | Dict | Closure | Class | Generator;

export interface Constant {
  kind: "constant";
  value: Scalar;
  from: number;
  /** For a piece of a streamed call, the assignment that last stored it. */
  stored?: Span;
}

export interface Unknown {
  kind: "unknown";
  from: number;
  /** Unknowns with one key are true or false together. */
  key: string;
  negated?: boolean;
  truthy?: boolean;
  /** How many requests had been made when it was. */
  born: number;
  /** In a list: any number of items. */
  gap?: boolean;
  /** The variable or field that it was found in. */
  home?: Home;
  /** The module that it was imported from. */
  module?: string;
  members?: Map<string, Value>;
  /** What it holds, once it has been used as a list. */
  list?: List;
  /** The list that it is some item of. */
  itemOf?: List;
  /** Whether Python code reads it as `a["b"]` or as `a.b`. */
  subscripted?: boolean;
  /** It is the JSON text of this. */
  serialized?: Value;
}

/** A place that was there before the rehearsed function was called, and outlives it. */
export interface Home {
  name: string;
  read: () => Value | undefined;
}

export interface Entry {
  value: Value;
  /** Where it first joined a conversation. */
  placed?: Placement;
}

export interface List {
  kind: "list";
  from: number;
  entries: Entry[];
  /** The variable or field that it was last stored in. */
  name?: string;
  home?: Home;
  /** Code out of sight holds it. */
  shared?: boolean;
  /** It, or a plain copy of it, has gone out as `messages`. */
  sent?: boolean;
  /** The lists that it is a plain copy of, in part. */
  sources?: List[];
  cuts?: Cut[];
  /** The list that it was first made from, by any number of copies, filters and slices. */
  origin?: List;
  /** A set. */
  distinct?: boolean;
}

export interface Dict {
  kind: "dict";
  from: number;
  slots: Map<string, Value>;
  born: number;
  /** It may have other keys. */
  open?: boolean;
  literal?: ExpressionOf<"object">;
  /** For a message or a call, what could be named where it was written. */
  vantage?: Vantage;
  /** Whether Python code reads it as `a["b"]` or as `a.b`. */
  subscripted?: boolean;
  /** A JavaScript `Map`, whose keys are no members. */
  keyed?: boolean;
  /** The keys that are objects, such as futures, by the names of their slots. */
  objectKeys?: Map<string, Value>;
  class?: Class;
  /** An instance whose constructor ran before the rehearsal. */
  existing?: boolean;
  /** Makes the value of a missing key, as in a `defaultdict`. */
  factory?: Value;
}

export interface Closure {
  kind: "closure";
  from: number;
  syntax: ExpressionOf<"function">;
  scope: Scope;
  self?: Value;
}

export interface Class {
  kind: "class";
  from: number;
  syntax: ExpressionOf<"class">;
  scope: Scope;
}

/** A call of a generator function. Its body runs when it is iterated. */
export interface Generator {
  kind: "generator";
  from: number;
  drain: (onItem: (item: Value) => void) => Value;
}

export const NOTHING = constant(undefined);

export function constant(value: Scalar, from = 0): Constant {
  return { kind: "constant", value, from };
}

export function listOf(values: readonly Value[], from = 0): List {
  return { kind: "list", from, entries: values.map((value) => ({ value })) };
}

export function dictOf(members: Record<string, Value>, born: number, from = 0): Dict {
  return { kind: "dict", from, born, slots: new Map(Object.entries(members)) };
}

export function isGap(value: Value): value is Unknown {
  return value.kind === "unknown" && value.gap === true;
}

export function isNothing(value: Value | undefined): boolean {
  return value === undefined || (value.kind === "constant" && value.value == null);
}

export function textOf(value: Value | undefined): string | undefined {
  return value?.kind === "constant" && typeof value.value === "string" ? value.value : undefined;
}

export function numberOf(value: Value | undefined): number | undefined {
  return value?.kind === "constant" && typeof value.value === "number" ? value.value : undefined;
}

/** A member that is already there. Nothing is assumed, and no code runs. */
export function slotOf(value: Value | undefined, key: string): Value | undefined {
  if (value?.kind === "dict") return value.slots.get(key);
  return value?.kind === "unknown" ? value.members?.get(key) : undefined;
}

/** The list that a value is, or has been used as. */
export function listIn(value: Value | undefined): List | undefined {
  return value?.kind === "list" ? value : value?.kind === "unknown" ? value.list : undefined;
}

export function roleOf(value: Value): string | undefined {
  return value.kind === "dict" ? textOf(value.slots.get("role")) : undefined;
}

export function isResult(value: Value): boolean {
  return roleOf(value) === "tool";
}

export function holdsResults(list: List | undefined): boolean {
  return list?.entries.some(({ value }) => isResult(value)) ?? false;
}

/** A list of results alone is a side list, which is yet to join one. */
export function isConversation(list: List): boolean {
  return list.sent === true || list.entries.some(({ value }) => isGap(value) || (roleOf(value) ?? "tool") !== "tool");
}

const DEEPEST_CARRIED = 5;
const WIDE = 6;

/** Where a value and everything in it come from. */
export function carried(value: Value, depth = 0, seen?: Map<Value, number>): number {
  let { from } = value;
  if (depth > DEEPEST_CARRIED || value.kind === "constant") return from;
  const entries = listIn(value)?.entries ?? [];
  // Wide values that hold one another would be walked once for each way to reach them.
  if (entries.length > WIDE || (value.kind === "dict" && value.slots.size > WIDE)) {
    seen ??= new Map();
    if ((seen.get(value) ?? Infinity) <= depth) return from;
    seen.set(value, depth);
  }
  if (value.kind === "dict")
    for (const slot of value.slots.values()) from |= carried(slot, depth + (value.class ? 3 : 1), seen);
  else if (value.kind === "unknown" && value.members?.has("choices")) from |= From.Reply;
  for (const entry of entries) from |= carried(entry.value, depth + 1, seen);
  const holdsCalls = value.kind === "list" && from & From.Id && slotOf(value.entries[0]?.value, "id");
  return holdsCalls ? from | From.Reply : from;
}

export function carriedByAll(values: readonly Value[]): number {
  return values.reduce((from, value) => from | carried(value), 0);
}

export function keyNameOf({ key }: { key?: Expression }): string | undefined {
  return key?.kind === "literal" ? String(key.value) : undefined;
}
