/** What the events of a session fold into: all that the panel draws, and all that the engine goes on from. */
import type { Failure } from "../api/errors";
import { DEFAULT_GUARD, type GuardOptions, type SelfRepeat, type Verdict } from "../api/guard";
import { MODELS, type ModelTable } from "../api/models";
import { NOTHING_SPENT, type Spending } from "../api/usage";
import type { AssistantMessage, ChatRequest } from "../api/wire";
import type { StreamProblem } from "../stream/accumulator";
import type { Ending, Endpoint, McpServer, Origin, ResultSource } from "./events";
import type { FragmentLog } from "./fragments";

export interface CallState {
  id: string;
  name: string;
  arguments: string;
  /** Where the call stood while it streamed, which its fragments refer to. */
  slot?: number;
  /** Its index on the wire. */
  index?: number;
  /** The user changed its arguments, so its fragments no longer add up to them. */
  edited?: boolean;
  /** Names one run of a command or an MCP tool. */
  executionId?: string;
  /** Only a write has one. */
  idempotencyKey?: string;
  /** When its tool started, for as long as it runs. */
  runningSince?: number;
  /** How long its tool ran. */
  milliseconds?: number;
  result?: { content: string; source: ResultSource };
  /** The same call was made in a recent round and gave another result, which is progress. */
  previous?: { round: number; content: string };
}

export interface FailedAttempt {
  failure: Failure;
  requestId?: string;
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
  /** Of the latest attempt. Read it with `fragmentsOf`. */
  fragments?: FragmentLog;
  message?: AssistantMessage;
  finishReason?: string | null;
  spending?: Spending;
  /** The size of the conversation once this reply is in it. */
  contextTokens?: number;
  requestId?: string;
  /** Oddities of a reply that was usable all the same. */
  problems: readonly StreamProblem[];
  /** The attempts that gave no usable reply, oldest first. */
  attempts: readonly FailedAttempt[];
  selfRepeat?: SelfRepeat;
  /** Present if the answer was checked against a `json_schema`. Without a `problem`, it fits. */
  output?: { problem?: string };
  /** The user changed the reply. */
  edited?: boolean;
  verdict?: Verdict;
}

export interface UserTurn {
  kind: "user";
  content: string;
  /** The server refused it, and the user typed another in its place. */
  withdrawn?: boolean;
}

export type Entry = Round | UserTurn;

/** A write that was started. It stays on record when the round that made it is dropped. */
export interface Write {
  idempotencyKey: string;
  executionId?: string;
  name: string;
  round: number;
  callId: string;
  /** Absent while what it did is not known. */
  result?: string;
}

export interface Timeline extends Origin {
  id: string;
  endpoint: Endpoint;
  /** As the session began, `lens` included. */
  request: ChatRequest;
  guard: GuardOptions;
  servers: readonly McpServer[];
  entries: readonly Entry[];
  /** The number of whole replies among the entries. */
  rounds: number;
  /** Of every request, also those of rounds that an edit has dropped. */
  total: Spending;
  /** What the budgets count: since the last user turn or edit, or since the user went on past one. */
  budgeted: { rounds: number; spending: Spending; milliseconds: number; writes: number };
  /** Oldest first. */
  writes: readonly Write[];
  holdWrites: boolean;
  /** The entry from which repeats are counted. At 0, the request's own history counts too. */
  repeatsFrom: number;
  verdict?: Verdict;
  /** The request will be sent again `at` this time. */
  retry?: { failure: Failure; at: number };
  /** Absent while the session runs. */
  ending?: Ending;
  startedAt: number;
  lastEventAt: number;
}

export const FRESH_BUDGET: Timeline["budgeted"] = { rounds: 0, spending: NOTHING_SPENT, milliseconds: 0, writes: 0 };

export const EMPTY_TIMELINE: Timeline = {
  id: "",
  title: "",
  endpoint: { baseUrl: "", simulated: false },
  request: { model: "", messages: [] },
  guard: DEFAULT_GUARD,
  servers: [],
  entries: [],
  rounds: 0,
  total: NOTHING_SPENT,
  budgeted: FRESH_BUDGET,
  writes: [],
  holdWrites: false,
  repeatsFrom: 0,
  startedAt: 0,
  lastEventAt: 0,
};

export function lastRound({ entries }: Timeline): Round | undefined {
  const last = entries.at(-1);
  return last?.kind === "round" ? last : undefined;
}

/** The user's rows take the place of the built-in ones. */
export function modelTableOf({ models }: Timeline): ModelTable {
  if (!models?.length) return MODELS;
  const own = new Map(models.map((row) => [row.id, row]));
  return [own.get(MODELS[0].id) ?? MODELS[0], ...models, ...MODELS.slice(1).filter(({ id }) => !own.has(id))];
}

export function isRound(entry: Entry): entry is Round {
  return entry.kind === "round";
}
