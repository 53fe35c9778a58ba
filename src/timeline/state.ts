/** What the events of a session fold into: all that the panel draws, and all that the engine goes on from. */
import type { Failure } from "../api/errors";
import { DEFAULT_GUARD, type GuardOptions, type Verdict } from "../api/guard";
import { NOTHING_SPENT, type Spending } from "../api/usage";
import type { AssistantMessage, ChatRequest } from "../api/wire";
import type { RuleLevels } from "../lint/rule";
import type { Ending, Endpoint, ResultSource } from "./events";

export interface CallState {
  id: string;
  name: string;
  arguments: string;
  idempotencyKey?: string;
  result?: { content: string; source: ResultSource };
}

export interface Round {
  kind: "round";
  number: number;
  /** A `dropped` round gave no whole reply, and is no part of the history. */
  status: "waiting" | "streaming" | "replied" | "dropped";
  /** In partial mode: the text that the reply continues. */
  prefix: string;
  reasoning: string;
  content: string;
  calls: readonly CallState[];
  message?: AssistantMessage;
  spending?: Spending;
  requestId?: string;
  /** Oddities of a reply that was usable all the same. */
  notes: readonly string[];
  failedAttempts: number;
  verdict?: Verdict;
}

export interface UserTurn {
  kind: "user";
  content: string;
  /** The server refused it, and the user typed another in its place. */
  withdrawn?: boolean;
}

export type Entry = Round | UserTurn;

export interface Timeline {
  id: string;
  title: string;
  folder?: string;
  endpoint: Endpoint;
  /** As the session began, `lens` included. */
  request: ChatRequest;
  guard: GuardOptions;
  rules?: RuleLevels;
  entries: readonly Entry[];
  /** The number of whole replies. */
  rounds: number;
  total: Spending;
  /** What the budgets count: since the last user turn, or since the user went on past one. */
  budgeted: { rounds: number; spending: Spending; milliseconds: number; writes: number };
  /** The entry from which repeats are counted. At 0, the request's own history counts too. */
  repeatsFrom: number;
  verdict?: Verdict;
  retry?: { failure: Failure; at: number };
  /** Absent while the session runs. */
  ending?: Ending;
  lastEventAt: number;
}

export const FRESH_BUDGET: Timeline["budgeted"] = { rounds: 0, spending: NOTHING_SPENT, milliseconds: 0, writes: 0 };

export const EMPTY_TIMELINE: Timeline = {
  id: "",
  title: "",
  endpoint: { baseUrl: "", simulated: false },
  request: { model: "", messages: [] },
  guard: DEFAULT_GUARD,
  entries: [],
  rounds: 0,
  total: NOTHING_SPENT,
  budgeted: FRESH_BUDGET,
  repeatsFrom: 0,
  lastEventAt: 0,
};

export function lastRound({ entries }: Timeline): Round | undefined {
  const last = entries.at(-1);
  return last?.kind === "round" ? last : undefined;
}
