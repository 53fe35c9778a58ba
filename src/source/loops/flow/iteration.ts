/** Walks what a loop, a comprehension or a callback walks. */
import type { Pump } from "./exchange";
import { HALT, type Run, Signal } from "./run";
import { isMarked } from "./script";
import {
  type Dict,
  type Entry,
  From,
  type List,
  type Value,
  constant,
  isGap,
  listIn,
  listOf,
  slotOf,
  textOf,
} from "./values";

const LEFT_GENERATOR = new Signal();

/** `visit` returns whether to go on. */
export function iterate(run: Run, iterable: Value, visit: (item: Value, index: number) => boolean): void {
  if (iterable.kind === "generator") return drain(run, iterable.drain, visit);
  const list = iterable.kind === "dict" && !iterable.class ? keysOf(iterable) : listIn(iterable);
  if (list && !isAllUnknown(list)) return walk(run, list, ({ value }, index) => visit(itemFor(value, list), index));
  if (iterable.kind === "constant" && !iterable.value) return;

  // It may be the chunks of a reply, or the turns of a session, so it lasts for as long as either goes on.
  let index = 0;
  const key = iterable.kind === "unknown" ? iterable.key : "";
  pumping(run, (pump) => {
    const { progress } = run.exchange;
    pump.chunk = undefined;
    const first = list?.entries[0]?.value;
    const item = list && first ? itemFor(first, list) : run.unknown(`${key}[]`, iterable.from & ~From.Reply);
    return visit(key === "range" ? constant(index, From.Counter) : item, index++) && hasMore(run, pump, progress);
  });
}

/** Visits the entries of a list, and keeps track of the call that each one stands for. */
export function walk(run: Run, list: List, visit: (entry: Entry, index: number) => boolean): void {
  const outer = run.working;
  let opening = outer?.opening;
  for (const [index, entry] of list.entries.slice().entries()) {
    if (--run.stage.steps <= 0) throw HALT;
    const callId = callIdIn(entry.value);
    if (callId !== undefined)
      run.working = { callId, opening: (opening ??= run.vantage()), pumps: run.exchange.pumps.length };
    if (!visit(entry, index)) break;
  }
  run.working = outer;
}

/** Repeats a lap, in which the code may read one chunk, until it returns false. */
export function pumping(run: Run, lap: (pump: Pump) => boolean): void {
  const { pumps } = run.exchange;
  const pump = { since: run.now, place: run.place };
  const depth = pumps.push(pump) - 1;
  while (lap(pump));
  pumps.length = depth;
}

/** Whether the lap brought news, and more may follow. Only a reader of lines gets the `[DONE]` after the last chunk. */
export function hasMore({ exchange, stage }: Run, pump: Pump, progressBefore: number): boolean {
  const isOver = pump.chunk !== undefined && exchange.hasStreamEnded && !stage.readsLines;
  return exchange.progress > progressBefore && !isOver;
}

/** One item of a list. A gap gives some item, which is as old as the gap. */
export function itemFor(value: Value, list: List): Value {
  return isGap(value) ? { kind: "unknown", from: value.from, key: "item", born: value.born, itemOf: list } : value;
}

export function keysOf({ slots, objectKeys }: Dict): List {
  return listOf([...slots.keys()].map((key) => objectKeys?.get(key) ?? keyValue(key)));
}

/** Keys are held as text. Only an index or a mark needs to be told from other text. */
export function keyValue(key: string): Value {
  return /^\d+$/.test(key) ? constant(Number(key)) : constant(key, isMarked(key) ? From.Model | From.Id : 0);
}

function isAllUnknown({ entries }: List): boolean {
  return entries.length > 0 && entries.every(({ value }) => isGap(value));
}

function callIdIn(value: Value, depth = 0): string | undefined {
  const id = slotOf(value, "id") ?? slotOf(value, "tool_call_id");
  if (id && id.from & From.Id) return textOf(id);
  // The pairs of `enumerate`, `zip` and `entries`.
  if (value.kind !== "list" || depth > 0) return undefined;
  return value.entries.map((entry) => callIdIn(entry.value, 1)).find((found) => found !== undefined);
}

/** The loop's body runs at each `yield`, in the loop's own scope. */
function drain(
  run: Run,
  start: (onItem: (item: Value) => void) => Value,
  visit: (item: Value, index: number) => boolean,
) {
  const { scope, frame, place, working } = run;
  const [guards, pumps] = [run.guards.length, run.exchange.pumps.length];
  let index = 0;
  const state = { left: false };
  try {
    start((item) => {
      state.left = !run.inside(scope, frame, () => {
        run.place = place;
        return visit(item, index++);
      });
      if (state.left) throw LEFT_GENERATOR;
    });
  } catch (signal) {
    if (signal !== LEFT_GENERATOR || !state.left) throw signal;
    Object.assign(run, { scope, frame, place, working });
    run.guards.length = guards;
    run.exchange.pumps.length = pumps;
  }
}
