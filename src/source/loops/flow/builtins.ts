/** The functions of the two languages that a loop's values pass through. */
import type { Call } from "./calls";
import { negationOf, truthOf } from "./conditions";
import { assignSlots, copySlots, deepCopy, viewOf } from "./dicts";
import { mayThrow } from "./escapes";
import { faultInArguments } from "./fragments";
import { callDefined, invoke } from "./functions";

import { callListMethod, numbered } from "./list-methods";
import { asList, derive, lengthOf, noteBackwardWalk, noteCut, spreadInto } from "./lists";
import { hasKey, readMember, writeMember } from "./members";
import type { Run } from "./run";
import { stateOfArguments } from "./script";
import { handlerFor, raise } from "./statements";
import {
  From,
  NOTHING,
  type Value,
  carried,
  carriedByAll,
  constant,
  dictOf,
  isGap,
  isNothing,
  listIn,
  listOf,
  numberOf,
  slotOf,
  textOf,
} from "./values";

type Builtin = (run: Run, first: Value, call: Call) => Value | undefined;

const JSON_ERRORS = /JSONDecodeError|ValueError/;
const SHORT_RANGE = 3;

const same: Builtin = (_, first) => first;
const asText: Builtin = (run, first, { syntax }) =>
  first.kind === "constant" && numberOf(first) !== undefined
    ? constant(String(first.value), first.from)
    : textOf(first) !== undefined || first.kind === "unknown"
      ? first
      : run.unknown(syntax, carried(first) & ~From.Reply);
const asTruth: Builtin = (run, first, { syntax }) => negationOf(run, negationOf(run, first, syntax), syntax);
const copyDeeply: Builtin = (run, first) => deepCopy(run, listIn(first) ?? first);
const view =
  (name: string): Builtin =>
  (run, first) =>
    first.kind === "dict" ? viewOf(run, first, name) : name === "values" ? listIn(first) : undefined;
const fromKeywords: Builtin = (run, _, { keywords }) =>
  keywords && Object.assign(copySlots(run, keywords), { subscripted: false });

const toList: Builtin = (run, first, { args, syntax }) => {
  if (first.kind === "unknown" && first.from & From.Response) return first;
  const list = listOf([]);
  // In JavaScript, what is iterated of a map is its entries.
  spreadInto(run, list, first.kind === "dict" && !run.stage.isPython ? viewOf(run, first, "entries") : first);
  const mapper = run.stage.isPython ? undefined : args[1];
  return mapper ? listOf(list.entries.map(({ value }) => invoke(run, mapper, [value], syntax))) : list;
};

const stringify: Builtin = (run, first, { syntax }) =>
  Object.assign(run.unknown(syntax, carried(first)), { serialized: first, truthy: true });

const parse: Builtin = (run, first, call) => {
  if (first.kind === "unknown" && first.serialized) return deepCopy(run, first.serialized);
  if (!(first.from & From.Arguments)) return run.unknown(call.syntax, first.from);
  const text = textOf(first);
  const round = run.trace.rounds.at(-1);
  if (round?.streamed && text !== undefined && stateOfArguments(text) !== "whole") {
    const handler = handlerFor(run, JSON_ERRORS);
    const isStreaming = run.exchange.streaming !== undefined;
    // Trying a fragment is a way to show progress, if the failure is caught before it ends the stream.
    const isTried = isStreaming && handler !== undefined && run.isInsidePump(handler);
    const fault = isStreaming ? { kind: "early" as const, span: call.syntax } : faultInArguments(round, first);
    if (fault && !isTried) round.mergeFaults.push(fault);
    if (isTried) raise(run, handler);
  } else {
    mayThrow(run, call, JSON_ERRORS);
  }
  return run.unknown("arguments", first.from | From.Parsed);
};

const isInstance: Builtin = (run, first, { syntax }) => {
  const type = run.source(syntax.args[1] ?? syntax);
  if (first.kind === "unknown" || !/^\(?(\s*(dict|list|tuple|str|int|Mapping)\s*[,|]?)+\)?$/.test(type))
    return undefined;
  // A reply is a dict over plain HTTP, and a model from the SDK.
  if (first.kind === "dict" && first.subscripted === undefined && /dict|Mapping/.test(type)) return undefined;
  const own =
    first.kind === "constant"
      ? { string: "str", number: "int" }[typeof first.value as string]
      : first.kind === "dict"
        ? first.subscripted && "dict|Mapping"
        : "list";
  return constant(own ? new RegExp(own).test(type) : false, first.from);
};

