/** The tool loop. All that it knows is in its timeline, so it can go on from any point that a journal holds. */
import { randomUUID } from "node:crypto";
import { t } from "@vscode/l10n";
import { stringifyExact } from "../api/json";
import { findModel } from "../api/models";
import type { ChatRequest } from "../api/wire";
import { afterEdit } from "../timeline/edits";
import type { Edit, Ending, EventBody, Origin, Question, SessionEvent } from "../timeline/events";
import { reduce } from "../timeline/reducer";
import { type CallState, EMPTY_TIMELINE, type Round, type Timeline, lastRound } from "../timeline/state";
import { holdByLinter, restoreGuard, stopByGuard } from "./before-send";
import { type ExchangeContext, exchange } from "./exchange";
import { exchangesOf, nextRequest } from "./history";
import { type Lens, readLens } from "./lens";
import { checkOutput } from "./schema-checks";
import { sessionMask } from "./secrets";
import { type Decision, answerCall, passedOver } from "./tools/answer";
import { Toolbox, type ToolboxOptions } from "./tools/toolbox";

export type { Decision };

export interface SessionOptions extends ToolboxOptions, Pick<ExchangeContext, "sleep"> {
  /**
   * Called before the session acts on the event, so a journal has a write before it starts. If it throws, the session
   * does not act. The key is masked in the event, but not in the timeline, which holds what goes back to the server.
   */
  onEvent: (event: SessionEvent, timeline: Timeline) => void;
}

/** What the user allows once. No journal holds it, so it never outlasts a crash. */
interface Permission {
  sendAnyway?: boolean;
  decided?: { call: number; decision: Decision };
}

/** The user's next step is expected, and a server may hold state for it, such as an open page. */
const KEEPS_SERVERS: readonly Ending["kind"][] = ["completed", "questions"];

/**
 * Each method that sets the session going resolves with the reason why it came to rest.
 * While it runs, they change nothing, and resolve when it does.
 */
export class Session {
  private running: { stopper: AbortController; ending: Promise<Ending> } | undefined;
  private readonly toolbox: Toolbox;
  private mask = sessionMask();

