/** The tool loop. All that it knows is in its timeline, so it can go on from any point that a journal holds. */
import { randomUUID } from "node:crypto";
import { t } from "@vscode/l10n";
import { stringifyExact } from "../api/json";
import { costForBudget, totalTokens } from "../api/usage";
import type { ChatRequest } from "../api/wire";
import { LoopGuard, describeRepeat } from "../guard/loop-guard";
import { readChain } from "../lint/chain/read";
import { roundsOf } from "../lint/chain/rounds";
import { lint } from "../lint/lint";
import { type Subject, WHOLE_REQUEST } from "../lint/rule";
import { resolveTarget } from "../lint/target";

import type { Ending, Endpoint, EventBody, HeldFinding, Question, SessionEvent } from "../timeline/events";
import { reduce } from "../timeline/reducer";
import { EMPTY_TIMELINE, type Round, type Timeline, lastRound } from "../timeline/state";
import { answerCall } from "./answer";
import { exchange } from "./exchange";
import { exchangesOf, nextRequest } from "./history";
import { readLens } from "./lens";
import type { Connection } from "./transport";

export interface SessionOptions {
  connection: Connection;
  /** Called before the session acts on the event, so a journal has a write before it starts. */
  onEvent: (event: SessionEvent, timeline: Timeline) => void;
  allowCommands?: boolean;
}

const NOT_RUN = "Error: the tool did not run, because the user interrupted.";

export class Session {
  private running: AbortController | undefined;

  /** Given a timeline, such as a journal's, it can go on from there. */
  constructor(
    readonly options: SessionOptions,
    public timeline: Timeline = EMPTY_TIMELINE,
  ) {}

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  /** Each of the methods that set the session going resolves with the reason why it came to rest. */
  start(request: ChatRequest, from: Pick<Timeline, "title" | "folder" | "rules">): Promise<Ending> {
    const { guard } = readLens(request.lens);
    this.emit({
      type: "started",
      id: randomUUID(),
      ...from,
      endpoint: this.endpoint,
      request: stringifyExact(request),
      guard,
    });
    return this.drive(false);
  }

  /** After a stop by the guard, its count or its budgets start afresh. */
  goOn({ exempt, sendAnyway = false }: { exempt?: string[]; sendAnyway?: boolean } = {}): Promise<Ending> {
    this.emit({ type: "resumed", endpoint: this.endpoint, exempt });
    return this.drive(sendAnyway);
  }

  answer(call: number, content: string): Promise<Ending> {
    if (this.unanswered().some(([position]) => position === call))
      this.emit({ type: "result", call, content, source: "hand" });
    return this.goOn();
  }

  say(content: string): Promise<Ending> {
    // Every call needs a result before any other message.
    for (const [call] of this.unanswered()) this.emit({ type: "result", call, content: NOT_RUN, source: "refused" });
    this.emit({ type: "user", content });
    return this.drive(false);
  }

  stop(): void {
    this.running?.abort();
  }

  private get endpoint(): Endpoint {
    const { baseUrl, simulated } = this.options.connection;
    return { baseUrl, simulated };
  }

  private readonly emit = (body: EventBody): void => {
    const event = { ...body, at: Date.now() };
    this.timeline = reduce(this.timeline, event);
    this.options.onEvent(event, this.timeline);
  };

  private async drive(sendAnyway: boolean): Promise<Ending> {
    const { signal } = (this.running = new AbortController());
    let ending: Ending;
    try {
      ending = await this.loop(signal, sendAnyway);
    } catch (error) {
      if (!signal.aborted) throw error;
      ending = { kind: "aborted", reason: t("You stopped the session.") };
    } finally {
      this.running = undefined;
    }
    this.emit({ type: "ended", ending });
    return ending;
  }

  private async loop(signal: AbortSignal, sendAnyway: boolean): Promise<Ending> {
    const guard = restoreGuard(this.timeline);
    for (let waived = sendAnyway; ; waived = false) {
      const round = lastRound(this.timeline);
      if (round?.status === "replied" && round.calls.length === 0)
        return { kind: "completed", reason: t("The model gave its answer.") };
      if (round?.status === "replied" && !round.verdict) {
        const pause = await this.answerCalls(signal);
        if (pause) return pause;
        this.emit({ type: "verdict", verdict: guard.observe(exchangesOf(lastRound(this.timeline) ?? round)) });
      }
      signal.throwIfAborted();

      const request = nextRequest(this.timeline);
      const hold = this.stopByGuard(guard) ?? (waived ? undefined : this.holdByLinter(request));
      if (hold) return hold;
      const failure = await exchange(request, { connection: this.options.connection, signal, emit: this.emit });
      if (failure)
        return {
          kind: "failed",
          failure,
          reason: [failure.cause, failure.detail && `(${failure.detail})`, failure.nextStep].filter(Boolean).join(" "),
        };
    }
  }

  private unanswered() {
    const round = lastRound(this.timeline);
    return round?.status === "replied" ? [...round.calls.entries()].filter(([, call]) => !call.result) : [];
  }

  private async answerCalls(signal: AbortSignal): Promise<Ending | undefined> {
    const { connection, allowCommands = false } = this.options;
    const lens = readLens(this.timeline.request.lens);
    const questions: Question[] = [];
    for (const [position, call] of this.unanswered()) {
      signal.throwIfAborted();
      const answer = await answerCall(call, position, {
        timeline: this.timeline,
        lens,
        allowCommands,
        connection,
        signal,
        emit: this.emit,
      });
      if ("budget" in answer) return { kind: "budget", ...answer };
      if ("why" in answer) questions.push({ call: position, ...answer });
      else this.emit({ type: "result", call: position, ...answer });
    }
    return questions.length > 0
      ? { kind: "questions", questions, reason: [...new Set(questions.map(({ why }) => why))].join(" ") }
      : undefined;
  }

  private stopByGuard(guard: LoopGuard): Ending | undefined {
    const { verdict, budgeted } = this.timeline;
    if (verdict?.action === "stop") return { kind: "repeat", repeat: verdict, reason: describeRepeat(verdict) };
    const { rounds, spending, milliseconds } = budgeted;
    const stop = guard.checkBudgets({
      rounds,
      seconds: milliseconds / 1000,
      costUsd: costForBudget(spending),
      tokens: totalTokens(spending),
    });
    return stop && { kind: "budget", ...stop };
  }

  private holdByLinter(request: ChatRequest): Ending | undefined {
    const errors = lint(asSubject(request)).filter(
      ({ rule, severity }) => (this.timeline.rules?.[rule] ?? severity) === "error",
    );
    const findings = errors.map(({ rule, message }): HeldFinding => ({ rule, message }));
    const [first] = findings;
    return (
      first && {
        kind: "held",
        findings,
        reason: t("The request was not sent, because of {0}: {1}", first.rule, first.message),
      }
    );
  }
}

/** Whatever a session sends is meant for Kimi. */
function asSubject(request: ChatRequest): Subject {
  return { request, extent: WHOLE_REQUEST, target: resolveTarget(request, { forced: true }) };
}

function restoreGuard({ guard: options, request, entries, repeatsFrom }: Timeline): LoopGuard {
  const guard = new LoopGuard(options);
  for (const { exchanges } of repeatsFrom === 0 ? roundsOf(readChain(asSubject(request))) : []) {
    if (exchanges) guard.observe(exchanges);
    else guard.reset();
  }
  const judged = entries
    .slice(repeatsFrom)
    .filter((entry): entry is Round => entry.kind === "round" && entry.verdict !== undefined);
  for (const round of judged) guard.observe(exchangesOf(round));
  return guard;
}