const quantify =
  (wanted: boolean): Builtin =>
  (run, first, { syntax }) => {
    const truths = listIn(first)?.entries.map(({ value }) => truthOf(run, value)) ?? [undefined];
    const from = carried(first) & ~From.Reply;
    if (truths.includes(wanted)) return constant(wanted, from);
    return truths.includes(undefined) ? run.unknown(syntax, from) : constant(!wanted, from);
  };

const extreme =
  (pick: (...numbers: number[]) => number): Builtin =>
  (run, _, { args, syntax }) => {
    const values = args.length === 1 ? (listIn(args[0])?.entries.map(({ value }) => value) ?? args) : args;
    const numbers = values.map(numberOf);
    const from = carriedByAll(values);
    const areKnown = numbers.length > 0 && numbers.every((number) => number !== undefined);
    return areKnown ? constant(pick(...numbers), from) : run.unknown(syntax, from);
  };

const BUILTINS = new Map<string, Builtin>(
  Object.entries<Builtin>({
    str: asText,
    String: asText,
    int: same,
    Number: same,
    parseInt: same,
    iter: same,
    tqdm: same,
    "Object.freeze": same,
    "Promise.resolve": same,
    "Promise.all": same,
    "asyncio.run": same,
    "asyncio.wait_for": same,
    "asyncio.create_task": same,
    "asyncio.ensure_future": same,
    "asyncio.as_completed": same,
    as_completed: same,
    useCallback: same,
    map: (run, _, call) =>
      call.args[1] &&
      callListMethod(run, { ...call, receiver: call.args[1], method: "map", args: call.args.slice(0, 1) }),
    "asyncio.to_thread": (run, task, call) =>
      task.kind === "closure" ? callDefined(run, task, { ...call, args: call.args.slice(1) }) : undefined,
    bool: asTruth,
    Boolean: asTruth,
    list: toList,
    tuple: toList,
    set: toList,
    Set: toList,
    "Array.from": toList,
    sorted: toList,
    any: quantify(true),
    all: quantify(false),
    min: extreme(Math.min),
    max: extreme(Math.max),
    "Math.min": extreme(Math.min),
    "Math.max": extreme(Math.max),
    "JSON.stringify": stringify,
    "json.dumps": stringify,
    "JSON.parse": parse,
    "json.loads": parse,
    structuredClone: copyDeeply,
    deepcopy: copyDeeply,
    "copy.deepcopy": copyDeeply,
    asdict: copyDeeply,
    "Object.keys": view("keys"),
    "Object.values": view("values"),
    "Object.entries": view("entries"),
    SimpleNamespace: fromKeywords,
    ChatCompletionMessage: fromKeywords,
    ChatCompletionMessageToolCall: fromKeywords,
    ChatCompletionMessageFunctionToolCall: fromKeywords,
    Function: fromKeywords,
    isinstance: isInstance,
    type: (run, _, { args: [, , members] }) =>
      members && Object.assign(copySlots(run, members), { subscripted: false }),
    len: (run, first, { syntax }) => lengthOf(run, first, syntax),
    "asyncio.gather": (_run, _first, { entries }) => ({ kind: "list", from: 0, entries }),
    "Promise.allSettled": (run, first) => {
      const settle = (value: Value) => dictOf({ status: constant("fulfilled"), value }, run.now);
      return first.kind === "list"
        ? listOf(first.entries.map(({ value }) => (isGap(value) ? value : settle(value))))
        : first;
    },
    "Array.isArray": (_, first) =>
      first.kind === "unknown" && !first.list ? undefined : constant(Boolean(listIn(first)), first.from),
    "Number.isInteger": (_, first) =>
      first.kind === "constant" ? constant(Number.isInteger(first.value), first.from) : undefined,
    Map: (run, first) => (isNothing(first) ? Object.assign(dictOf({}, run.now), { keyed: true }) : undefined),
    defaultdict: (run, factory) => Object.assign(dictOf({}, run.now), { factory, subscripted: true }),
    dict: (run, first, { keywords }) => copySlots(run, keywords ?? NOTHING, copySlots(run, first)),
    "Object.assign": (run, first, { args, syntax }) => {
      if (first.kind !== "dict") return undefined;
      for (const source of args.slice(1)) assignSlots(run, first, source, syntax);
      return first;
    },
    deque: (run, first, call) => {
      const list = listOf([]);
      spreadInto(run, list, first);
      if (!isNothing(slotOf(call.keywords, "maxlen") ?? call.args[1])) noteCut(list, list, call.syntax);
      return list;
    },
    reversed: (run, first) => {
      const list = asList(run, first);
      if (list) noteBackwardWalk(run, list);
      return list && derive(list, list.entries.toReversed());
    },
    enumerate: (_, first, { args, keywords }) => {
      const list = listIn(first);
      return list && numbered(list, numberOf(args[1] ?? slotOf(keywords, "start")) ?? 0);
    },
    zip: (run, _, { args, syntax }) => {
      const lists = args
        .map(listIn)
        .map((list) => (list?.entries.some(({ value }) => isGap(value)) ? undefined : list));
      const length = Math.min(...lists.map((list) => list?.entries.length ?? Infinity));
      if (length === Infinity) return undefined;
      const itemsAt = (index: number) =>
        args.map((arg, at) => lists[at]?.entries[index]?.value ?? run.unknown(syntax, carried(arg)));
      return listOf(Array.from({ length }, (_item, index) => listOf(itemsAt(index))));
    },
    range: (run, first, { args }) => {
      const [start, end] = args.length > 1 ? args.map(numberOf) : [0, numberOf(first)];
      const from = carriedByAll(args);
      const isShort =
        args.length < 3 && start !== undefined && end !== undefined && (end - start <= SHORT_RANGE || from & From.Size);
      if (!isShort) return run.unknown("range");
      return listOf(Array.from({ length: end - start }, (_, index) => constant(start + index, From.Counter)));
    },
    next: (run, first, { args, syntax }) => {
      if (first.kind !== "list") return undefined;
      const [item = args[1] ?? NOTHING] = first.entries.map(({ value }) => value);
      return isGap(item) ? run.unknown(syntax, item.from | From.Called) : item;
    },
    getattr: (run, first, { args: [, key, fallback], syntax }) => {
      if (key?.kind !== "constant" || key.from & From.Model) return undefined;
      if (first.kind === "dict" && first.from & From.Model) first.subscripted ??= false;
      const value = readMember(run, first, key, syntax);
      if (!isNothing(value) || !fallback) return value;
      return fallback.kind === "constant" ? { ...fallback, from: fallback.from | value.from } : fallback;
    },
    hasattr: (run, first, { args: [, key], syntax }) => {
      if (!key || first.kind === "unknown") return textOf(key) === "choices" ? constant(true, first.from) : undefined;
      if (first.kind !== "dict" || first.subscripted) return constant(false, first.from);
      // The SDK's models have all their declared fields, and the methods of any model.
      const isDeclared =
        first.from & From.Model &&
        /^(content|tool_calls|id|function|name|arguments|model_dump|to_dict)$/.test(textOf(key) ?? "");
      const has = isDeclared ? true : hasKey(run, first, key);
      return has === undefined ? run.unknown(syntax) : constant(has, first.from & ~From.Reply);
    },
    setattr: (run, first, { args: [, key, value], syntax }) => {
      if (key && value) writeMember(run, first, key, value, syntax);
      return NOTHING;
    },
  }),
);

/** Undefined if it is none of them, or is given something that we cannot follow. */
export function callBuiltin(run: Run, call: Call): Value | undefined {
  const builtin = BUILTINS.get(call.path) ?? BUILTINS.get(call.path.replace(/^(collections|types|dataclasses)\./, ""));
  if (!builtin) return undefined;
  return builtin(run, call.args[0] ?? NOTHING, call) ?? run.unknown(call.syntax, carriedByAll(call.args));
}
