/** The state of one path through the code. */
import type { Statement } from "../../code/syntax";
import { type Span, contains } from "../../origin";
import { Exchange } from "./exchange";
import type { Outline } from "./outline";
import type { Path } from "./paths";
import { Scope } from "./scope";
import type { Detour, Frame, Place, Trace, Vantage } from "./trace";
import type { List, Unknown } from "./values";
import type { Words } from "./words";

/** What all the paths of a file share. */
export interface Stage {
  text: string;
  isPython: boolean;
  /** It reads a stream as text, and not as the chunks that an SDK makes of it. */
  readsLines: boolean;
  outline: Outline;
  /** Words that make a branch worth taking both ways. */
  steering: Words;
  isSend(call: Span): boolean;
  isDamaged(code: Span): boolean;
  /** How many more statements may run, and items be visited. */
  steps: number;
}

/** Unwinds the rehearsal. These are made once, since a stack trace costs more than a short path. */
export class Signal extends Error {}
/** The path goes no further. What it has shown so far holds. */
export const HALT = new Signal();
/** Nothing that the path has shown can be trusted. */
export const GIVE_UP = new Signal();
/** The rehearsed code throws. */
export const THROWN = new Signal();

/** An active `try` with handlers. */
export interface Guard {
  statement: Extract<Statement, { kind: "try" }>;
}

export class Run {
  readonly trace: Trace;
  readonly exchange = new Exchange(this);
  scope = new Scope(undefined, true);
  place: Place;
  frame: Frame;
  readonly guards: Guard[] = [];
  /** The handler that takes what is being thrown, if that is known, and the call that was being worked on. */
  throwing: { handler?: Statement; callId?: string } = {};
  /** The call that the innermost walk over calls has reached, and where that walk began. */
  working: { callId: string; opening: Vantage; pumps: number } | undefined;
  /** The names under which lists of messages are held. A function that mentions one may change it. */
  readonly historyNames = new Set<string>();
  /** The conversations that have taken results. */
  readonly answered = new Set<List>();
  /** The latest call that repaired arguments. */
  repair: Span | undefined;

  constructor(
    readonly stage: Stage,
    readonly path: Path,
    owner: Span,
  ) {
    this.trace = {
      entry: owner,
      sends: [],
      rounds: [],
      kept: [],
      checks: [],
      repairs: [],
      inspectsMessages: false,
      isTextless: false,
      partial: false,
    };
    this.frame = { owner };
    const statement: Statement = { start: owner.start, end: owner.start, kind: "block", body: [] };
    this.place = { statement, scope: this.scope, parent: undefined, frame: this.frame };
  }

  /** Time in a rehearsal is counted in requests. */
  get now(): number {
    return this.trace.sends.length;
  }

  /** Code that reads the same stands for the same unknown. */
  unknown(key: Span | string, from = 0): Unknown {
    const text = typeof key === "string" ? key : this.source(key);
    return { kind: "unknown", from, key: text, born: this.now };
  }

  gap(from = 0): Unknown {
    return { kind: "unknown", from, key: "...", born: this.now, gap: true };
  }

  source(span: Span): string {
    return this.stage.text.slice(span.start, span.end);
  }

  vantage(): Vantage {
    return { place: this.place, names: this.place.scope.names(), callId: this.working?.callId };
  }

  detour(kind: Detour["kind"], span: Span, callId = this.working?.callId): void {
    if (callId !== undefined) this.trace.rounds.at(-1)?.detours.push({ kind, span, callId });
  }

  /** Whether a part of the code lies within the loop that reads the stream, or in a function that this calls. */
  isInsidePump(code: Span): boolean {
    const loop = this.exchange.pumps.at(-1)?.place;
    for (let place: Place | undefined = this.place; place && place !== loop; place = place.parent)
      if (contains(place.statement, code)) return true;
    return false;
  }

  /** Runs code in another scope or call, and comes back however that code ends. */
  inside<Result>(scope: Scope, frame: Frame, act: () => Result): Result {
    const { scope: outerScope, frame: outerFrame, place } = this;
    this.scope = scope;
    this.frame = frame;
    try {
      return act();
    } finally {
      this.scope = outerScope;
      this.frame = outerFrame;
      this.place = place;
    }
  }
}
