import { findModel } from "./models";
import type { Usage } from "./wire";

export interface Spending {
  promptTokens: number;
  /** Part of `promptTokens`. */
  cachedTokens: number;
  completionTokens: number;
  /** At Moonshot's list price. Absent for a model whose price we do not know. */
  costUsd?: number;
}

export const NOTHING_SPENT: Spending = { promptTokens: 0, cachedTokens: 0, completionTokens: 0 };

export function spendingOf(usage: Usage, model: string): Spending {
  const promptTokens = count(usage.prompt_tokens);
  const completionTokens = count(usage.completion_tokens);
  // Kimi reports cached tokens in either place, in both or in neither.
  const cachedTokens = Math.max(count(usage.cached_tokens), count(usage.prompt_tokens_details?.cached_tokens));
  const tokens = { promptTokens, cachedTokens, completionTokens };
  const prices = findModel(model)?.usd;
  if (!prices) return tokens;
  // Writing to the default five-minute cache costs the same as uncached input.
  const perMillion =
    (promptTokens - cachedTokens) * prices.input + cachedTokens * prices.cached + completionTokens * prices.output;
  return { ...tokens, costUsd: perMillion / 1e6 };
}

export function addSpending(total: Spending, more: Spending): Spending {
  return {
    promptTokens: total.promptTokens + more.promptTokens,
    cachedTokens: total.cachedTokens + more.cachedTokens,
    completionTokens: total.completionTokens + more.completionTokens,
    ...((total.costUsd ?? more.costUsd) !== undefined && { costUsd: (total.costUsd ?? 0) + (more.costUsd ?? 0) }),
  };
}

export function totalTokens(spending: Spending): number {
  return spending.promptTokens + spending.completionTokens;
}

export function formatUsd(amount: number): string {
  return `$${amount.toFixed(amount < 1 ? 4 : 2)}`;
}

function count(reported: unknown): number {
  return typeof reported === "number" && reported > 0 ? reported : 0;
}
