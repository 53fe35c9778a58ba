/** How much of each budget, and of the context window, a session has used. */
import { t } from "@vscode/l10n";
import type { Budget } from "../api/guard";
import { findModel } from "../api/models";
import { costForBudget, formatUsd, totalTokens } from "../api/usage";
import type { Spent } from "../guard/loop-guard";
import { type Timeline, isRound, modelTableOf } from "./state";

export interface Gauge {
  id: Budget | "context";
  label: string;
  used: number;
  limit: number;
  /** Such as "3 of 50". */
  text: string;
}

/** A budget that is not set has no gauge. Given `now`, the time of a running session is counted up to then. */
export function gaugesOf(timeline: Timeline, now = timeline.lastEventAt): Gauge[] {
  const { guard, budgeted, ending, lastEventAt, entries } = timeline;
  const spent = spentOf(budgeted);
  const seconds = spent.seconds + (ending ? 0 : Math.max(0, now - lastEventAt) / 1000);
  const context = entries.filter(isRound).findLast((round) => round.contextTokens)?.contextTokens ?? 0;
  const gauge = (id: Gauge["id"], label: string, used: number, limit: number | undefined, show = whole): Gauge[] =>
    limit === undefined ? [] : [{ id, label, used, limit, text: t("{0} of {1}", show(used), show(limit)) }];
  return [
    ...gauge("maxRounds", t("Rounds"), budgeted.rounds, guard.maxRounds),
    ...gauge("maxSeconds", t("Time"), seconds, guard.maxSeconds, clock),
    ...gauge("maxCostUsd", t("Cost"), spent.costUsd, guard.maxCostUsd, formatUsd),
    ...gauge("maxTokens", t("Tokens"), spent.tokens, guard.maxTokens),
    ...gauge("maxWrites", t("Writes"), budgeted.writes, guard.maxWrites),
    ...gauge(
      "context",
      t("Context"),
      context,
      findModel(timeline.request.model, modelTableOf(timeline))?.contextTokens,
    ),
  ];
}

/** What `LoopGuard.checkBudgets` takes. */
export function spentOf({ rounds, spending, milliseconds }: Timeline["budgeted"]): Required<Spent> {
  return { rounds, seconds: milliseconds / 1000, costUsd: costForBudget(spending), tokens: totalTokens(spending) };
}

function whole(count: number): string {
  return count.toLocaleString("en-US");
}

function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}
