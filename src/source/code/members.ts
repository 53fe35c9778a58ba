/** Reading, writing and spreading the members of a value. */
import type { Span } from "../origin";
import type { Heap } from "./heap";
import {
  type ListCell,
  type ObjectCell,
  type Opaque,
  type Slot,
  type Value,
  candidatesOf,
  contentsOf,
  gap,
  opaque,
  overridable,
  perhaps,
} from "./values";

/** `key` is undefined where it is not known. */
export function readMember(heap: Heap, object: Value, key: string | undefined, span: Span): Value {
  if (object.kind === "constant") return opaque(span);
  if (object.kind === "opaque") return readOpaqueMember(heap, object, key, span);
  if (object.kind === "object") {
    const { slots } = heap.read(object);
    return key === undefined ? anyOf(heap, span, [...slots.values()]) : (taken(slots.get(key)) ?? opaque(span));
  }
  const { items } = heap.read(object);
  if (key !== undefined && !/^\d+$/.test(key)) return opaque(span);
  return taken(items[knownIndex(items, key)]) ?? anyOf(heap, span, items);
}

function taken(slot: Slot | undefined): Value | undefined {
  if (slot?.entry) slot.entry.isRead = true;
  return slot?.value;
}

function anyOf(heap: Heap, span: Span, slots: Slot[]): Opaque {
  heap.spend(slots.length);
  return perhaps(
    span,
    slots.map((slot) => slot.value),
  );
}

/** -1 unless the key is a position with no gap up to it. */
function knownIndex(items: Slot[], key: string | undefined): number {
  const index = Number(key);
  return index < items.length && !items.some((slot, position) => position <= index && slot.gap) ? index : -1;
}

function membersOf(heap: Heap, object: Opaque): Map<string, Value> {
  if (object.members?.epoch !== heap.epoch) object.members = { epoch: heap.epoch, values: new Map() };
  return object.members.values;
}

function readOpaqueMember(heap: Heap, object: Opaque, key: string | undefined, span: Span): Value {
  const known = key === undefined ? undefined : membersOf(heap, object).get(key);
  if (known) return known;
  heap.spend(object.candidates.length);

  const member = perhaps(
    span,
    contentsOf(object).map((candidate) => readMember(heap, candidate, key, span)),
  );
  member.clientUrl ??= object.clientUrl;
  if (key !== undefined) membersOf(heap, object).set(key, member);
  return member;
}

/** Without a slot, the member is deleted. */
export function writeMember(heap: Heap, object: Value, key: string | undefined, slot: Slot | undefined): void {
  if (object.kind === "object" && key !== undefined) {
    const { slots } = heap.change(object, "rewrite");
    if (slot) slots.set(key, { ...slot, overrides: slots.get(key) });
    else slots.delete(key);
    return;
  }
  if (object.kind === "list" && slot) {
    const index = knownIndex(heap.read(object).items, key);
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
  if (value.kind !== "list") return [{ ...gap(span), entry }];
  const { items } = heap.read(value);
  heap.spend(items.length);
  return items.map((slot, index) => {
    const [isFirst, isLast] = [index === 0, index === items.length - 1];
    return isFirst || isLast || slot.opens || slot.closes
      ? { ...slot, opens: isFirst ? entry : slot.opens, closes: isLast ? entry : slot.closes }
      : slot;
  });
}

export function markJoined(value: Value): ListCell[] {
  const lists = candidatesOf(value).filter((candidate) => candidate.kind === "list");
  for (const list of lists) list.history.joined = true;
  return lists;
}

type Members = Pick<ObjectCell["state"], "slots" | "unknownKeys">;

export function spreadMembers(heap: Heap, into: Members, value: Value, span: Span): void {
  if (value.kind === "constant") return;
  const objects = candidatesOf(value).flatMap((candidate) =>
    candidate.kind === "object" ? [heap.read(candidate)] : [],
  );
  const isExhaustive = value.kind === "object" || (value.kind === "opaque" && value.exhaustive === true);
  if (!isExhaustive || objects.some((object) => object.unknownKeys)) addUnknownKeys(into, span);
  for (const object of objects) {
    heap.spend(object.slots.size);
    for (const [key, slot] of object.slots) {
      const earlier = into.slots.get(key);
      const added =
        value.kind === "object" ? slot.value : perhaps(slot.span, earlier ? [earlier.value, slot.value] : [slot.value]);
      into.slots.set(key, { ...slot, value: added, overrides: earlier });
    }
  }
}

/** Unknown keys may replace every value that is already there. */
export function addUnknownKeys(into: Members, span: Span): void {
  for (const [key, slot] of into.slots) into.slots.set(key, overridable(slot));
  into.unknownKeys = span;
}
