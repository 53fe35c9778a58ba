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
import { resultsFor } from "./echo";
import type { Answered, Attempt, Match, Trail } from "./match";
import { type WatchedRequest, contentOf, hasRole } from "./request";

const MOST_REMEMBERED_CALLS = 1000;

export class Thread implements Trail {
  latest: Attempt | undefined;
  answered: Answered | undefined;
  verdict: Verdict | undefined;
  /** Of the latest request. */
  findings: readonly WatchFinding[] = [];
  readonly guard: LoopGuard;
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
  *begin(subject: Subject): Iterable<EventBody> {
    for (const { exchanges } of roundsOf(readChain(subject))) {
      if (!exchanges) this.guard.reset();
      this.verdict = exchanges && this.guard.observe(exchanges);
    }
    if (this.verdict) yield { type: "verdict", verdict: this.verdict };
  }

  /** The events for what the client has added: the results of the last reply's calls, and the user's words. */
  *takeIn({ data, body }: WatchedRequest, match: Match<Trail> & { kind: "goes-on" }): Iterable<EventBody> {
    const { reply, echo, from } = match;
    const results = reply && echo ? resultsFor(reply.message, echo) : [];
    const round = (reply?.message.tool_calls ?? []).map((call, index) => ({
      ...call.function,
      result: results[index] ?? "",
    }));
    if (round.length > 0 && this.isNew(roundSignature(round))) {
      for (const [call, content] of results.entries())
        if (content !== undefined) yield { type: "result", call, content, source: "agent" };
      yield { type: "verdict", verdict: (this.verdict = this.guard.observe(round)) };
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
  }

  /** Returns the calls that the model has made before. The answer to a resent request is no repeat of the model's. */
  noteReply(answered: Answered, { tool_calls: calls = [] }: AssistantMessage, isSecondAnswer: boolean): Recurrence[] {
    this.answered = answered;
    this.taken = new Set();
    if (isSecondAnswer) return [];
    if (this.calls.size > MOST_REMEMBERED_CALLS) this.calls.clear();
    const recurrences = new Map<string, Recurrence>();
    for (const { function: fn } of calls) {
      const key = `${fn.name} ${canonical(fn.arguments)}`;
      const { count = 0, first = answered.number } = this.calls.get(key) ?? {};
      const recurrence = { name: fn.name, count: count + 1, first };
      this.calls.set(key, recurrence);
      if (count > 0) recurrences.set(key, recurrence);
    }
    return [...recurrences.values()];
  }

  private isNew(key: string): boolean {
    return !this.taken.has(key) && this.taken.add(key).has(key);
  }
}
