/** Reads and writes the members of values. An unknown gets its members as the code asks for them. */
import type { Span } from "../../origin";
import { expose } from "./escapes";
import { noteStore } from "./fragments";
import { classMember, invoke } from "./functions";
import { itemFor } from "./iteration";
import { lengthOf, noteBackwardWalk, removeAt } from "./lists";
import type { Run } from "./run";
import { isMarked } from "./script";
import {
  type Dict,
  From,
  type List,
  NOTHING,
  type Unknown,
  type Value,
  carried,
  constant,
  isConversation,
  isGap,
  listIn,
  numberOf,
  slotOf,
  textOf,
} from "./values";

const LONGEST_LIST = 64;
const CALL_FIELDS = /^(id|name|arguments|args)$/;

export function keyFor(key: Value): string {
  return key.kind === "constant" ? String(key.value) : key.kind === "unknown" ? `[${key.key}]` : "[?]";
}

function slotFor({ objectKeys }: Dict, key: Value): string {
  for (const [name, held] of objectKeys ?? []) if (held === key) return name;
  return keyFor(key);
}

/** The slot to write to. What one piece of code makes for each call is a different key each time. */
export function claimSlot(dict: Dict, key: Value): string {
  const name = slotFor(dict, key);
  const isObject = key.kind === "dict" || (key.kind === "unknown" && key.from & From.Called && key.from & From.Model);
  if (!isObject || dict.objectKeys?.has(name)) return name;
  const fresh = `[#${dict.slots.size}]`;
  (dict.objectKeys ??= new Map()).set(fresh, key);
  return fresh;
}

export function readMember(run: Run, owner: Value, key: Value, site: Span): Value {
  const name = keyFor(key);
  const list = listIn(owner);
  if (name === "length" && (owner.kind !== "dict" || !owner.slots.has(name))) return lengthOf(run, owner, site);
  if (name === "size" && (list || (owner.kind === "dict" && !owner.open && !owner.slots.has(name))))
    return lengthOf(run, owner, site);
  if (list && textOf(key) === undefined) return readItem(run, list, key, site);
  // The method is taken to be called elsewhere.
  if (list && /^(append|extend|push)$/.test(name)) list.shared = true;
  if (name === "tool_call_id" && !run.working) run.trace.inspectsMessages = true;
  let value: Value;
  if (owner.kind === "dict") value = readSlot(run, owner, key, site);
  else if (owner.kind === "unknown") value = readUnknown(run, owner, name, site);
  else if (owner.kind === "class") value = classMember(run, owner, owner, name, site) ?? run.unknown(site);
  // Optional chaining gives nothing, and so, for our purposes, does the error without it.
  else if (owner.kind === "constant" && !owner.value) value = constant(undefined, owner.from);
  else value = run.unknown(site, owner.from);
  return name === "role" && (value.kind === "constant" || value.kind === "unknown")
    ? { ...value, from: value.from | From.Role }
    : value;
}

function readItem(run: Run, list: List, key: Value, site: Span): Value {
  const index = numberOf(key);
  const { entries } = list;
  if (key.from & From.Size) noteBackwardWalk(run, list);
  if (index === undefined) return Object.assign(run.unknown(site, carried(list)), { itemOf: list });
  const value = (run.stage.isPython || index >= 0 ? entries.at(index) : undefined)?.value;
  const round = run.trace.rounds.at(-1);
  const isPick = value?.kind === "dict" && !(key.from & From.Counter) && !run.exchange.streaming && !run.working;
  if (round && isPick && value.slots.has("id") && carried(value) & From.Id) round.picked = site;
  const gap = entries.find((entry) => isGap(entry.value))?.value;
  return itemFor(value ?? gap ?? constant(undefined, list.from), list);
}

function readSlot(run: Run, dict: Dict, key: Value, site: Span): Value {
  const name = slotFor(dict, key);
  if (dict.from & From.Model) noteRead(run, dict, name, site);
  const held = dict.slots.get(name) ?? (dict.class && classMember(run, dict.class, dict, name, site));
  if (held) return held;
  // The Python SDK keeps the fields that it does not know here too.
  if ((name === "model_extra" && dict.from & From.Model) || name === "__dict__") return dict;
  if (!dict.factory && hasKey(run, dict, key) === false) return constant(undefined, dict.from & ~From.Reply);

  const value = dict.factory
    ? invoke(run, dict.factory, [], site)
    : run.unknown(dict.class ? `.${name}` : site, dict.from | key.from);
  if (dict.existing && value.kind === "unknown") value.home = { name, read: () => dict.slots.get(name) };
  if (dict.factory || dict.class) dict.slots.set(name, value);
  return value;
}

