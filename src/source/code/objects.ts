/** What the methods of a Python dict, and the ways of making one object from others, do. */
import { checkNesting } from "../limits";
import type { Container, Span } from "../origin";
import type { Call, Flow } from "./flow";
import { type Members, anyOf, listOfSome, readAt, readMember, spreadMembers, writeMember } from "./members";
import { type ExpressionOf, dottedPath } from "./syntax";
import { type ObjectCell, type Slot, type Value, isNothing, keyOf, opaque, perhaps, usualOf } from "./values";

/** Undefined if it is no method of a dict. */
export function callDictMethod(flow: Flow, { syntax, receiver, method, args, keywords }: Call): Value | undefined {
  const { heap } = flow;
  const [first, second] = args;
  if (receiver.kind !== "object" && receiver.kind !== "opaque") return undefined;
  const key = keyOf(first?.value);
  const lookUp = () =>
    first ? orElse(syntax, readAt(flow, receiver, first.value, syntax), second?.value) : opaque(syntax);
  if (method === "get" && first && !keywords) return lookUp();
  // configparser's `get(section, option, fallback=…)`, and its typed forms.
  const fallback = method?.startsWith("get") ? keywords?.state.slots.get("fallback") : undefined;
  if (fallback && receiver.kind === "opaque") return orElse(syntax, opaque(syntax), fallback.value);
  if (receiver.kind === "opaque") {
    // With a name for its argument it is no list's `pop`.
    if ((method !== "pop" && method !== "setdefault") || key === undefined || /^-?\d/.test(key)) return undefined;
    const value = lookUp();
    writeMember(flow, receiver, key, method === "pop" ? undefined : { value, span: syntax });
    return value;
  }
  switch (method) {
    case "pop": {
      const value = lookUp();
      writeMember(flow, receiver, key, undefined);
      return value;
    }
    case "setdefault": {
      const { slots, unknownKeys } = heap.read(receiver);
      const known = key === undefined ? undefined : slots.get(key);
      if (known || !second) return known?.value ?? opaque(syntax);
      const value = unknownKeys ? perhaps(syntax, [second.value], second.value) : second.value;
      writeMember(flow, receiver, key, { value, span: second.span, key: first?.span, entry: second.entry });
      return value;
    }
    case "update":
      assignMembers(flow, receiver, [...args, ...(keywords ? [{ value: keywords, span: keywords.span }] : [])]);
      return opaque(syntax);
    case "copy":
      return mergeObjects(flow, syntax, [receiver]);
    case "keys":
      return opaque(syntax);
    case "values":
    case "items":
      // What goes through its members one by one may leave any of them out.
      receiver.followed = "used";
      return listOfSome(heap, syntax, [anyOf(heap, syntax, [...heap.read(receiver).slots.values()])]);
    default:
      return undefined;
  }
}

/** The value, or the fallback where it is missing. */
export function orElse(span: Span, value: Value, fallback: Value | undefined): Value {
  if (value.kind !== "opaque" || !fallback) return value;
  const isMissing = (each: Value | undefined) => each?.kind === "constant" && each.value === undefined;
  const present = value.candidates.filter((each) => !isMissing(each));
  const usual = isMissing(value.usual) || present.length === 0 ? fallback : value.usual;
  return Object.assign(perhaps(span, [...present, fallback], usual), value.variable && { variable: value.variable });
}

export function assignMembers({ heap }: Flow, target: ObjectCell, sources: Slot[]): void {
  const state = heap.change(target, "rewrite");
  for (const { value, span } of sources) spreadMembers(heap, state, value, span);
}

/** A new object with the members of these. A key that a fix adds to it goes where the last of them is written. */
export function mergeObjects({ heap }: Flow, span: Span, parts: Value[]): ObjectCell {
  const members: Members = { slots: new Map() };
  for (const part of parts) spreadMembers(heap, members, part, part.kind === "object" ? span : part.span);
  const last = parts.at(-1);
  const literal: Container = last?.kind === "object" ? last.literal : { kind: "object", entries: [], damaged: true };
  return heap.object(span, span, literal, members);
}

/** A copy that shares nothing that can change. */
export function deepCopy(flow: Flow, span: Span, value: Value, copies = new Map<Value, Value>(), depth = 0): Value {
  const { heap } = flow;
  if (value.kind === "opaque") {
    const scalars = value.candidates.filter(({ kind }) => kind === "constant");
    return scalars.length === value.candidates.length && !value.tail ? value : perhaps(span, scalars);
  }
  if (value.kind !== "list" && value.kind !== "object") return value;
  const known = copies.get(value);
  if (known) return known;
  checkNesting(depth);
  copies.set(value, opaque(span));
  const copy = (slot: Slot): Slot => ({ ...slot, value: deepCopy(flow, span, slot.value, copies, depth + 1) });
  let result: ObjectCell | ReturnType<typeof heap.list>;
  if (value.kind === "list") {
    result = heap.list(span, value.span, heap.read(value).items.map(copy));
    value.history.joined = true;
    result.history.sources.add(value);
  } else {
    const { slots, unknownKeys } = heap.read(value);
    value.followed = "used";
    result = heap.object(span, value.span, value.literal, {
      slots: new Map([...slots].map(([key, slot]) => [key, copy(slot)])),
      unknownKeys,
    });
  }
  result.remote = value.remote;
  copies.set(value, result);
  return result;
}

/** The value of `{k: v for k, v in request.items() if v is not None}`. Undefined for any other comprehension. */
export function withoutNothing(flow: Flow, comprehension: ExpressionOf<"comprehension">): Value | undefined {
  const { key, value, clauses } = comprehension;
  const [clause] = clauses;
  if (!clause || clauses.length > 1 || key?.kind !== "name" || value.kind !== "name") return undefined;
  const { pattern, of, tests } = clause;
  const names =
    pattern.kind === "parts"
      ? pattern.parts.map((part) => (part.pattern.kind === "target" ? dottedPath(part.pattern.target) : ""))
      : [];
  const dropsOnlyNone = tests.every((test) => flow.text.slice(test.start, test.end) === `${value.name} is not None`);
  if (!dropsOnlyNone || names.join() !== `${key.name},${value.name}` || of.kind !== "call") return undefined;
  if (of.callee.kind !== "member" || !dottedPath(of.callee).endsWith(".items")) return undefined;
  const copy = mergeObjects(flow, comprehension, [flow.evaluate(of.callee.object)]);
  if (tests.length > 0)
    for (const [name, slot] of copy.state.slots) if (isNothing(slot.value)) copy.state.slots.delete(name);
  return copy;
}

/** An option of a call: Python's keyword argument, or a member of an object among the arguments. */
export function optionOf(
  flow: Flow,
  { args, keywords }: Pick<Call, "args" | "keywords">,
  names: readonly string[],
): Slot | undefined {
  for (const holder of [keywords, ...args.map(({ value }) => usualOf(value))]) {
    if (holder?.kind !== "object") continue;
    const { slots } = flow.heap.read(holder);
    for (const name of names) {
      const slot = slots.get(name);
      if (slot && !isNothing(slot.value)) return slot;
    }
  }
  return undefined;
}

/** What an object has left once a pattern or a signature has taken these keys. */
export function restOf(flow: Flow, span: Span, whole: Value, taken: ReadonlySet<string | undefined>): Value {
  if (whole.kind !== "object" || taken.has(undefined))
    return listOfSome(flow.heap, span, [readMember(flow, whole, undefined, span)]);
  const rest = mergeObjects(flow, span, [whole]);
  for (const key of taken) rest.state.slots.delete(key ?? "");
  rest.followed = "passed";
  return rest;
}
