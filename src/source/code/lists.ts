/** What the methods of a list, and the ways of making one list from another, do. */
import type { Span } from "../origin";
import { perhapsRun } from "./conditions";
import type { Call, Flow } from "./flow";
import { invoke } from "./functions";
import { anyOf, knownIndex, listOfSome, markJoined, readMember, spreadItems } from "./members";
import { withoutNothing } from "./objects";
import { contains } from "./operators";
import { Scope } from "./scope";
import type { ExpressionOf } from "./syntax";
import { type ListCell, type Slot, type Value, candidatesOf, contentsOf, gap, keyOf, opaque, perhaps } from "./values";

const READERS = new Set(["join", "indexOf", "lastIndexOf", "toString", "keys", "index", "count"]);
const REARRANGERS = new Set([
  "pop",
  "shift",
  "unshift",
  "splice",
  "sort",
  "reverse",
  "fill",
  "copyWithin",
  "insert",
  "remove",
  "clear",
]);
const MAPPERS = new Set(["map", "flatMap", "reduce", "reduceRight", "with", "toSpliced"]);
const FILTERS = new Set(["filter", "toReversed", "toSorted"]);
const VISITORS = new Set(["map", "flatMap", "filter", "forEach", "find", "findLast", "findIndex", "some", "every"]);

/** Undefined if it is no method of a list. */
export function callListMethod(flow: Flow, call: Call): Value | undefined {
  const { heap } = flow;
  const { receiver, method, syntax, args, sources } = call;
  if (method === undefined || (receiver.kind !== "list" && receiver.kind !== "opaque")) return undefined;
  const [first] = args;
  if (method === (flow.isPython ? "append" : "push")) return append(flow, syntax, receiver, args, sources);
  if (method === "extend" && first) return extend(flow, syntax, receiver, first);
  if (REARRANGERS.has(method)) return rearrange(flow, call, method);
  if (receiver.kind !== "list") return undefined;
  if (READERS.has(method)) return opaque(syntax);
  if ((method === "includes" || method === "has") && first) return contains(flow, syntax, receiver, first.value);
  if (method === "concat" || ((method === "slice" || method === "copy") && !first))
    return joinLists(flow, syntax, [{ value: receiver, span: receiver.span }, ...args], sources);
  const [written] = syntax.args;
  if (method === "filter" && written?.value.kind === "name" && written.value.name === "Boolean")
    return withoutFalsy(joinLists(flow, syntax, [{ value: receiver, span: receiver.span }]));

  if (MAPPERS.has(method)) receiver.history.derived = "mapped";
  if (FILTERS.has(method)) receiver.history.derived ??= "filtered";
  // The rest hand the items to other code, and leave the list as it is.
  const item = anyOf(heap, syntax, heap.read(receiver).items);
  flow.observer.observeOnce(receiver);
  markJoined(receiver);
  if (method === "at") return item;
  if (method === "slice") return listOfSome(heap, syntax, [item]);
  const visit = first?.value;
  let result: Value | undefined;
  if (VISITORS.has(method) && visit?.kind === "function")
    repeat(flow, syntax, () => (result = invoke(flow, visit, { args: [{ value: item, span: syntax }] }, syntax, true)));
  if (result)
    return method === "find" || method === "findLast"
      ? item
      : listOfSome(heap, syntax, [method === "filter" ? item : result]);
  for (const value of [item, ...args.map((slot) => slot.value)]) heap.escape(value);
  heap.epoch++;
  return opaque(syntax);
}

export function extend(flow: Flow, span: Span, receiver: Value, added: Slot): Value {
  const sources = new Set<ListCell>();
  return append(flow, span, receiver, spreadItems(flow.heap, { ...added, entry: undefined }, sources), sources);
}

function append({ heap }: Flow, span: Span, receiver: Value, added: Slot[], sources: Set<ListCell>): Value {
  let list = receiver;
  if (receiver.kind === "opaque") {
    for (const candidate of receiver.candidates) if (candidate.kind === "list") heap.disturb(candidate, "append");
    list = receiver.tail ??= heap.list(span, receiver.span, [gap(receiver.span)]);
    heap.opaqueWrites++;
    // Whoever handed us the list still holds it.
    list.state.escaped = list.history.escapes = true;
  }
  if (list.kind !== "list") return opaque(span);
  const { items } = heap.change(list, "append");
  for (const slot of added) items.push(slot);
  for (const source of sources) list.history.sources.add(source);
  return opaque(span);
}

