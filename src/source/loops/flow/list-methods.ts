/** The methods of lists and sets, in both languages. */
import type { Call } from "./calls";
import { LIKELY, isTruthy, truthOf } from "./conditions";
import { expose } from "./escapes";
import { invoke } from "./functions";
import { itemFor, walk } from "./iteration";
import {
  addEntries,
  asList,
  copyOf,
  derive,
  noteBackwardWalk,
  noteInspection,
  removeAt,
  removeRange,
  sliceOf,
  spreadInto,
} from "./lists";
import { contains, equals, join } from "./operators";
import type { Run } from "./run";
import {
  type Entry,
  From,
  type List,
  NOTHING,
  type Value,
  carried,
  constant,
  isConversation,
  isGap,
  listIn,
  listOf,
  numberOf,
} from "./values";

/** Only lists have these, so they show that an unknown is one. */
const TELLING = new Set([
  "push",
  "append",
  "extend",
  "unshift",
  "insert",
  "splice",
  "shift",
  "popleft",
  "concat",
  "slice",
  "map",
  "filter",
  "copy",
]);

/** Undefined if it is no such method. */
export function callListMethod(run: Run, call: Call): Value | undefined {
  const { receiver, method = "", args, syntax } = call;
  const [first, second] = args;
  // Python's takes one item. With two, it is `list.append(history, item)`.
  if (method === "append" && args.length !== 1) return undefined;
  if (method === "slice") return sliceOf(run, receiver, first, second, syntax);
  const isTelling = (TELLING.has(method) && method !== "copy") || (method === "pop" && numberOf(first) !== undefined);
  const isKept = method === "copy" && receiver.kind === "unknown" && /mess|hist|conv|chat/i.test(receiver.key);
  const list = (isTelling && !(receiver.from & From.Response)) || isKept ? asList(run, receiver) : listIn(receiver);
  if (!list) return undefined;
  switch (method) {
    case "push":
    case "append":
    case "add":
      addEntries(run, list, call.entries);
      return NOTHING;
    case "extend":
    case "update":
      for (const more of args) spreadInto(run, list, more);
      return NOTHING;
    case "unshift":
      addEntries(run, list, call.entries, undefined, 0);
      return NOTHING;
    case "insert":
      removeRange(run, list, first, first && { ...first, from: From.Model }, syntax, listOf(args.slice(1)));
      return NOTHING;
    case "splice": {
      const end = first && second && join(run, [first, second], syntax);
      // A fixed count is no position, though the sum is arithmetic.
      if (end) end.from = first.from | second.from;
      removeRange(run, list, first, end, syntax, listOf(args.slice(2)));
      return derive(list, [{ value: run.gap(carried(list)) }]);
    }
    case "pop":
      return removeAt(run, list, first ?? constant(-1), syntax);
    case "shift":
    case "popleft":
      return removeAt(run, list, constant(0), syntax);
    case "clear":
      list.entries = [];
      return NOTHING;
    case "concat": {
      const joined = copyOf(list);
      for (const part of args)
        if (part.kind === "dict") addEntries(run, joined, [{ value: part }]);
        else spreadInto(run, joined, part);
      return joined;
    }
    case "copy":
    case "values":
    case "toSorted":
      return copyOf(list);
    case "sort":
      return list;
    case "reverse":
      noteBackwardWalk(run, list);
      list.entries.reverse();
      return list;
    case "toReversed":
      noteBackwardWalk(run, list);
      return derive(list, list.entries.toReversed());
    case "flat":
      return derive(list, flatten(list.entries));
    case "entries":
      return numbered(list, 0);
    case "at":
      return itemFor(list.entries.at(numberOf(first) ?? Infinity)?.value ?? run.gap(carried(list)), list);
    case "includes":
    case "has":
      return contains(run, list, first ?? NOTHING, syntax);
    case "indexOf":
    case "index": {
      const isIt = ({ value }: Entry) => truthOf(run, equals(run, value, first ?? NOTHING, syntax));
      const index = list.entries.findIndex(isIt);
      return index < 0 ? run.unknown(syntax, From.Called) : constant(index, From.Model);
    }
    case "join":
      return joinText(run, list.entries, first ?? constant(","), call);
    case "remove":
    case "delete":
    case "discard":
      list.entries = list.entries.filter(({ value }) => !truthOf(run, equals(run, value, first ?? NOTHING, syntax)));
      return NOTHING;
    default:
      return first && callBack(run, list, first, call);
  }
}

export function joinText(run: Run, entries: readonly Entry[], separator: Value, { syntax }: Call): Value {
  const parts = entries.flatMap(({ value }, index) => (index === 0 ? [value] : [separator, value]));
  return join(run, [constant(""), ...parts], syntax);
}

/** Pairs of a number and an item, as `enumerate` makes them. */
export function numbered(list: List, start: number): List {
  const pairs = list.entries.map((entry, index) =>
    isGap(entry.value) ? entry : { value: listOf([constant(start + index, From.Counter), entry.value]) },
  );
  return derive(list, pairs);
}

function flatten(entries: Entry[]): Entry[] {
  return entries.flatMap((entry) => listIn(entry.value)?.entries ?? entry);
}

/** A gap is passed over, and stays a gap. */
function callBack(run: Run, list: List, callback: Value, { method, args, syntax }: Call): Value | undefined {
  const gap = list.entries.find(({ value }) => isGap(value));
  if (gap && method === "filter") {
    if (callback.kind === "closure") noteInspection(run, callback.syntax);
    else if (isConversation(list)) run.trace.inspectsMessages = true;
  }
  const apply = (...values: Value[]) =>
    callback.kind === "unknown" && callback.key === "Boolean"
      ? (values[0] ?? NOTHING)
      : invoke(run, callback, values, syntax);
  const resultFor = ({ value }: Entry, index: number) => apply(value, constant(index, From.Counter), list);
  const passes = (entry: Entry, index: number) =>
    isTruthy(run, resultFor(entry, index), syntax.args[0] ?? syntax, LIKELY);
  const kept: Entry[] = [];
  const each = (visit: (entry: Entry, index: number) => unknown) =>
    walk(run, list, (entry, index) => {
      if (isGap(entry.value)) kept.push(entry);
      else visit(entry, index);
      return true;
    });
  switch (method) {
    case "map":
    case "flatMap":
    case "forEach":
      each((entry, index) => kept.push({ value: resultFor(entry, index), placed: entry.placed }));
      return derive(list, method === "flatMap" ? flatten(kept) : kept);
    case "filter":
      each((entry, index) => passes(entry, index) && kept.push(entry));
      return derive(list, kept);
    case "reduce": {
      let total = args[1] ?? run.unknown(syntax, carried(list));
      each(({ value }, index) => (total = apply(total, value, constant(index, From.Counter))));
      return gap && total.kind === "constant" ? run.unknown(syntax, total.from | From.Size) : total;
    }
    case "find":
    case "findLast":
    case "findIndex":
    case "findLastIndex":
    case "some":
    case "every": {
      const found: number[] = [];
      each((entry, index) => passes(entry, index) !== (method === "every") && found.push(index));
      const index = method.includes("Last") ? found.at(-1) : found[0];
      if (index === undefined && gap)
        return Object.assign(run.unknown(syntax, From.Called | gap.value.from), { itemOf: list });
      const from = carried(list) & From.Model;
      if (method.endsWith("Index")) return constant(index ?? -1, From.Model);
      if (method.startsWith("find")) return list.entries[index ?? -1]?.value ?? NOTHING;
      return constant((index === undefined) === (method === "every"), from);
    }
    default:
      expose(run, list, carried(list));
      return undefined;
  }
}
