/** How lists grow, are copied and are cut. */
import type { Span } from "../../origin";
import { expose } from "./escapes";
import { iterate, itemFor } from "./iteration";
import { GIVE_UP, type Run } from "./run";
import { changeOf, isMarked } from "./script";
import { type Cut, outwards } from "./trace";
import { headOf } from "./words";
import {
  type Entry,
  From,
  type List,
  NOTHING,
  type Value,
  carried,
  constant,
  holdsResults,
  isConversation,
  isGap,
  isNothing,
  isResult,
  listIn,
  numberOf,
  roleOf,
  slotOf,
  textOf,
} from "./values";

/** No rehearsed conversation comes near this, unless a list is doubled again and again. */
const LONGEST_LIST = 1000;
const COUNTS = /(len\([^)]*calls\W*\)|[cC]alls\??\.length)\s*[<>-]=?\s*[^0\s]|\benumerate\(/;

/** An unknown that the code uses as a list is one, with anything at its start. */
export function asList(run: Run, value: Value): List | undefined {
  if (value.kind !== "unknown") return listIn(value);
  const gap = Object.assign(run.gap(value.from), { born: value.born });
  const { home } = value;
  return (value.list ??= { kind: "list", from: 0, entries: [{ value: gap }], home, name: home?.name, shared: true });
}

/** Another list made of a list's entries. It has lost whatever that one has. */
export function derive(source: List, entries: Entry[]): List {
  return { kind: "list", from: source.from & From.Model, entries, cuts: source.cuts, origin: source.origin ?? source };
}

export function copyOf(source: List): List {
  return Object.assign(derive(source, source.entries.slice()), { sources: [source] });
}

/** `item` is the place in a list literal, if that is how they are added. */
export function addEntries(
  run: Run,
  list: List,
  entries: readonly Entry[],
  item?: Span,
  at = list.entries.length,
): void {
  if (list.entries.length + entries.length > LONGEST_LIST) throw GIVE_UP;
  const joinsConversation = run.now > 0 && isConversation(list);
  const added = entries.map((entry) => {
    if (entry.placed || !joinsConversation || entry.value.kind !== "dict") return entry;
    const opening = isResult(entry.value) ? (run.working?.opening ?? run.vantage()) : undefined;
    if (opening) run.answered.add(list);
    if (opening && run.repair && carried(entry.value) & From.Repaired) run.trace.repairs.push(run.repair);
    return { value: entry.value, placed: { list, place: run.place, item, opening } };
  });
  if (!item && entries.length === 1 && entries[0]) noteCollecting(run, list, entries[0].value);
  list.entries.splice(at, 0, ...added);
  if (list.name !== undefined && isConversation(list)) run.historyNames.add(list.name);
}

/** What a spread of a value gives. */
export function entriesOf(run: Run, value: Value): readonly Entry[] {
  const entries = asList(run, value)?.entries;
  if (entries) return entries;
  const made: Entry[] = [];
  iterate(run, value, (each) => made.push({ value: each }) > 0);
  return made;
}

export function spreadInto(run: Run, list: List, value: Value, item?: Span): void {
  addEntries(run, list, entriesOf(run, value), item);
  const source = listIn(value);
  if (!source) return;
  if (source.cuts) list.cuts = [...new Set([...(list.cuts ?? []), ...source.cuts])];
  if (source.name !== undefined && isConversation(source)) run.historyNames.add(source.name);
  (list.sources ??= []).push(source);
}

export function lengthOf(run: Run, value: Value, site: Span): Value {
  const list = listIn(value);
  const hasItems = list?.entries.some((entry) => !isGap(entry.value));
  if (list && (hasItems || list.entries.length === 0))
    return constant(list.entries.length, isConversation(list) ? From.Size : carried(list) & From.Model);
  if (value.kind === "dict" && !value.open) return constant(value.slots.size, carried(value) & From.Model);
  if (value.kind === "constant" && !isMarked(value.value)) return constant(textOf(value)?.length, value.from);
  const from = value.from & From.Model ? From.Model : From.Size;
  // Whether it has a length is whether it is true.
  const length = run.unknown(value.kind === "unknown" && run.stage.isPython ? value.key : site, from);
  if (value.kind === "constant") length.truthy = true;
  return length;
}

/**
 * Whether a bound depends on how long the conversation has grown, and not on what is in it. A small fixed one steps
 * over the system prompt, unless the length was tested first. A length that was saved marks the start of a turn.
 */
function isByPosition(run: Run, list: List, bound: Value): boolean {
  if (bound.from & (From.Called | From.Model)) return false;
  const number = numberOf(bound);
  if (number === undefined) return bound.kind === "unknown";
  if (bound.from & From.Size) return (bound.from & From.Counter) !== 0;
  // The question that has just been appended starts a turn.
  if (number < 0) return number < -1 || roleOf(list.entries.at(-1)?.value ?? NOTHING) !== "user";
  return !(bound.from & From.Counter) && ((number > 1 && run.frame.measured === true) || reachesTurn(list, number));
}

/** Whether a fixed count from the start reaches the rehearsed turn, as it would not in a longer conversation. */
function reachesTurn({ entries }: List, count: number): boolean {
  return entries.slice(0, count).some(({ value }) => isResult(value) || slotOf(value, "tool_calls"));
}

/** The rehearsed conversation is short, so a cut is noted and not made. */
export function noteCut(list: List, source: List, span: Span): void {
  const cut: Cut = { span, source: source.home ? source : (source.origin ?? source), hadResults: holdsResults(source) };
  list.cuts = [...(list.cuts ?? []), cut];
}

/** For code that is given messages, but is not followed for each. */
export function noteInspection(run: Run, code: Span): void {
  if (run.stage.outline.tellsTurnsApart.occurIn(code)) run.trace.inspectsMessages = true;
}

/** A loop may be about to collect the newest messages of this list. */
export function noteBackwardWalk(run: Run, list: List): void {
  if (isConversation(list)) run.frame.walkedBack = list;
}

/** A list that is filled from the end of a conversation until a `break` is that conversation, cut by position. */
function noteCollecting(run: Run, list: List, value: Value): void {
  const source = run.frame.walkedBack;
  if (!source || source === list || list.cuts) return;
  const isMessage =
    value.kind === "unknown" ? value.itemOf !== undefined : source.entries.some((entry) => entry.value === value);
  const loop = [...outwards(run.place)].find(
    ({ statement, frame }) => statement.kind === "loop" && frame === run.frame,
  );
  if (!isMessage || !loop || !/\bbreak\b/.test(run.source(loop.statement))) return;
  noteInspection(run, loop.statement);
  noteCut(list, source, headOf(run.stage.text, loop.statement));
}

/**
 * A reply may have more calls than any fixed count, so such a bound falls before the last scripted call. Code that
 * counts the calls may deal with the rest on a path that two calls do not take.
 */
function boundAmongCalls(run: Run, list: List, bound: Value | undefined): number | undefined {
  const number = numberOf(bound);
  const { length } = list.entries;
  const isCap = number !== undefined && bound?.from === 0 && length > 1 && number >= length;
  const areCalls = isCap && list.entries.every(({ value }) => (slotOf(value, "id")?.from ?? 0) & From.Id);
  return areCalls && !COUNTS.test(run.source(run.frame.owner)) ? length - 1 : number;
}

export function sliceOf(run: Run, value: Value, from: Value | undefined, to: Value | undefined, site: Span): Value {
  const isText =
    value.kind === "constant" || (value.kind === "unknown" && !value.list && value.from & (From.Model | From.Invented));
  const list = isText ? undefined : asList(run, value);
  if (!list) return run.unknown(site, value.from | changeOf(value));
  const start = isNothing(from) ? 0 : boundAmongCalls(run, list, from);
  const end = isNothing(to) ? Infinity : boundAmongCalls(run, list, to);
  if (from && isNothing(to) && isConversation(list) && isByPosition(run, list, from)) {
    const kept = copyOf(list);
    noteCut(kept, list, site);
    return kept;
  }
  if (start === undefined || end === undefined)
    return isConversation(list) ? derive(list, [{ value: run.gap(carried(list)) }]) : copyOf(list);
  if (start === 0 && end === Infinity) return copyOf(list);
  const round = run.trace.rounds.at(-1);
  if (round && end === 1 && numberOf(to) !== 1) run.detour("test", site, round.calls.at(-1)?.id);
  else if (round && end === 1 && !isConversation(list) && carried(list) & From.Id) round.picked = site;
  const [first] = list.entries;
  // The first few of a conversation that is already under way are all in its gap.
  if (first && isGap(first.value) && start === 0 && end > 0 && !to?.from) return derive(list, [first]);
  const entries = list.entries.slice(start, end);
  // A gap is not used up by stepping over one item.
  if (first && isGap(first.value) && start > 0 && !(from && from.from & From.Size)) entries.unshift(first);
  return derive(list, entries);
}

/** Removes the entries between two bounds in place, and puts others there. */
export function removeRange(
  run: Run,
  list: List,
  from: Value | undefined,
  to: Value | undefined,
  site: Span,
  added?: List,
): void {
  const [start, end] = [isNothing(from) ? 0 : numberOf(from), isNothing(to) ? Infinity : numberOf(to)];
  const isEmpty = start === end && !(to && to.from & From.Size);
  if (to && !isEmpty && isConversation(list) && isByPosition(run, list, to) && !(from && from.from & From.Size)) {
    noteCut(list, list, site);
  } else if (start === undefined || end === undefined) {
    expose(run, list, carried(list));
  } else {
    const removed = list.entries.slice(start, end).length;
    const at = start < 0 ? Math.max(0, list.entries.length + start) : start;
    list.entries.splice(at, removed);
    if (added) addEntries(run, list, added.entries, undefined, at);
    if (added?.cuts) list.cuts = added.cuts;
  }
}

export function removeAt(run: Run, list: List, position: Value, site: Span): Value {
  const index = numberOf(position);
  if (index === undefined) {
    expose(run, list, carried(list));
    return run.unknown(site, carried(list));
  }
  const value = list.entries.at(index)?.value ?? NOTHING;
  const isOldest = index >= 0 && !(position.from & (From.Size | From.Counter));
  const isCut =
    run.frame.measured === true || run.place.parent?.parent?.statement.kind === "loop" || reachesTurn(list, index + 1);
  if (isOldest && isCut && isConversation(list)) noteCut(list, list, site);
  else if (!isGap(value)) list.entries.splice(index, 1);
  return itemFor(value, list);
}