function rearrange(flow: Flow, { syntax, receiver, args }: Call, method: string): Value {
  const { heap } = flow;
  const splice = receiver.kind === "list" ? asSplice(flow, method, args, heap.read(receiver).items) : undefined;
  if (splice && receiver.kind === "list") {
    receiver.history.rearranged = true;
    const changed = heap.change(receiver, "rewrite").items;
    heap.spend(changed.length);
    return anyOf(heap, syntax, changed.splice(splice.start, splice.count, ...splice.added));
  }
  disturbLists(flow, receiver);
  for (const { value } of args) heap.escape(value);
  return opaque(syntax);
}

export function disturbLists({ heap }: Flow, value: Value): void {
  for (const list of contentsOf(value)) if (list.kind === "list") heap.disturb(list, "rewrite");
}

/** The same change as a splice at a known position, if there is one. */
function asSplice(flow: Flow, method: string, args: Slot[], items: Slot[]) {
  const [start, count] = args
    .slice(0, 2)
    .map(({ value }) => (value.kind === "constant" && typeof value.value === "number" ? value.value : undefined));
  if (method === "unshift") return { start: 0, count: 0, added: args };
  if (method === "insert" && start === 0) return { start, count: 0, added: args.slice(1) };
  if (items.some((slot) => slot.gap)) return undefined;
  if (method === "insert" && start !== undefined) return { start, count: 0, added: args.slice(1) };
  if (method === "shift") return { start: 0, count: 1, added: [] };
  if (method === "pop") {
    const index = args.length === 0 ? items.length - 1 : knownIndex(flow, items, keyOf(args[0]?.value));
    return index < 0 ? undefined : { start: index, count: 1, added: [] };
  }
  return method === "splice" && start !== undefined && count !== undefined
    ? { start, count, added: args.slice(2) }
    : undefined;
}

function withoutFalsy(copy: ListCell): ListCell {
  copy.state.items = copy.state.items.flatMap((slot) => {
    if (slot.value.kind === "constant") return slot.value.value ? slot : [];
    return slot.value.kind === "opaque" ? { ...slot, gap: true } : slot;
  });
  return copy;
}

/** A part that is certainly no list is one item. */
export function joinLists({ heap }: Flow, span: Span, parts: Slot[], sources = new Set<ListCell>()): ListCell {
  const items = parts.flatMap((slot) =>
    slot.value.kind === "list" || slot.value.kind === "opaque"
      ? spreadItems(heap, { ...slot, entry: undefined }, sources)
      : [slot],
  );
  const joined = heap.list(span, span, items);
  joined.history.sources = sources;
  return joined;
}

export function evaluateSlice(flow: Flow, slice: ExpressionOf<"slice">): Value {
  const whole = flow.evaluate(slice.object);
  const bounds = [slice.from, slice.to, slice.step].flatMap((bound) => (bound ? flow.evaluate(bound) : []));
  if (whole.kind === "list" && bounds.length === 0)
    return joinLists(flow, slice, [{ value: whole, span: slice.object }]);
  for (const list of markJoined(whole)) if (slice.step) list.history.derived ??= "filtered";
  return listOfSome(flow.heap, slice, [readMember(flow, whole, undefined, slice)]);
}

export function evaluateComprehension(flow: Flow, comprehension: ExpressionOf<"comprehension">): Value {
  const { clauses, key, value } = comprehension;
  const copy = withoutNothing(flow, comprehension);
  if (copy) return copy;
  const outer = flow.scope;
  const results: Value[] = [];
  const outermost = clauses[0] && flow.evaluate(clauses[0].of);
  if (outermost?.kind === "list") flow.observer.observeOnce(outermost);
  flow.scope = new Scope(outer);
  repeat(flow, comprehension, () => {
    for (const [index, { pattern, of, tests }] of clauses.entries()) {
      const whole = (index === 0 ? outermost : undefined) ?? flow.evaluate(of);
      for (const list of markJoined(whole))
        list.history.derived = value.kind === "name" ? (list.history.derived ?? "filtered") : "mapped";
      flow.declare(pattern);
      flow.bind(pattern, { value: itemOf(flow, whole, of), span: of }, "initialize");
      for (const test of tests) flow.evaluate(test);
    }
    if (key) flow.evaluate(key);
    results.push(flow.evaluate(value));
  });
  flow.scope = outer;
  return listOfSome(flow.heap, comprehension, results);
}

/** Any one of the things that a loop over the value is given. A loop over an object is given its keys. */
export function itemOf(flow: Flow, whole: Value, span: Span): Value {
  if (whole.kind === "object" || whole.kind === "client") return opaque(span);
  const item = readMember(flow, whole, undefined, span);
  return perhaps(span, candidatesOf(item));
}

/** Runs code that may run any number of times. */
export function repeat(flow: Flow, loop: object, run: () => void): void {
  flow.heap.inLoop(loop, () =>
    perhapsRun(flow, () => {
      run();
      return undefined;
    }),
  );
}
