/** The record of one chat request and its response. */
import { t } from "@vscode/l10n";
import { parseExact } from "../api/json";
import { findHostedModel } from "../api/models";
import { messageOf } from "../api/text";
import { spendingOf } from "../api/usage";
import type { ChatRequest } from "../api/wire";
import { SelfRepeatWatch } from "../guard/self-repeat";
import type { Subject } from "../lint/rule";
import { keepsReasoning } from "../lint/thinking";
import type { KeyMask } from "../session/secrets";
import type { EventBody } from "../timeline/events";
import { spentOf } from "../timeline/gauges";
import { diffBodies, textOf } from "../timeline/watch/body";
import type { Sent, Settled, WatchEventBody } from "../timeline/watch/events";
import { alterationsOf } from "./alterations";
import { cacheBreakOf } from "./cache";
import type { Conversations, Placement } from "./conversations";
import { explanationOf, findingsOf, subjectOf, worthListing } from "./findings";
import type { Attempt } from "./match";
import type { EndSeen, RequestSeen, ResponseSeen } from "./observation";
import type { Decide, RecorderOptions } from "./recorder";
import { type Failed, type Reading, ReplyReader, failed } from "./reply-reader";
import { type WatchedRequest, asText } from "./request";
import type { Thread } from "./thread";

/** The client may go on from any answer to a request that it has resent, but hardly from one this far back. */
const MOST_ANSWERS = 4;

export class RecordedExchange {
  isSettled = false;
  private readonly placement: Placement;
  private readonly thread: Thread;
  private readonly attempt: Attempt;
  private readonly reader: ReplyReader;
  private readonly selfRepeat = new SelfRepeatWatch();
  /** The request without its bulk. */
  private readonly pricing: ChatRequest;
  private readonly startedAt: number;
  private readonly viaStreamHelper: boolean;
  private readonly retry: number | undefined;

  constructor(
    private readonly conversations: Conversations,
    private readonly options: RecorderOptions,
    readonly mask: KeyMask,
    request: WatchedRequest,
    seen: RequestSeen & { at: number },
  ) {
    const { data, body, history } = request;
    this.placement = conversations.place(request, seen);
    const { thread, match, isNew } = this.placement;
    const [number, score] = [conversations.nextRequestNumber(), isNew ? 0 : (match?.score ?? 0)];
    this.thread = thread;
    this.attempt = { number, body, history, state: "open", score, connection: seen.connection };
    this.reader = new ReplyReader(options.upstream, data.stream === true, mask);
    this.pricing = { model: asText(data.model), messages: [], prompt_cache_options: data.prompt_cache_options };
    this.startedAt = seen.at;
    this.viaStreamHelper = seen.helper === "stream";
    this.retry = seen.retry;
  }

  begin(request: WatchedRequest, decide: Decide | undefined): void {
    const { thread, conversations } = this;
    const { match, opening } = this.placement;
    const subject = subjectOf(request.data, this.options);
    if (opening) this.emit(opening);
    const { ending, endpoint } = conversations.stateOf(thread).timeline;
    if (ending) this.step({ type: "resumed", endpoint });
    if (opening) for (const step of thread.countFromHistory(subject)) this.step(step);
    if (match?.kind === "goes-on") for (const step of thread.takeIn(request, match, subject)) this.step(step);

    const pastLimit = this.limitPassed();
    const isBlocked = decide !== undefined && pastLimit !== undefined;
    decide?.(isBlocked ? t("The loop guard refused this request. {0}", pastLimit) : undefined);

    const nextPart = conversations.nextPartIfFull(thread, request.body);
    if (nextPart) this.emit(nextPart);
    const patch = diffBodies(conversations.stateOf(thread).latest, request.body);
    this.emit({
      type: "sent",
      conversation: thread.conversation,
      patch,
      sent: { ...this.describe(request, subject), pastLimit },
    });
    // The state has the same texts, and shares them with the requests before.
    this.attempt.body = conversations.stateOf(thread).latest;
    thread.latest = this.attempt;
    if (isBlocked) this.settle(failed("blocked", t("The loop guard refused this request."), pastLimit), this.startedAt);
  }

  respond(seen: ResponseSeen): void {
    this.reader.begin(seen);
    this.step({ type: "response", status: seen.status, requestId: seen.requestId });
  }

  async read(chunks: readonly Uint8Array[], at: number): Promise<void> {
    const deltas = await this.reader.read(chunks);
    if (deltas.length > 0) this.step({ type: "deltas", deltas });
    const repeat = this.selfRepeat.push(deltas);
    if (repeat) this.step({ type: "self-repeat", repeat });
    if (this.reader.isDone) this.end({ how: "whole" }, at);
  }

  end(ending: Omit<EndSeen, "type">, at: number): void {
    if (this.isSettled) return;
    this.isSettled = true;
    if (this.thread.latest === this.attempt) this.settle(this.reader.end(ending), at);
  }

