/** A reply as the client sent it back, and how sure we can be that it is that reply. */
import { createHash } from "node:crypto";
import type { Json, JsonObject } from "../api/json";
import type { AssistantMessage } from "../api/wire";
import { canonical } from "../guard/signature";
import { type SentCall, asText, callsOf, contentOf, hasRole } from "./request";

export interface Echo {
  /** Absent if the client left the reply out. */
  message?: JsonObject;
  position?: number;
  /** Also those that the client has put into assistant messages of their own. */
  calls: SentCall[];
  results: { id: string; content: string }[];
  /** Whether assistant turns follow that are not this reply. */
  isOutrun: boolean;
}

/** Reads the messages from `from` on: those that the client has added since it got the reply. */
export function readEcho(messages: readonly Json[], from: number, reply: AssistantMessage): Echo {
  const added = messages.slice(from);
  const [first, ...later] = added.filter(hasRole("assistant"));
  const calls = first ? callsOf(first) : [];
  const missing = new Set(reply.tool_calls?.map(({ id }) => id));
  for (const { id } of calls) missing.delete(id);
  const split = later.filter((each) => callsOf(each).some(({ id }) => missing.delete(id)));
  return {
    message: first && split.reduce(filledFrom, first),
    position: first && from + added.indexOf(first),
    calls: [...calls, ...split.flatMap(callsOf)],
    results: added.filter(hasRole("tool")).map((each) => ({ id: asText(each.tool_call_id), content: contentOf(each) })),
    isOutrun: split.length < later.length,
  };
}

/** A client that splits a reply may put its text in one message and its reasoning in another. */
function filledFrom(message: JsonObject, part: JsonObject): JsonObject {
  return { ...part, ...Object.fromEntries(Object.entries(message).filter(([, value]) => asText(value) !== "")) };
}

/** Tells one reply's reasoning from another's, in little room. Empty if it has none. */
export function thoughtOf(message: AssistantMessage | JsonObject): string {
  const reasoning = reasoningOf(message).trim();
  return reasoning && createHash("sha256").update(reasoning).digest("base64");
}

export function reasoningOf(message: AssistantMessage | JsonObject): string {
  return asText(message.reasoning_content ?? message.reasoning);
}

/** From 0, where nothing in the echo comes from the reply, to 1, where it is all there. */
export function likeness(reply: AssistantMessage, { message, calls, results }: Echo): number {
  const made = reply.tool_calls ?? [];
  const [sentIds, resultIds] = [calls, results].map((list) => new Set(list.map(({ id }) => id)));
  const sentArguments = made.length > 0 ? calls.map((call) => canonical(call.arguments)) : [];
  const share = (count: number, of: number) => count / Math.max(made.length, of, 1);
  const traits: [weight: number, present: boolean, kept: number][] = [
    [8, reasoningOf(reply).trim() !== "", message ? overlap(reasoningOf(reply), reasoningOf(message)) : 0],
    [4, reply.content.trim() !== "", message ? overlap(reply.content, contentOf(message)) : 0],
    [4, made.length > 0, share(made.filter(({ id }) => sentIds?.has(id)).length, calls.length)],
    [2, made.length > 0, share(made.filter(({ id }) => resultIds?.has(id)).length, results.length)],
    [4, made.length > 0, share(sum(made.map(({ function: fn }) => bestOverlap(fn.arguments, sentArguments))), 0)],
  ];
  const counted = traits.filter(([, present]) => present);
  return sum(counted.map(([weight, , kept]) => weight * kept)) / (sum(counted.map(([weight]) => weight)) || 1);
}

/** By the position of each of the reply's calls, its result. Ids may have been changed, so order is the last resort. */
export function resultsFor(reply: AssistantMessage, { calls, results }: Echo): (string | undefined)[] {
  const made = reply.tool_calls ?? [];
  const byId = new Map(results.map(({ id, content }) => [id, content]));
  const isByOrder = made.every(({ id }) => !byId.has(id));
  return made.map(({ id }, index) =>
    isByOrder ? (byId.get(calls[index]?.id ?? id) ?? results[index]?.content) : byId.get(id),
  );
}

function bestOverlap(received: string, sent: readonly string[]): number {
  const wanted = canonical(received);
  return sent.reduce((best, each) => Math.max(best, each === wanted ? 1 : overlap(received, each) / 2), 0);
}

function overlap(received: string, sent: string): number {
  const [a, b] = [received.trim(), sent.trim()];
  if (a === b) return 1;
  return a !== "" && b !== "" && (a.includes(b) || b.includes(a)) ? 0.25 : 0;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
