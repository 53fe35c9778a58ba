/** Reading, writing and spreading the members of a value. */
import type { Span } from "../origin";
import { readField, staticsOf, writeField } from "./classes";
import type { Flow } from "./flow";
import type { Heap } from "./heap";
import {
  type ListCell,
  type ObjectCell,
  type Opaque,
  type Slot,
  type Value,
  absent,
  candidatesOf,
  contentsOf,
  gap,
  keyOf,
  opaque,
  overridable,
  perhaps,
  usualOf,
} from "./values";

/** `key` is undefined where it is not known. */
export function readMember(flow: Flow, object: Value, key: string | undefined, span: Span): Value {
  const { heap } = flow;
  switch (object.kind) {
    case "opaque":
      return readOpaqueMember(flow, object, key, span);
    case "object": {
      const { slots, unknownKeys } = heap.read(object);
      if (key === undefined) return anyOf(heap, span, [...slots.values()]);
      return taken(slots.get(key)) ?? (unknownKeys ? opaque(span) : absent(span));
    }
    case "list": {
      const { items } = heap.read(object);
      if (key !== undefined && !/^-?\d+$/.test(key)) return opaque(span);
      return taken(items[knownIndex(flow, items, key)]) ?? anyOf(heap, span, items);
    }
    case "instance":
    case "class":
      return key === undefined
        ? opaque(span)
        : readField(flow, object.kind === "class" ? staticsOf(flow, object) : object, key, span);
    case "client":
      return object;
    case "constant":
      // A member of an enum is taken for its value.
      return flow.isPython && key === "value" ? object : opaque(span);
    case "imported":
      return (key === undefined ? undefined : object.member(key)) ?? opaque(span);
    default:
      return opaque(span);
  }
}

/** With a key that is only a default, as in `PROVIDERS[name]`, its member is the default too. */
export function readAt(flow: Flow, object: Value, key: Value, span: Span): Value {
  const member = readMember(flow, object, keyOf(key), span);
  const usualKey = key.kind === "opaque" ? keyOf(key.usual) : undefined;
  if (usualKey === undefined || object.kind === "client") return member;
  const usual = readMember(flow, object, usualKey, span);
  return perhaps(span, [usual, member], usual);
}

function taken(slot: Slot | undefined): Value | undefined {
  if (slot?.entry) slot.entry.isRead = true;
  return slot?.value;
}

export function anyOf(heap: Heap, span: Span, slots: Slot[]): Opaque {
  heap.spend(slots.length);
  return perhaps(
    span,
    slots.map((slot) => slot.value),
  );
}

/** -1 unless the key is a position with no gap between it and the end that it counts from. */
export function knownIndex({ isPython }: Flow, items: Slot[], key: string | undefined): number {
  const position = Number(key);
  const index = position < 0 && isPython ? items.length + position : position;
  if (!(index >= 0 && index < items.length)) return -1;
  return (position < 0 ? items.slice(index) : items.slice(0, index + 1)).some((slot) => slot.gap) ? -1 : index;
}

function membersOf(heap: Heap, object: Opaque): Map<string, Value> {
  if (object.members?.epoch !== heap.epoch) object.members = { epoch: heap.epoch, values: new Map() };
  return object.members.values;
}

function readOpaqueMember(flow: Flow, object: Opaque, key: string | undefined, span: Span): Value {
  const { heap } = flow;
  const known = key === undefined ? undefined : membersOf(heap, object).get(key);
  if (known) return known;
  heap.spend(object.candidates.length);

  const holders = contentsOf(object);
  const values = holders.map((candidate) => readMember(flow, candidate, key, span));
  const member = perhaps(span, values, object.usual && values[holders.indexOf(object.usual)]);
  if (key !== undefined) membersOf(heap, object).set(key, member);
  return member;
}

/** Without a slot, the member is deleted. */
export function writeMember(flow: Flow, object: Value, key: string | undefined, slot: Slot | undefined): void {
  const { heap } = flow;
  if (object.kind === "object" && key !== undefined) {
    const { slots } = heap.change(object, "rewrite");
    if (slot) slots.set(key, { ...slot, overrides: slots.get(key) });
    else slots.delete(key);
    return;
  }
  if (object.kind === "instance" && key !== undefined)
    return writeField(flow, object, key, slot ?? { value: opaque(object.span), span: object.span });
  if (object.kind === "list" && slot) {
    const index = knownIndex(flow, heap.read(object).items, key);
    if (index >= 0) {
      object.history.rearranged = true;
      heap.change(object, "rewrite").items[index] = { value: slot.value, span: slot.span };
      return;
    }
  }
  if (slot) heap.escape(slot.value);
  for (const candidate of candidatesOf(object)) {
    if (candidate.kind === "object" && key !== undefined) {
      const { slots } = heap.change(candidate, "rewrite");
      const current = slots.get(key) ?? slot;
      if (current) slots.set(key, overridable(current));
    } else if (candidate.kind === "object" || candidate.kind === "list") {
      heap.disturb(candidate, "rewrite");
    } else if (candidate.kind === "instance") {
      for (const [name, field] of candidate.fields) if (name === (key ?? name)) heap.disturb(field, "rewrite");
    }
  }
  if (object.kind !== "opaque") return;
  if (object.tail) heap.disturb(object.tail, "rewrite");
  // Anything opaque may be the same object under another name.
  heap.epoch++;
  heap.opaqueWrites++;
  if (slot && key !== undefined) membersOf(heap, object).set(key, slot.value);
}

