/**
 * Decides which conversation a request belongs to. A shared history is not enough, since many agents may begin with the
 * same prompt: what tells them apart is the reply that each one sends back.
 */
import type { Body } from "../timeline/watch/body";
import type { Resend } from "../timeline/watch/events";
import type { Received } from "./alterations";
import type { Prompt } from "./cache";
import { type Echo, likeness, readEcho, thoughtOf } from "./echo";
import { type WatchedRequest, contentOf, hasRole } from "./request";

/** A request that has had its reply. */
export interface Answered extends Prompt {
  /** More than one if the same request was answered again. The client may go on from any. */
  replies: (Received & { number: number })[];
}

export interface Attempt {
  number: number;
  body: Body;
  history: number;
  state: Resend["after"];
  /** How well it fitted the conversation. 0 if it began it. */
  score: number;
  connection: number;
}

/** All that matching needs to know of a conversation. */
export interface Trail {
  latest?: Attempt;
  answered?: Answered;
  /** `thoughtOf` its recent replies. */
  thoughts: ReadonlySet<string>;
}

export type Match<T> = { trail: T; score: number } & (
  | { kind: "resent"; of: Attempt }
  /** The messages from `from` on are new. */
  | { kind: "goes-on"; from: number; reply?: Answered["replies"][number]; echo?: Echo }
);

interface Arrival extends WatchedRequest {
  connection: number;
  retry?: number;
}

/* A score is mostly the likeness of the echo, from 0 to 1. These settle what that leaves open, strongest first. */
const SAME_PREFIX = 0.15;
const SHARED_MESSAGES = 0.1;
const LONGER_PREFIX = 0.01;
const NOT_A_RESEND = 0.004;
const HAS_FAILED = 0.002;
const SAME_CONNECTION = 0.001;

/** `trails` are in the order in which they were last active, and a tie goes to the later one. */
export function bestMatch<T extends Trail>(trails: readonly T[], request: Arrival): Match<T> | undefined {
  // Most requests extend a history and hold its reply whole. Nothing could fit better, so the rest need not be read.
  const extended = trails.filter(({ latest, answered }) =>
    [latest, answered].some((each) => each && beginsWith(request.body, each)),
  );
  const best = bestAmong(extended, request);
  if (best && best.score > 1 + SHARED_MESSAGES) return best;
  const likeliest = bestAmong(trails, request);
  return likeliest && !holdsAnotherReply(likeliest, trails) ? likeliest : undefined;
}

/** A branch from an earlier point sends back a reply that we saw, whose call may well have the same id as this one's. */
function holdsAnotherReply(match: Match<Trail>, trails: readonly Trail[]): boolean {
  if (match.kind === "resent" || !match.reply || !match.echo?.message) return false;
  const thought = thoughtOf(match.echo.message);
  return (
    thought !== "" && thought !== thoughtOf(match.reply.message) && trails.some(({ thoughts }) => thoughts.has(thought))
  );
}

function bestAmong<T extends Trail>(trails: readonly T[], request: Arrival): Match<T> | undefined {
  let best: Match<T> | undefined;
  let bestRank = -Infinity;
  for (const trail of trails) {
    const match = matchOf(trail, request);
    if (!match) continue;
    const hasFailed = match.kind === "resent" && match.of.state === "failed";
    const rank =
      match.score +
      (match.kind === "goes-on" ? NOT_A_RESEND : 0) +
      (hasFailed ? HAS_FAILED + (request.retry ? 1 : 0) : 0) +
      (trail.latest?.connection === request.connection ? SAME_CONNECTION : 0);
    if (rank >= bestRank) [best, bestRank] = [match, rank];
  }
  return best;
}

function matchOf<T extends Trail>(trail: T, request: Arrival): Match<T> | undefined {
  const { latest, answered } = trail;
  if (!latest) return undefined;
  const extendsLatest = beginsWith(request.body, latest);
  if (extendsLatest && isSameBody(latest.body, request.body))
    return { trail, kind: "resent", of: latest, score: latest.score };
  const isEarlierPoint = answered && request.history < answered.history && beginsWith(answered.body, request);
  if (latest.state === "open" || isEarlierPoint) return undefined;

  const [fit] = (answered?.replies ?? [])
    .flatMap((reply) => (answered && fitOf(answered, reply, request)) ?? [])
    .sort((a, b) => b.score - a.score);
  if (fit) return { trail, kind: "goes-on", ...fit };
  if (latest.state !== "failed" || !extendsLatest) return undefined;
  // After a failure the client may try another model, or go on with as much of the reply as it got.
  return { trail, kind: "goes-on", from: latest.history, score: LONGER_PREFIX };
}

