/** What the loop guard is configured with and what it concludes. The guard itself is in `guard/`. */
import type { ToolExchange } from "./wire";

export interface GuardOptions {
  /** Counts of a repeat at which the model is reminded. */
  remindAt: readonly number[];
  /** The count at which no further request is sent. */
  stopAt: number;
  /** Replies since the user last spoke. The other budgets count from then too. */
  maxRounds: number;
  maxSeconds: number;
  maxCostUsd: number;
  /** Prompt and completion tokens together. */
  maxTokens?: number;
  /** Runs of tools that change something. */
  maxWrites?: number;
  /** Tools that may repeat without limit. */
  exempt?: readonly string[];
}

export const DEFAULT_GUARD: GuardOptions = {
  remindAt: [3, 5, 8],
  stopAt: 9,
  maxRounds: 50,
  maxSeconds: 1800,
  maxCostUsd: 5,
};

export type RepeatedCall = Pick<ToolExchange, "name" | "arguments">;

export interface Repeat {
  /** How many times the round, or the whole cycle, has run. 1 is no repeat. */
  count: number;
  /** Rounds per lap: 1 for the same round in a row. */
  period: number;
  /** The calls of one lap. */
  calls: RepeatedCall[];
}

export type Verdict = Repeat &
  ({ action: "continue" } | { action: "remind"; reminder: string } | { action: "stop"; reason: string });

export type Budget = "maxRounds" | "maxSeconds" | "maxCostUsd" | "maxTokens" | "maxWrites";

export interface BudgetStop {
  budget: Budget;
  reason: string;
}

/** A passage that one stream keeps saying over. */
export interface SelfRepeat {
  field: "reasoning" | "content";
  /** The passage, or the start of it. */
  passage: string;
  /** How many times in a row it had come when it was noticed. */
  count: number;
}
