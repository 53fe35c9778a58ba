/** The methods of dicts, maps and the SDK's models. */
import type { Call } from "./calls";
import { keyValue, keysOf } from "./iteration";
import { hasKey, keyFor, readMember, removeMember, writeMember } from "./members";
import { contains } from "./operators";
import type { Run } from "./run";
import { type Dict, From, NOTHING, type Value, carried, dictOf, isNothing, listOf, slotOf, textOf } from "./values";

const COPIES = new Set(["copy", "model_copy", "model_dump", "dict", "to_dict", "toJSON", "_asdict"]);

/** Copies the members of a value into a dict, as a spread does. */
export function copySlots(run: Run, source: Value, into?: Dict): Dict {
  const copy = into ?? Object.assign(dictOf({}, run.now), { subscripted: true });
  if (source.kind === "dict") {
    for (const [key, value] of source.slots) copy.slots.set(key, value);
    copy.from |= source.from;
    copy.open ||= source.open;
    copy.vantage ??= source.vantage;
    if (!into) copy.literal = source.literal;
  } else if (source.kind !== "constant") {
    copy.open = true;
    copy.from |= carried(source);
  }
  return copy;
}

export function deepCopy(run: Run, value: Value, depth = 0): Value {
  if (depth > 6) return value;
  if (value.kind === "list")
    return {
      ...value,
      home: undefined,
      shared: false,
      sent: false,
      sources: [value],
      entries: value.entries.map((entry) => ({ ...entry, value: deepCopy(run, entry.value, depth + 1) })),
    };
  if (value.kind !== "dict") return value;
  const slots = new Map([...value.slots].map(([key, slot]) => [key, deepCopy(run, slot, depth + 1)]));
  return { ...value, slots, subscripted: true };
}

/** What `Object.keys`, `Object.values`, `Object.entries` and the methods of the same meaning give. */
export function viewOf(run: Run, dict: Dict, view: string): Value {
  const slots = [...dict.slots];
  const list =
    view === "keys"
      ? keysOf(dict)
      : listOf(
          slots.map(([key, value]) =>
            view === "values" ? value : listOf([dict.objectKeys?.get(key) ?? keyValue(key), value]),
          ),
        );
  if (dict.open) list.entries.push({ value: run.gap(dict.from) });
  return list;
}

/** Undefined if it is no such method. The keyed ones also serve an unknown, which may be a table of sessions. */
export function callDictMethod(run: Run, { receiver, method = "", args, keywords, syntax }: Call): Value | undefined {
  const [key, second = NOTHING] = args;
  if (receiver.kind !== "dict" && receiver.kind !== "unknown") return undefined;
  if (key && !keywords && (method === "get" || method === "setdefault")) {
    const isMissing = receiver.kind === "dict" && hasKey(run, receiver, key) === false;
    const value = isMissing && receiver.factory ? NOTHING : readMember(run, receiver, key, syntax);
    if (!isMissing || !isNothing(value)) return value;
    if (method === "setdefault") writeMember(run, receiver, key, second, syntax);
    return second.kind === "constant" ? { ...second, from: second.from | value.from } : second;
  }
  if (
    key &&
    method === "set" &&
    args.length === 2 &&
    (receiver.kind === "dict" || receiver.members?.has(keyFor(key)))
  ) {
    writeMember(run, receiver, key, second, syntax);
    return receiver;
  }
  if (receiver.kind !== "dict") return undefined;

  if (COPIES.has(method)) {
    const copy = deepCopy(run, receiver) as Dict;
    copy.class = undefined;
    selectFields(copy, slotOf(keywords, "include"), true);
    selectFields(copy, slotOf(keywords, "exclude"), false);
    copySlots(run, slotOf(keywords, "update") ?? NOTHING, copy);
    return method === "copy" ? copySlots(run, receiver) : copy;
  }
  switch (method) {
    case "model_dump_json":
    case "to_json":
    case "json":
      return Object.assign(run.unknown(syntax, carried(receiver)), { serialized: receiver, truthy: true });
    case "has":
    case "hasOwnProperty":
      return contains(run, receiver, key ?? NOTHING, syntax);
    case "keys":
    case "values":
    case "items":
    case "entries":
      return viewOf(run, receiver, method);
    case "pop":
    case "delete": {
      // A `pop` reads what it removes, as when the index is taken out of a fragment.
      if (key && method === "pop") readMember(run, receiver, key, syntax);
      const removed = removeMember(run, receiver, key ?? NOTHING, syntax);
      return removed === NOTHING ? second : removed;
    }
    case "update":
      for (const source of [...args, keywords]) if (source) assignSlots(run, receiver, source, syntax);
      return NOTHING;
    case "clear":
      receiver.slots.clear();
      receiver.from &= ~From.Reply;
      return NOTHING;
    default:
      return undefined;
  }
}

export function assignSlots(run: Run, target: Dict, source: Value, site: Call["syntax"]): void {
  if (source.kind === "dict")
    for (const [key, value] of source.slots) writeMember(run, target, keyValue(key), value, site);
  if (source.kind === "dict" ? source.open : source.kind !== "constant") {
    target.open = true;
    target.from |= carried(source);
  }
}

/** The `include` and `exclude` of pydantic. */
function selectFields(copy: Dict, fields: Value | undefined, areKept: boolean): void {
  if (!fields) return;
  const names = fields.kind === "list" ? fields.entries.map(({ value }) => textOf(value)) : [undefined];
  if (names.includes(undefined)) copy.open = true;
  else for (const key of copy.slots.keys()) if (names.includes(key) !== areKept) copy.slots.delete(key);
}
