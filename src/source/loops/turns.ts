/** Reads what became of each scripted reply in the messages that were sent after it. */
import type { Round, Send, Trace } from "./flow/trace";
import {
  type Dict,
  type Entry,
  From,
  type List,
  type Value,
  carried,
  isNothing,
  isResult,
  listIn,
  roleOf,
  slotOf,
  textOf,
} from "./flow/values";

export interface Message extends Entry {
  value: Dict;
  index: number;
}

export interface Turn {
  trace: Trace;
  round: Round;
  /** Absent if the function returned first, and left the messages in a history that outlives it. */
  send: Send | undefined;
  /** The messages that are newer than the reply. */
  messages: Message[];
  /** Those that carry its calls. */
  replies: Message[];
  results: Message[];
  /** The calls in the replies. Absent if they went through code out of sight. */
  calls: Dict[] | undefined;
  /** Code out of sight may have added to the messages. */
  obscured: boolean;
}

export function turnsOf(trace: Trace): Turn[] {
  return trace.rounds.flatMap((round) => {
    if (!round.send) return [];
    const sent = trace.sends
      .filter(({ after, route }) => after === round && route !== "possible")
      .flatMap((send) => (send.messages ? readTurn(trace, round, send.messages, send) : []));
    const kept = round === trace.rounds.at(-1) ? trace.kept.map((list) => readTurn(trace, round, list)) : [];
    return [...sent, ...kept].find((turn) => turn.obscured || turn.replies.length + turn.results.length > 0) ?? [];
  });
}

function readTurn(trace: Trace, round: Round, list: List, send?: Send): Turn {
  const earlierIds = trace.rounds
    .slice(0, trace.rounds.indexOf(round))
    .flatMap(({ calls }) => calls.map(({ id }) => id));
  const isEarlier = (id: Value | undefined) => earlierIds.some((earlier) => textOf(id)?.includes(earlier));
  const entries = withoutRepeats(send?.entries ?? list.entries, (send?.cuts ?? list.cuts ?? []).length > 0);
  const fresh = entries
    .map((entry, index) => ({ ...entry, index }))
    .filter(({ value }) => !("born" in value) || value.born >= round.since || wasFilledIn(value, round));
  const messages = fresh.filter((entry): entry is Message => roleOf(entry.value) !== undefined);
  const results = messages.filter(({ value }) => {
    const isForCall = value.vantage?.callId !== undefined || (carried(value) & From.Model) !== 0;
    return isResult(value) && isForCall && !isEarlier(value.slots.get("tool_call_id"));
  });
  const replies = messages.filter(({ value }) => {
    const calls = value.slots.get("tool_calls");
    const known = listIn(calls)?.entries;
    const isWrittenOut =
      calls?.kind === "list" &&
      !known?.some((entry) => entry.value.kind === "unknown") &&
      !(carried(calls) & From.Model);
    return !isNothing(calls) && !isWrittenOut && !isEarlier(slotOf(known?.[0]?.value, "id"));
  });
  const calls = replies.flatMap(({ value }) => {
    const held = value.slots.get("tool_calls");
    return held?.kind === "list" ? held.entries.map((entry) => entry.value) : [undefined];
  });

  const wasHanded = (round.handed & (From.Reply | From.Id)) !== 0;
  const mayHide = (value: Value) =>
    roleOf(value) === undefined
      ? !isNothing(value) && (wasHanded || (carried(value) & From.Model) !== 0)
      : value.kind === "dict" && value.open === true && roleOf(value) === "assistant" && !value.slots.has("tool_calls");
  return {
    trace,
    round,
    send,
    messages,
    replies,
    results,
    calls: calls.every((call): call is Dict => call?.kind === "dict") ? calls : undefined,
    obscured: fresh.some(({ value }) => mayHide(value)),
  };
}

/** An assistant message can be appended before the request, and filled in as the reply comes. */
function wasFilledIn(value: Value, { calls }: Round): boolean {
  if (value.kind === "unknown") return !value.gap && (carried(value) & From.Id) !== 0 && value.members !== undefined;
  if (value.kind !== "dict" || roleOf(value) !== "assistant") return false;
  const held = value.slots.get("tool_calls");
  if (held?.kind !== "list") return value.open === true || held?.kind === "unknown";
  const names = held.entries.map(({ value: call }) => textOf(slotOf(slotOf(call, "function") ?? call, "name")));
  return names.some((name) => name === undefined || calls.some((call) => call.name === name));
}

/** A cut is not made, so its kept end overlaps whatever was kept of the start. */
function withoutRepeats(entries: readonly Entry[], wasCut: boolean): readonly Entry[] {
  return wasCut
    ? entries.filter(({ value }, index) => entries.findLastIndex((other) => other.value === value) === index)
    : entries;
}

/** Whether code out of sight holds the messages, or a list that they were copied from since the reply. */
export function isShared({ round, send }: Turn): boolean {
  // A set visits what is added to it while it is being iterated.
  const lists = new Set([send?.messages]);
  for (const list of lists) {
    if (!list || list.shared) return true;
    if (list !== round.send?.messages) for (const source of list.sources ?? []) lists.add(source);
  }
  return false;
}

/** Whether both requests go to the API as they are. A wrapper may add to the history, or mend it. */
export function isDirect({ round, send }: Turn): boolean {
  return round.send?.route === "direct" && send?.route !== "wrapped";
}
