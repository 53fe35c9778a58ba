/** What the recorder knows of one conversation beyond its events. */
import type { GuardOptions, Verdict } from "../api/guard";
import type { AssistantMessage } from "../api/wire";
import { LoopGuard } from "../guard/loop-guard";
import { canonical, roundSignature } from "../guard/signature";
import { readChain } from "../lint/chain/read";
import { roundsOf } from "../lint/chain/rounds";
import type { Subject } from "../lint/rule";
import type { EventBody } from "../timeline/events";
import type { Recurrence, WatchFinding } from "../timeline/watch/events";
import { resultsFor, thoughtOf } from "./echo";
import type { Answered, Attempt, Match, Trail } from "./match";
import { type WatchedRequest, contentOf, hasRole } from "./request";

type GoesOn = Match<Trail> & { kind: "goes-on" };

const MOST_REMEMBERED = 1000;

export class Thread implements Trail {
  latest: Attempt | undefined;
  answered: Answered | undefined;
  verdict: Verdict | undefined;
  /** Of the latest request. */
  findings: readonly WatchFinding[] = [];
  readonly guard: LoopGuard;
  readonly thoughts = new Set<string>();
  /** What has been taken in since the last reply. A request that is sent again brings it all once more. */
  private taken = new Set<string>();
  private readonly calls = new Map<string, Recurrence>();

  constructor(
    /** Changes when a long conversation goes on in a new part. */
    public conversation: number,
    options: GuardOptions,
  ) {
    this.guard = new LoopGuard(options);
  }

  /** An agent may be deep in a loop when we first see it. */
  *countFromHistory(subject: Subject): Iterable<EventBody> {
    this.guard.reset();
    this.verdict = undefined;
    for (const { exchanges } of roundsOf(readChain(subject))) {
      if (!exchanges) this.guard.reset();
      this.verdict = exchanges && this.guard.observe(exchanges);
    }
    if (this.verdict) yield { type: "verdict", verdict: this.verdict };
  }

  /** The events for what the client has added: the results of the last reply's calls, and the user's words. */
  *takeIn(request: WatchedRequest, match: GoesOn, subject: Subject): Iterable<EventBody> {
    const { data, body } = request;
    const { reply, echo, from } = match;
    const hasLostCount = this.hasUnseenTurns(request, match);
    const results = reply && echo ? resultsFor(reply.message, echo) : [];
    const round = (reply?.message.tool_calls ?? []).map((call, index) => ({
      ...call.function,
      result: results[index] ?? "",
    }));
    if (round.length > 0 && this.isNew(roundSignature(round))) {
      for (const [call, content] of results.entries())
        if (content !== undefined) yield { type: "result", call, content, source: "agent" };
      if (!hasLostCount) yield { type: "verdict", verdict: (this.verdict = this.guard.observe(round)) };
    }
    const previousEnd = this.answered?.body.messages.at(-1);
    for (const [offset, message] of data.messages.slice(from).entries()) {
      const text = body.messages[from + offset] ?? "";
      // Some agents end each request with the same note, and take it out again. That is not the user speaking.
      const hasMoved = round.length > 0 && text === previousEnd && body.messages.indexOf(text) >= from;
      if (!hasRole("user")(message) || hasMoved || !this.isNew(text)) continue;
      this.guard.reset();
      this.calls.clear();
      this.verdict = undefined;
      yield { type: "user", content: contentOf(message) };
    }
    if (hasLostCount) yield* this.countFromHistory(subject);
  }

  /** Returns the calls that the model has made before. The answer to a resent request is no repeat of the model's. */
  noteReply(answered: Answered, message: AssistantMessage, isSecondAnswer: boolean): Recurrence[] {
    this.answered = answered;
    this.taken = new Set();
    for (const memory of [this.calls, this.thoughts]) if (memory.size > MOST_REMEMBERED) memory.clear();
    this.thoughts.add(thoughtOf(message));
    if (isSecondAnswer) return [];
    const recurrences = new Map<string, Recurrence>();
    for (const { function: fn } of message.tool_calls ?? []) {
      const key = `${fn.name} ${canonical(fn.arguments)}`;
      const { count = 0, first = answered.number } = this.calls.get(key) ?? {};
      const recurrence = { name: fn.name, count: count + 1, first };
      this.calls.set(key, recurrence);
      if (count > 0) recurrences.set(key, recurrence);
    }
    return [...recurrences.values()];
  }

  /** Replies that did not pass through us, or earlier words of the user's that the last request did not have. */
  private hasUnseenTurns({ data, body }: WatchedRequest, { echo, from }: GoesOn): boolean {
    if (!echo) return data.messages.slice(from).some(hasRole("assistant"));
    const previous = this.answered?.body.messages ?? [];
    const isUnseen = (text: string, index: number) =>
      hasRole("user")(data.messages[index]) && text !== previous[index] && !previous.includes(text);
    return echo.isOutrun || body.messages.slice(0, from).some(isUnseen);
  }

  private isNew(key: string): boolean {
    return !this.taken.has(key) && this.taken.add(key).has(key);
  }
}
