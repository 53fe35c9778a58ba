import { isJsonObject } from "./json";
import { MODELS, type ModelTable, type Prices, findModel } from "./models";
import type { ChatRequest, Usage } from "./wire";

export interface Spending {
  promptTokens: number;
  /** Part of `promptTokens`. */
  cachedTokens: number;
  completionTokens: number;
  /** At Moonshot's list price. Absent for a model whose price we do not know. */
  costUsd?: number;
}

export const NOTHING_SPENT: Spending = { promptTokens: 0, cachedTokens: 0, completionTokens: 0 };

export function spendingOf(
  usage: Usage,
  { model, prompt_cache_options: cache }: ChatRequest,
  table?: ModelTable,
): Spending {
  const promptTokens = count(usage.prompt_tokens);
  const completionTokens = count(usage.completion_tokens);
  // Kimi reports cached tokens in either place, in both or in neither.
  const cachedTokens = Math.max(count(usage.cached_tokens), count(usage.prompt_tokens_details?.cached_tokens));
  const tokens = { promptTokens, cachedTokens, completionTokens };
  const prices = findModel(model, table)?.usd;
  if (!prices) return tokens;
  // Tokens written to the cache are part of the uncached input, at a price of their own.
  const writePrice =
    (isJsonObject(cache) && cache.ttl === "1h" ? prices.cacheWrite1h : prices.cacheWrite5m) ?? prices.input;
  const surcharge = (count(usage.prompt_tokens_details?.cache_write_tokens) * (writePrice - prices.input)) / 1e6;
  return { ...tokens, costUsd: costAt(prices, tokens) + surcharge };
}

/** For a budget, a model whose price we do not know costs as much as the dearest that we do. */
export function costForBudget(spending: Spending): number {
  return spending.costUsd ?? Math.max(...MODELS.map(({ usd }) => (usd ? costAt(usd, spending) : 0)));
}

function costAt({ input, cached, output }: Prices, { promptTokens, cachedTokens, completionTokens }: Spending): number {
  return ((promptTokens - cachedTokens) * input + cachedTokens * cached + completionTokens * output) / 1e6;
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
