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
  const earlierIds = trace.rounds.slice(0, round.number - 1).flatMap(({ calls }) => calls.map(({ id }) => id));
  const isEarlier = (id: Value | undefined) => earlierIds.some((earlier) => textOf(id)?.includes(earlier));
  const entries = withoutRepeats(send?.entries ?? list.entries, (send?.cuts ?? list.cuts ?? []).length > 0);
  const fresh = entries
    .map((entry, index) => ({ ...entry, index }))
    .filter(({ value }) => !("born" in value) || value.born >= round.number);
  const messages = fresh.filter((entry): entry is Message => roleOf(entry.value) !== undefined);
  const results = messages.filter(({ value }) => {
    const isForCall = value.vantage?.callId !== undefined || (carried(value) & From.Model) !== 0;
    return isResult(value) && isForCall && !isEarlier(value.slots.get("tool_call_id"));
  });
  const replies = messages.filter(({ value }) => {
    const calls = value.slots.get("tool_calls");
    const known = listIn(calls)?.entries;
    return !isNothing(calls) && known?.length !== 0 && !isEarlier(slotOf(known?.[0]?.value, "id"));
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

/** A cut is not made, so its kept end overlaps whatever was kept of the start. */
function withoutRepeats(entries: readonly Entry[], wasCut: boolean): readonly Entry[] {
  return wasCut
    ? entries.filter(({ value }, index) => entries.findLastIndex((other) => other.value === value) === index)
    : entries;
}

/** Whether code out of sight holds a list, or one that it was copied from. */
export function isShared(list: List | undefined, seen = new Set<List>()): boolean {
  if (!list || seen.has(list)) return false;
  seen.add(list);
  return list.shared === true || (list.sources ?? []).some((source) => isShared(source, seen));
}

/** Whether both requests go to the API as they are. A wrapper may add to the history, or mend it. */
export function isDirect({ round, send }: Turn): boolean {
  return round.send?.route === "direct" && send?.route !== "wrapped";
}