function fitOf(answered: Answered, reply: Answered["replies"][number], request: WatchedRequest) {
  const { message } = reply;
  const messages = request.data.messages;
  const isPrefix = beginsWith(request.body, answered);
  const from = isPrefix ? answered.history : startOfLastTurn(answered, request);
  if (from >= request.history) return undefined;
  const echo = readEcho(messages.slice(0, request.history), from, message);
  const alike = likeness(message, echo);

  let score: number;
  if (isPrefix) {
    // With nothing of the reply in it, it must at least be the kind of thing that follows such a reply.
    const isPlausible = echo.message
      ? !message.tool_calls && echo.calls.length === 0
      : message.tool_calls !== undefined || echo.results.length === 0;
    const hasSpoken = messages.slice(0, from).some((each) => !hasRole("system")(each));
    if (alike === 0 && !(isPlausible && hasSpoken)) return undefined;
    score = alike + SAME_PREFIX + (LONGER_PREFIX * from) / messages.length;
  } else {
    // The history was trimmed or edited. Ids such as "search:0" recur everywhere, so they alone prove nothing.
    const shared = alike === 0 ? 0 : sharedPart(answered, request, from);
    const isRepeat = request.body.messages.indexOf(request.body.messages[from] ?? "") < from;
    if (shared === 0 && !(alike === 1 && isTelling(echo) && !isRepeat)) return undefined;
    score = alike + SHARED_MESSAGES * shared;
  }
  return { reply, echo, from, score: echo.isOutrun ? score / 10 : score };
}

/** Where the newest reply and its results stand in a history that no longer begins as it did. */
function startOfLastTurn({ body, history }: Answered, request: WatchedRequest): number {
  const { messages } = request.data;
  const previousEnd = body.messages[history - 1];
  const texts = request.body.messages;
  const isNew = (index: number) => !body.messages.includes(texts[index] ?? "");
  const reply = messages.findLastIndex((each, index) => index < request.history && hasRole("assistant")(each));
  // A turn that the previous request held already is not the reply to it, unless the model said the same again.
  if (
    reply >= 0 &&
    (isNew(reply) || texts[reply - 1] === previousEnd || isOneMore(texts[reply] ?? "", body.messages, texts))
  )
    return reply;
  const result = messages.findIndex((each, index) => index > reply && hasRole("tool")(each) && isNew(index));
  return result < 0 ? request.history : result;
}

function isOneMore(text: string, before: readonly string[], after: readonly string[]): boolean {
  return after.filter((each) => each === text).length > before.filter((each) => each === text).length;
}

/** Which part of the messages before `from` the previous request had too. */
function sharedPart({ body }: Answered, { data, body: { messages } }: WatchedRequest, from: number): number {
  const previous = new Set(body.messages);
  // A system prompt is common to many, and so is a round that is only repeated.
  const newest = new Set(messages.slice(from));
  const spoken = messages
    .slice(0, from)
    .filter((text, index) => !hasRole("system")(data.messages[index]) && !newest.has(text));
  return spoken.filter((text) => previous.has(text)).length / Math.max(spoken.length, 1);
}

/** Too long to be the same by chance. */
function isTelling({ message, calls }: Echo): boolean {
  const said = message ? contentOf(message) + contentOf({ content: message.reasoning_content }) : "";
  return said.length + calls.map((call) => call.id + call.arguments).join("").length >= 40;
}

function beginsWith({ messages }: Body, { body, history }: Pick<Attempt, "body" | "history">): boolean {
  // From the end, where two conversations are likeliest to differ.
  for (let index = history - 1; index >= 0; index--) if (messages[index] !== body.messages[index]) return false;
  return true;
}

function isSameBody(a: Body, b: Body): boolean {
  return (
    a.messages.length === b.messages.length &&
    a.messages.at(-1) === b.messages.at(-1) &&
    a.fields.length === b.fields.length &&
    a.fields.every(([key, json], index) => b.fields[index]?.[0] === key && b.fields[index][1] === json)
  );
}
