/** The state of a cell after one of several branches has run. */
import type { Heap } from "./heap";
import {
  type Cell,
  type ListCell,
  type ObjectCell,
  type Slot,
  type Variable,
  candidatesOf,
  gap,
  oneOf,
  perhaps,
} from "./values";

/** `usual` is the state if all defaults hold. */
export function joinStates(heap: Heap, cell: Cell, states: Cell["state"][], usual?: Cell["state"]): Cell["state"] {
  let epoch = Infinity;
  let escaped = false;
  let writer: object | undefined;
  let { version } = cell.state;
  for (const state of states) {
    epoch = Math.min(epoch, state.epoch);
    escaped ||= state.escaped;
    writer ??= state.writer;
    if (state.version !== cell.state.version) version = { observed: false };
  }
  if (cell.kind === "variable") {
    const values = (states as Variable["state"][]).map(({ value }) => value);
    heap.spend(values.reduce((sum, value) => sum + candidatesOf(value).length, 0));
    const value = oneOf(cell.span, values, usual && "value" in usual ? usual.value : undefined);
    return { epoch, escaped, writer, version, value };
  }
  if (cell.kind === "object") {
    const objects = states as ObjectCell["state"][];
    const slots = joinSlots(objects, usual && "slots" in usual ? usual : undefined);
    const unknownKeys = objects.some((state) => state.unknownKeys) ? cell.span : undefined;
    return { epoch, escaped, writer, version, slots, unknownKeys };
  }
  if (version !== cell.state.version) cell.history.changedAt = ++heap.clock;
  const lists = (states as ListCell["state"][]).map(({ items }) => items);
  return { epoch, escaped, writer, version, items: joinItems(cell, lists) };
}

function joinItems(cell: ListCell, [first = [], ...others]: Slot[][]): Slot[] {
  const differsAt = first.findIndex((slot, index) => others.some((other) => other[index] !== slot));
  if (differsAt < 0 && others.every((other) => other.length === first.length)) return [...first];
  const shared = differsAt < 0 ? [...first] : first.slice(0, differsAt);
  return shared.at(-1)?.gap ? shared : [...shared, gap(cell.span)];
}

function joinSlots(states: ObjectCell["state"][], usual?: ObjectCell["state"]): Map<string, Slot> {
  const slots = new Map<string, Slot>();
  for (const state of states) {
    for (const [key, first] of state.slots) {
      if (slots.has(key)) continue;
      if (states.every((other) => other.slots.get(key) === first)) {
        slots.set(key, first);
        continue;
      }
      const values = states.map((other) => other.slots.get(key)?.value).filter((value) => value !== undefined);
      slots.set(key, { ...first, value: perhaps(first.span, values, usual?.slots.get(key)?.value) });
    }
  }
  return slots;
}
