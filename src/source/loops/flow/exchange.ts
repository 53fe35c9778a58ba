/** The model's side of a rehearsal: it takes requests, and answers where the code reaches for `choices`. */
import type { Span } from "../../origin";
import { HALT, type Run } from "./run";
import {
  WHOLE_REASONING,
  WHOLE_TEXT,
  chunkOf,
  scriptCalls,
  scriptChoices,
  scriptChunks,
  scriptMessage,
} from "./script";
import type { Place, Round, Send } from "./trace";
import {
  type Dict,
  From,
  type List,
  type Unknown,
  type Value,
  constant,
  isNothing,
  isResult,
  listIn,
  slotOf,
  textOf,
} from "./values";

/** One request before a loop and one inside it may be handled by different code. */
const MOST_ROUNDS = 2;
/** Requests in a row that bring no calls: the one with the results, and the user's next turn. */
const MOST_PLAIN_REPLIES = 2;
const MOST_REQUESTS = 8;
const MOST_REPEATS = 2;

/** The key of the test whether text comes with the calls. No code reads like it. */
export const HAS_TEXT = "has text?";

/** A loop that goes on for as long as there is something to read. */
export interface Pump {
  /** How many requests had been made when it began. */
  since: number;
  place: Place;
  /** The chunk of its present lap. */
  chunk?: Value;
}

interface Answer {
  send: Send | undefined;
  /** Absent for a reply without calls. */
  round?: Round;
  message?: Dict;
  choices?: Value;
  /** Those that are still to come. */
  chunks?: (() => Value)[];
}

export class Exchange {
  /** Grows with every request and chunk. A loop that leaves it as it was has nothing more to show. */
  progress = 0;
  readonly pumps: Pump[] = [];
  private waiting: Send | undefined;
  private answer: Answer | undefined;
  /** The latest round, until its conversation is sent again. A tool may make requests of its own meanwhile. */
  private unanswered: Round | undefined;
  private plainReplies = 0;
  private handedEarly = 0;

  constructor(private readonly run: Run) {}

  /** The round whose last chunk is yet to come. */
  get streaming(): Round | undefined {
    return this.answer?.chunks?.length ? this.answer.round : undefined;
  }

  /** From the first request, or a reply with calls, until its results are sent. */
  get isInRound(): boolean {
    return this.unanswered !== undefined || (this.waiting !== undefined && this.run.trace.rounds.length === 0);
  }

  get hasStreamEnded(): boolean {
    return !this.waiting && this.answer?.chunks?.length === 0;
  }

  send(call: Span, route: Send["route"], request: Dict | undefined, path: string): Unknown {
    const { trace, place } = this.run;
    const messages = listIn(slotOf(request, "messages"));
    const entries = messages?.entries.slice() ?? [];
    const [time, after, cuts] = [trace.checks.length, trace.rounds.at(-1), messages?.cuts ?? []];
    const byStreamHelper = !this.run.stage.isPython && path.endsWith("completions.stream");
    const send = { call, path, place, time, route, request, messages, entries, cuts, after, byStreamHelper };
    trace.sends.push(send);
    const goesOn =
      route === "direct" && after && entries.some(({ value }) => isResult(value) || slotOf(value, "tool_calls"));
    const repeats = trace.sends.filter((earlier) => isSameRequest(earlier, send)).length;
    if (
      trace.sends.length > MOST_REQUESTS ||
      repeats > MOST_REPEATS ||
      (goesOn && ++this.plainReplies >= MOST_PLAIN_REPLIES)
    )
      throw HALT;
    if (goesOn) this.unanswered = undefined;
    if (messages) markSent(messages);
    this.waiting = send;
    this.handedEarly = 0;
    this.progress++;
    return Object.assign(this.run.unknown(call, From.Model | From.Response | From.Reply), { truthy: true });
  }

  /** Notes what code out of sight is given, also before the code in sight has looked at the reply. */
  hand(from: number): void {
    this.handedEarly |= from;
    if (this.unanswered) this.unanswered.handed |= from;
  }