/** The slots that `...value` adds to a list, which becomes a place where those lists are joined. */
export function spreadItems(heap: Heap, spread: Slot, sources: Set<ListCell>): Slot[] {
  const { value, entry, span } = spread;
  for (const list of markJoined(value)) sources.add(list);
  if (value.kind !== "list") return [{ value: perhaps(span, itemsIn(heap, value)), span, gap: true, entry }];
  const { items } = heap.read(value);
  heap.spend(items.length);
  return items.map((slot, index) => {
    const [isFirst, isLast] = [index === 0, index === items.length - 1];
    if (!isFirst && !isLast && !slot.opens && !slot.closes && !value.remote) return slot;
    return {
      ...slot,
      span: value.remote ? span : slot.span,
      opens: isFirst ? entry : slot.opens,
      closes: isLast ? entry : slot.closes,
    };
  });
}

/** The lists and objects in every list that the value may be. */
function itemsIn(heap: Heap, value: Value): Value[] {
  const items = contentsOf(value).flatMap((list) => (list.kind === "list" ? list.state.items : []));
  heap.spend(items.length);
  return items.map((slot) => slot.value).filter(({ kind }) => kind !== "constant");
}

/** A list of unknown length, whose items may be these. */
export function listOfSome(heap: Heap, span: Span, values: Value[]): Opaque {
  const list = opaque(span);
  const held = values.filter((value) => candidatesOf(value).some(({ kind }) => kind === "object" || kind === "list"));
  if (held.length > 0) list.tail = heap.list(span, span, [{ ...gap(span), value: perhaps(span, held) }]);
  return list;
}

export function markJoined(value: Value): ListCell[] {
  const lists = candidatesOf(value).filter((candidate) => candidate.kind === "list");
  for (const list of lists) list.history.joined = true;
  return lists;
}

export function nameList(value: Value, name: string | undefined): void {
  if (value.kind === "list") value.history.name ??= name;
  if (name !== "messages") return;
  for (const candidate of value.kind === "opaque" && !value.exhaustive ? [] : candidatesOf(value)) {
    if (candidate.kind === "list") candidate.history.namedMessages = true;
  }
}

export type Members = Pick<ObjectCell["state"], "slots" | "unknownKeys">;

/** Unless it `replaces`, it only adds keys: Python raises on a keyword argument that is given twice. */
export function spreadMembers(heap: Heap, into: Members, value: Value, span: Span, replaces = true): void {
  if (value.kind === "constant") return;
  const objects = candidatesOf(value).filter((candidate) => candidate.kind === "object");
  const isExhaustive = value.kind === "object" || (value.kind === "opaque" && value.exhaustive === true);
  if (!isExhaustive || objects.some((object) => heap.read(object).unknownKeys)) {
    if (replaces) addUnknownKeys(into, span, !(value.kind === "opaque" && value.given));
    else into.unknownKeys = span;
  }
  const usual = usualOf(value);
  const before = value.kind === "object" ? into.slots : new Map(into.slots);
  for (const object of objects) {
    const { slots } = heap.read(object);
    heap.spend(slots.size);
    object.followed = "used";
    for (const [key, slot] of slots) {
      const earlier = into.slots.get(key);
      if (!replaces && before.has(key) && value.kind !== "object") continue;
      const usualSlot =
        (usual?.kind === "object" ? usual.state.slots.get(key) : undefined) ?? (usual && before.get(key));
      const added =
        value.kind === "object"
          ? slot.value
          : perhaps(slot.span, earlier ? [earlier.value, slot.value] : [slot.value], usualSlot?.value);
      into.slots.set(key, { ...slot, span: object.remote ? span : slot.span, value: added, overrides: earlier });
    }
  }
}

/** Unknown keys may replace every value that is already there. */
export function addUnknownKeys(into: Members, span: Span, keepsDefaults = false): void {
  for (const [key, slot] of into.slots) into.slots.set(key, overridable(slot, keepsDefaults));
  into.unknownKeys = span;
}