  /** Given a timeline, such as a journal's, it can go on from there. */
  constructor(
    readonly options: SessionOptions,
    public timeline: Timeline = EMPTY_TIMELINE,
  ) {
    this.toolbox = new Toolbox(options);
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  start(request: ChatRequest, { title, folder, source, rules, models }: Origin): Promise<Ending> {
    const { guard } = readLens(request.lens);
    const own = models?.filter((row) => JSON.stringify(row) !== JSON.stringify(findModel(row.id)));
    // A list of journals reads only the start of this line, so the short fields come first.
    const head = { id: randomUUID(), title, model: request.model, endpoint: this.endpoint };
    const rest = { folder, source, guard, rules, models: own?.length ? own : undefined };
    const started: EventBody = { type: "started", ...head, ...rest, request: stringifyExact(request) };
    return this.drive(this.timeline.holdWrites ? [started, { type: "hold-writes", on: true }] : [started]);
  }

  /** After a stop by the guard, its count or its budget starts afresh. */
  goOn({ exempt, sendAnyway }: { exempt?: string[]; sendAnyway?: boolean } = {}): Promise<Ending> {
    return this.drive([{ type: "resumed", endpoint: this.endpoint, exempt }], { sendAnyway });
  }

  /** Gives a call its result by hand. For a write whose outcome is unknown, that becomes its recorded result. */
  answer(call: number, content: string): Promise<Ending> {
    const isOpen = this.unanswered().some(([position]) => position === call);
    return isOpen ? this.drive([this.resumed, { type: "result", call, content, source: "hand" }]) : this.asItIs();
  }

  /** Takes effect only on a call that the user is being asked about. */
  decide(call: number, decision: Decision): Promise<Ending> {
    const { ending } = this.timeline;
    const isAsked = ending?.kind === "questions" && ending.questions.some((question) => question.call === call);
    return isAsked ? this.drive([this.resumed], { decided: { call, decision } }) : this.asItIs();
  }

  say(content: string): Promise<Ending> {
    // Every call needs a result before any other message.
    const results = this.unanswered().map(([position, call]): EventBody => ({
      type: "result",
      call: position,
      ...passedOver(call),
    }));
    const hasMoved = this.endpoint.baseUrl !== this.timeline.endpoint.baseUrl;
    return this.drive([...results, { type: "user", content }, ...(hasMoved ? [this.resumed] : [])]);
  }

  /** Changes an entry, drops all that came after it, and runs again from there. Writes are remembered. */
  edit(entry: number, edit: Edit): Promise<Ending> {
    if (!afterEdit(this.timeline, entry, edit))
      return Promise.reject(new Error(t("That part of the session cannot be edited.")));
    return this.drive([{ type: "edited", entry, edit }, this.resumed]);
  }

  /** Runs again from the top with another request. Writes are remembered. */
  restart(request: ChatRequest): Promise<Ending> {
    const { guard } = readLens(request.lens);
    if (!this.running) void this.toolbox.close();
    return this.drive([{ type: "restarted", guard, request: stringifyExact(request) }, this.resumed]);
  }

  /** Makes every write ask first. It takes effect at once, also while the session runs. */
  holdWrites(on: boolean): void {
    // A journal begins with the start, so until then the switch is only noted.
    if (this.timeline.id === "") this.timeline = { ...this.timeline, holdWrites: on };
    else if (on !== this.timeline.holdWrites) this.emit({ type: "hold-writes", on });
  }

  stop(): void {
    if (this.running) this.running.stopper.abort();
    else void this.toolbox.close();
  }

  /** Stops, and resolves when no process of this session is left. It can still go on afterwards. */
  async close(): Promise<void> {
    this.stop();
    await this.running?.ending.catch(() => undefined);
    await this.toolbox.close();
  }

  private get endpoint() {
    const { baseUrl, simulated } = this.options.connection;
    return { baseUrl, simulated };
  }

  private get resumed(): EventBody {
    return { type: "resumed", endpoint: this.endpoint };
  }

  /** A late second click must not take the session past the stop that it has come to since the first. */
  private asItIs(): Promise<Ending> {
    const { ending } = this.timeline;
    return ending ? Promise.resolve(ending) : this.drive([this.resumed]);
  }

  private readonly emit = (body: EventBody): void => {
    const event = Object.assign({ type: body.type, at: Date.now() }, body);
    this.timeline = reduce(this.timeline, event);
    this.options.onEvent(this.mask.event(event), this.timeline);
  };

  private async drive(opening: EventBody[], permission: Permission = {}): Promise<Ending> {
    if (this.running) return this.running.ending;
    this.mask = sessionMask(this.options.connection.apiKey);
    opening.forEach(this.emit);
    const stopper = new AbortController();
    // The loop starts a moment later, so that a listener which stops it at its first event finds it running.
    const ending = Promise.resolve().then(() => this.untilRest(stopper.signal, permission));
    this.running = { stopper, ending };
    return ending;
  }

  private async untilRest(signal: AbortSignal, permission: Permission): Promise<Ending> {
    let ending: Ending | undefined;
    try {
      ending = await this.loop(signal, permission);
    } catch (error) {
      if (!signal.aborted) throw error;
      ending = { kind: "aborted", reason: t("You stopped the session.") };
    } finally {
      if (!ending || !KEEPS_SERVERS.includes(ending.kind)) await this.toolbox.close();
      this.running = undefined;
    }
    this.emit({ type: "ended", ending, rounds: this.timeline.rounds });
    return ending;
  }

  private async loop(signal: AbortSignal, first: Permission): Promise<Ending> {
    const lens = readLens(this.timeline.request.lens);
    const guard = restoreGuard(this.timeline);
    for (let permission = first; ; permission = {}) {
      const round = lastRound(this.timeline);
      if (round?.status === "replied" && round.calls.length === 0) return this.conclude(round);
      const unready = await this.startServers(lens, signal);
      if (unready) return unready;
      if (round?.status === "replied" && !round.verdict) {
        const pause = await this.answerCalls(lens, permission, signal);
        if (pause) return pause;
        this.emit({ type: "verdict", verdict: guard.observe(exchangesOf(lastRound(this.timeline) ?? round)) });
      }
      signal.throwIfAborted();
      const ending = await this.send(permission, signal);
      if (ending) return ending;
    }
  }

  private conclude({ prefix, content, output: checked }: Round): Ending {
    const output = checked ?? checkOutput(prefix + content, this.timeline.request);
    if (output && !checked) this.emit({ type: "output", ...output });
    return output?.problem === undefined
      ? { kind: "completed", reason: t("The model gave its answer.") }
      : { kind: "invalid-output", reason: output.problem };
  }

  private async startServers(lens: Lens, signal: AbortSignal): Promise<Ending | undefined> {
    const servers = await this.toolbox.startServers(lens, this.timeline, signal);
    if (!Array.isArray(servers)) return servers;
    if (JSON.stringify(servers) !== JSON.stringify(this.timeline.servers)) this.emit({ type: "servers", servers });
    return undefined;
  }

  private unanswered(): [number, CallState][] {
    const round = lastRound(this.timeline);
    return round?.status === "replied" ? [...round.calls.entries()].filter(([, call]) => !call.result) : [];
  }

  private async answerCalls(lens: Lens, { decided }: Permission, signal: AbortSignal): Promise<Ending | undefined> {
    const context = { timeline: () => this.timeline, lens, toolbox: this.toolbox, signal, emit: this.emit };
    const questions: Question[] = [];
    for (const [position, call] of this.unanswered()) {
      signal.throwIfAborted();
      const decision = decided?.call === position ? decided.decision : undefined;
      const answer = await answerCall(call, position, { ...context, decision, isBehind: questions.length > 0 });
      if (!answer) continue;
      if ("budget" in answer) return { kind: "budget", ...answer };
      if ("why" in answer) questions.push({ call: position, ...answer });
      else this.emit({ type: "result", call: position, ...answer });
    }
    if (questions.length === 0) return undefined;
    return { kind: "questions", questions, reason: [...new Set(questions.map(({ why }) => why))].join(" ") };
  }

  private async send({ sendAnyway }: Permission, signal: AbortSignal): Promise<Ending | undefined> {
    const { timeline, emit } = this;
    const request = nextRequest(timeline);
    const overBudget = () => stopByGuard(this.timeline, request, Date.now());
    const hold = overBudget() ?? (sendAnyway ? undefined : holdByLinter(timeline, request));
    if (hold) return hold;
    const deadline = timeline.lastEventAt + timeline.guard.maxSeconds * 1000 - timeline.budgeted.milliseconds;
    const { connection, sleep } = this.options;
    return exchange(request, { connection, sleep, signal, emit, deadline, overBudget });
  }
}