  /** The `choices` of a value that the code takes for a response or a chunk. Undefined if it is some other one. */
  choicesOf(response: Unknown, read: Span): Value | undefined {
    const pump = this.pumps.at(-1);
    const isChunk = pump?.since === this.run.now && this.mayStream(this.waiting ?? this.answer?.send);
    const isFirst = this.waiting !== undefined || !this.answer;
    if (!isFirst && !(response.from & From.Response) && !(isChunk && this.answer?.chunks)) return undefined;
    const answer = this.answerFor(read);
    if (!isChunk) return (answer.choices ??= scriptChoices(answer.round?.calls ?? [], this.messageOf(answer)));

    const { round } = answer;
    const born = this.run.now;
    if (round) round.streamed = true;
    answer.chunks ??= scriptChunks(round?.calls ?? [], !round || this.run.path.decide(HAS_TEXT, true, true), born);
    if (pump.chunk) return pump.chunk;
    const next = answer.chunks.shift();
    if (next) this.progress++;
    return (pump.chunk = next?.() ?? chunkOf({}, born));
  }

  /** For the SDK's `finalMessage()`. */
  finalMessage(read: Span): Dict {
    return this.messageOf(this.answerFor(read));
  }

  private mayStream(send: Send | undefined): boolean {
    const { trace, stage } = this.run;
    const asked = slotOf(send?.request, "stream");
    if (asked?.kind === "constant") return Boolean(asked.value);
    if (send?.request && !send.request.open && !asked) return /stream/i.test(send.path);
    return (
      (this.waiting !== undefined || !this.answer?.choices) &&
      stage.outline.reach(trace.entry, stage.outline.mentionsOf("delta"))
    );
  }

  private messageOf(answer: Answer): Dict {
    const { round, send } = answer;
    // Text may or may not come with calls.
    const content = round ? this.run.unknown(HAS_TEXT, From.Model) : constant(WHOLE_TEXT, From.Model);
    // The helper keeps only the last fragment of the reasoning, and Kimi's last fragment is empty.
    const reasoning = send?.byStreamHelper ? "" : WHOLE_REASONING;
    answer.message ??= scriptMessage(round?.calls ?? [], content, reasoning, this.run.now);
    if (round) round.message = answer.message;
    else answer.message.slots.set("parsed", this.run.unknown("parsed", From.Model));
    return answer.message;
  }

  private answerFor(read: Span): Answer {
    const { waiting: send } = this;
    if (this.answer && !send) return this.answer;
    this.waiting = undefined;
    if (send?.route === "possible") send.route = send.request?.slots.has("model") ? "direct" : "wrapped";
    const { rounds } = this.run.trace;
    const count = this.callsFor(send);
    if (count === 0) return (this.answer = { send });
    const calls = scriptCalls(rounds.length + 1, count);
    const round = {
      since: this.run.now,
      send,
      read,
      calls,
      streamed: false,
      readsIndex: false,
      handed: this.handedEarly,
      detours: [],
      mergeFaults: [],
    };
    rounds.push(round);
    this.unanswered = round;
    this.plainReplies = 0;
    return (this.answer = { send, round });
  }

  /** Each request in the code gets calls the first time that it is made, and a final answer after that. */
  private callsFor(send: Send | undefined): number {
    const { rounds } = this.run.trace;
    if (!send) return 2;
    const isRepeat = rounds.some((earlier) => earlier.send && isSameRequest(earlier.send, send));
    if (isRepeat || rounds.length >= MOST_ROUNDS) return 0;
    const { request } = send;
    const choice = slotOf(request, "tool_choice");
    const hasNoTools = request && !request.open && isNothing(request.slots.get("tools"));
    if (hasNoTools || textOf(choice) === "none") return 0;
    return choice?.kind === "dict" ? 1 : 2;
  }
}

/** One call in a helper is a different request for each place that calls the helper. */
function isSameRequest(a: Send, b: Send): boolean {
  return a.call === b.call && a.place.frame.call === b.place.frame.call;
}

function markSent(list: List): void {
  if (list.sent) return;
  list.sent = true;
  list.sources?.forEach(markSent);
}