function noteRead(run: Run, dict: Dict, name: string, site: Span): void {
  if (run.stage.isPython) dict.subscripted ??= /["'\])]/.test(run.stage.text[site.end - 1] ?? "");
  const round = run.trace.rounds.at(-1);
  if (round && name === "tool_calls" && dict.slots.has(name)) round.callsRead = site;
  // A copy of a fragment, as from `model_dump()`, is known by its shape.
  if (round && name === "index" && (dict.from & From.Fragment || dict.slots.has("function"))) round.readsIndex = true;
}

/** Undefined if it cannot be told. A tool's name may be any key that the code wrote. */
export function hasKey(run: Run, dict: Dict, key: Value): boolean | undefined {
  const name = slotFor(dict, key);
  if (name === "index" && dict.from & From.Fragment) noteRead(run, dict, name, run.place.statement);
  if (dict.slots.has(name)) return true;
  if (dict.open || dict.class) return undefined;
  const keys = [...dict.slots.keys()];
  const mayBeAny = key.kind !== "constant" || (key.from & From.Name) !== 0;
  return keys.some((other) => other.startsWith("[") || (mayBeAny && !isMarked(other))) ? undefined : false;
}

function readUnknown(run: Run, owner: Unknown, name: string, site: Span): Value {
  const members = (owner.members ??= new Map<string, Value>());
  const held = members.get(name) ?? (name === "choices" ? run.exchange.choicesOf(owner, site) : undefined);
  if (held) {
    members.set(name, held);
    if (name === "choices" && run.stage.isPython)
      owner.subscripted = /["'\])]/.test(run.stage.text[site.end - 1] ?? "");
    return held;
  }
  const delta = name === "tool_calls" ? deltaFor(run, owner, site) : undefined;
  if (delta) return readMember(run, delta, constant(name), site);
  if (name === "done" && owner.from & From.Response) return constant(run.exchange.hasStreamEnded, From.Model);
  if (name === "tool_calls" && owner.itemOf) run.trace.inspectsMessages = true;
  let from = members.has("choices") ? From.Model : owner.from & ~From.Reply;
  if (name === "usage") from = From.Counter;
  if (name === "arguments" && owner.key.endsWith("function")) from |= From.Arguments;
  if (name === "id" && owner.from & From.Response) from = From.Model | From.Invented;
  const member = run.unknown(`${owner.key}.${name}`, from);
  member.born = owner.born;
  member.module = owner.module && `${owner.module}.${name}`;
  member.itemOf = owner.itemOf;
  if (owner.home) member.home = { name, read: () => members.get(name) };
  members.set(name, member);
  return member;
}

/** A stream from out of sight may give its deltas without the chunks around them. */
function deltaFor(run: Run, item: Unknown, site: Span): Value | undefined {
  const isDelta = run.now === 0 && item.key.endsWith("[]") && /^delta\b/.test(run.source(site));
  return isDelta ? deltaIn(run, item, site) : undefined;
}

export function deltaIn(run: Run, chunk: Unknown, site: Span): Value | undefined {
  return slotOf(listIn(readUnknown(run, chunk, "choices", site))?.entries[0]?.value, "delta");
}

/** A list that takes the place of another has its home. */
export function moveIn(value: Value, name: string, before: Value | undefined): void {
  if (value.kind !== "list") return;
  value.name = name;
  if (before?.kind === "list" || before?.kind === "unknown") value.home ??= before.home;
}

export function writeMember(run: Run, owner: Value, key: Value, value: Value, site: Span): void {
  const name = keyFor(key);
  const list = listIn(owner);
  moveIn(value, name, slotOf(owner, name));
  if (list) {
    const index = numberOf(key);
    const at = index !== undefined && index < 0 ? list.entries.length + index : index;
    const length = name === "length" ? numberOf(value) : undefined;
    if (length !== undefined) list.entries.splice(length);
    else if (at === undefined || at < 0 || at > LONGEST_LIST) expose(run, list, carried(value));
    else {
      while (list.entries.length < at) list.entries.push({ value: NOTHING });
      const before = list.entries[at]?.value;
      const stored = { value: noteStore(run, { before, name }, value, site) };
      list.entries.splice(at, before && isGap(before) ? 0 : 1, stored);
    }
  } else if (owner.kind === "dict") {
    // The fields of an instance are variables, and a chunk is no place where calls are merged.
    const slot =
      owner.class || (owner.from & From.Model && !(owner.from & From.Fragment))
        ? undefined
        : { before: owner.slots.get(name), name };
    owner.slots.set(claimSlot(owner, key), noteStore(run, slot, value, site));
    if (key.kind !== "constant") owner.open = true;
  } else if (owner.kind === "unknown") {
    const members = (owner.members ??= new Map<string, Value>());
    // Under another name, it may only remember the latest fragment.
    const slot = CALL_FIELDS.test(name) ? { before: members.get(name), name } : undefined;
    members.set(name, slot ? noteStore(run, slot, value, site) : value);
    // Some message of a conversation may now hold the calls.
    if (owner.itemOf && isConversation(owner.itemOf) && carried(value) & From.Id) expose(run, owner.itemOf, From.Reply);
  }
}

export function removeMember(run: Run, owner: Value, key: Value, site: Span): Value {
  const list = listIn(owner);
  if (list) return removeAt(run, list, key, site);
  const slots = owner.kind === "dict" ? owner.slots : owner.kind === "unknown" ? owner.members : undefined;
  const removed = slots?.get(keyFor(key));
  slots?.delete(keyFor(key));
  return removed ?? (owner.kind === "dict" && !owner.open ? NOTHING : run.unknown(site, owner.from));
}