  /** Why the guard would let no further request through. */
  private limitPassed(): string | undefined {
    const { verdict, guard } = this.thread;
    if (verdict?.action === "stop") return verdict.reason;
    const { budgeted, lastEventAt } = this.conversations.stateOf(this.thread).timeline;
    const milliseconds = budgeted.milliseconds + this.startedAt - lastEventAt;
    return guard.checkBudgets(spentOf({ ...budgeted, milliseconds }))?.reason;
  }

  private describe({ data }: WatchedRequest, subject: Subject): Sent {
    const { match, isNew } = this.placement;
    const all = this.linting(() => findingsOf(subject, this.options.rules ?? {})) ?? [];
    const findings = worthListing(all, this.thread.findings);
    this.thread.findings = all;
    const sent: Sent = {
      number: this.attempt.number,
      model: this.pricing.model,
      messages: data.messages.length,
      findings,
      unlisted: all.length - findings.length,
    };
    if (match?.kind === "resent")
      sent.resend = { of: match.of.number, after: match.of.state, retry: this.retry, opens: isNew };
    // Of several choices we read only the first, and the client may have taken any.
    if (match?.kind === "goes-on" && match.reply && match.echo && !(typeof data.n === "number" && data.n > 1)) {
      const row = findHostedModel(sent.model, this.options.models);
      const alterations = alterationsOf(match.reply, match.echo, keepsReasoning(data, row));
      if (alterations.length > 0)
        sent.altered = { reply: match.reply.number, position: match.echo.position, alterations };
    }
    return sent;
  }

  private settle(reading: Reading, at: number): void {
    this.isSettled = true;
    this.attempt.state = reading.outcome === "answered" ? "answered" : "failed";
    const usage = reading.outcome === "answered" ? reading.reply.usage : reading.usage;
    const settled: Settled = {
      number: this.attempt.number,
      outcome: reading.outcome,
      status: reading.outcome === "blocked" ? 400 : this.reader.status,
      milliseconds: at - this.startedAt,
      spending: usage ? spendingOf(usage, this.pricing, this.options.models) : undefined,
      ...(reading.outcome === "answered" ? this.takeReply(reading) : this.takeFailure(reading)),
    };
    this.emit({ type: "settled", conversation: this.thread.conversation, settled });
  }

  private takeReply({ reply, streamed }: Reading & { outcome: "answered" }): Partial<Settled> {
    const { thread, viaStreamHelper } = this;
    const { number, body, history } = this.attempt;
    const { complete, ...whole } = reply;
    // The next request is masked too, so the two still compare as equal.
    const event = this.mask.event({ type: "reply", ...whole } as const);
    const { message, usage, problems, finishReason } = event;
    this.step(event);
    if (!message.tool_calls)
      this.step({ type: "ended", ending: { kind: "completed", reason: t("The model gave its answer.") } });

    const previous = thread.answered;
    const { match } = this.placement;
    const isSecondAnswer = previous !== undefined && match?.kind === "resent" && match.of.state === "answered";
    const lackedIds = problems.some(({ kind }) => kind === "missing-id" || kind === "duplicate-id");
    const received = {
      number,
      message,
      streamed,
      lackedIds,
      viaStreamHelper,
      prefilled: history < body.messages.length,
    };
    const replies = [received, ...(isSecondAnswer ? previous.replies : [])].slice(0, MOST_ANSWERS);
    const answered = { number, at: this.startedAt, body, history, usage, replies };
    return {
      finishReason: finishReason ?? undefined,
      calls: message.tool_calls?.map((call) => call.function.name),
      cacheBreak:
        previous && cacheBreakOf(previous, answered, (each) => spendingOf(each, this.pricing, this.options.models)),
      recurrences: thread.noteReply(answered, message, isSecondAnswer),
    };
  }

  private takeFailure({ failure, usage, errorText }: Failed): Partial<Settled> {
    this.step({ type: "attempt-failed", failure, usage });
    this.step({ type: "ended", ending: { kind: "failed", failure, reason: failure.cause } });
    const request = () => parseExact(textOf(this.attempt.body)) as ChatRequest;
    return {
      failure,
      explanation: errorText === undefined ? undefined : this.linting(() => explanationOf(failure, errorText, request)),
    };
  }

  /** A fault in a rule costs the findings, and not the record. */
  private linting<T>(check: () => T): T | undefined {
    try {
      return check();
    } catch (error) {
      const reason = t("Request #{0} could not be checked: {1}", this.attempt.number, messageOf(error));
      this.emit({ type: "aside", aside: { kind: "fault", reason } });
      return undefined;
    }
  }

  private step(event: EventBody): void {
    this.conversations.emit({ type: "step", conversation: this.thread.conversation, event: this.mask.event(event) });
  }

  private emit(event: WatchEventBody): void {
    this.conversations.emit(this.mask.event(event));
  }
}
