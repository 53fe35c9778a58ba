import { type Data, type DataObject, Gap, Unknown, field, identityOf, isHole, isList, isObject } from "../data";
import type { Subject } from "../rule";
import { CHAT_ROLES } from "../shapes";
import type { Call, Chain, Result, Turn } from "./model";
import { pair } from "./pair";

const NONE: readonly never[] = [];

/** Cuts the messages into turns, the way the server walks them, and pairs results with calls. */
export function readChain({ request, extent, target }: Subject): Chain {
  const messages = isList(request.messages) ? request.messages : [];
  const idsRequired = target.kind === "kimi";
  let turn: Turn = {
    position: -1,
    message: undefined,
    calls: NONE,
    open: extent.start === "open",
    results: NONE,
    endsOn: "end",
  };

  const chain: Chain = { messages, turns: [turn], unsettled: [], calls: [], results: [] };

  /** By id, this turn's calls less its results. It is only built for a result that has the wrong role. */
  let pending: Map<unknown, number> | undefined;
  const count = ({ id }: Call | Result, change: number) => {
    if (id !== undefined) pending?.set(identityOf(id), (pending.get(identityOf(id)) ?? 0) + change);
  };
  const pairingId = (written: Data | undefined): Data | undefined => {
    if (idsRequired) return written === "" ? undefined : (written ?? undefined);
    // Other hosts pair by order or by name, so a missing id proves nothing there.
    return written ?? new Unknown("");
  };
  const addResult = (position: number, message: DataObject, fate: Result["fate"]) => {
    const id = pairingId(field(message, "tool_call_id"));
    const result = { turn, position, message, id, fate, call: undefined };
    turn.results = extended(turn.results, result);
    chain.results.push(result);
    count(result, -1);
  };
  const carriesPendingId = ({ tool_call_id: id, tool_calls: calls }: DataObject) => {
    if (id == null || id === "" || calls != null) return false;
    if (!pending) {
      pending = new Map();
      for (const call of turn.calls) count(call, 1);
      for (const result of turn.results) count(result, -1);
    }
    return (pending.get(identityOf(id)) ?? 0) > 0;
  };

  for (let position = 0; position < messages.length; position++) {
    const item = messages[position];
    // A message without a known role may be anything, including one that is being typed.
    // So may one with the role "function", which is reported as that where Kimi is the target.
    const hasRole = isObject(item) && CHAT_ROLES.has(item.role) && !(idsRequired && item.role === "function");
    const message = hasRole ? item : undefined;
    if (message?.role === "tool") {
      addResult(position, message, idsRequired || field(message, "tool_call_id") != null ? "orphan" : "uncertain");
    } else if (message && carriesPendingId(message)) {
      addResult(position, message, "wrong-role");
    } else {
      turn.endsOn = message ? "message" : "unknown";
      const calls = message?.role === "assistant" ? field(message, "tool_calls") : undefined;
      turn = { position, message, calls: NONE, open: !message || isHole(calls), results: NONE, endsOn: "end" };
      chain.turns.push(turn);
      pending = undefined;
      if (!isList(calls)) continue;
      for (let index = 0; index < calls.length; index++) {
        const data = calls[index] ?? null;
        if (data instanceof Gap) {
          turn.open = true;
          continue;
        }
        const id = pairingId(field(data, "id"));
        const call = { turn, index, data, id, twinOf: undefined, result: undefined, mayBeAnswered: false };
        turn.calls = extended(turn.calls, call);
        chain.calls.push(call);
      }
    }
  }
  if (extent.end === "open") turn.endsOn = "unknown";
  // Replies with nothing between them are a script for a mock, not a conversation.
  const isScript = extent.start === "open" && messages.every((item) => !isObject(item) || item.role === "assistant");
  if (isScript) for (const each of chain.turns) each.endsOn = "unknown";
  pair(chain);
  return chain;
}

/** Most turns have one call or none, and a first `push` would make room for seventeen. */
function extended<Item>(items: readonly Item[], item: Item): readonly Item[] {
  if (items === NONE) return [item];
  (items as Item[]).push(item);
  return items;
}
