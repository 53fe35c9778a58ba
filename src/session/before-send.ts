/** The guard and the linter, as they stand between a timeline and its next request. */
import { t } from "@vscode/l10n";
import type { ChatRequest } from "../api/wire";
import { LoopGuard, describeRepeat } from "../guard/loop-guard";
import { readChain } from "../lint/chain/read";
import { roundsOf } from "../lint/chain/rounds";
import { lint } from "../lint/lint";
import { type Subject, WHOLE_REQUEST } from "../lint/rule";
import { resolveTarget } from "../lint/target";
import type { Ending, HeldFinding } from "../timeline/events";
import { spentOf } from "../timeline/gauges";
import { type Timeline, isRound, modelTableOf } from "../timeline/state";
import { exchangesOf, forcesCall } from "./history";

/** A guard that has seen every round which counts toward a repeat. */
export function restoreGuard(timeline: Timeline): LoopGuard {
  const { request, entries, repeatsFrom } = timeline;
  const guard = new LoopGuard(timeline.guard);
  for (const { exchanges } of repeatsFrom === 0 ? roundsOf(readChain(asSubject(request, timeline))) : []) {
    if (exchanges) guard.observe(exchanges);
    else guard.reset();
  }
  for (const round of entries.slice(repeatsFrom).filter(isRound)) if (round.verdict) guard.observe(exchangesOf(round));
  return guard;
}

/** `now` counts the time since the last event too. */
export function stopByGuard(timeline: Timeline, request: ChatRequest, now = timeline.lastEventAt): Ending | undefined {
  const { verdict, budgeted, lastEventAt } = timeline;
  const withCause = (reason: string) =>
    forcesCall(request)
      ? `${reason} ${t("tool_choice forces a call in every round, so the model cannot answer. Set lens.forceOnce to force only the first.")}`
      : reason;
  if (verdict?.action === "stop")
    return { kind: "repeat", repeat: verdict, reason: withCause(describeRepeat(verdict)) };
  const spent = spentOf({ ...budgeted, milliseconds: budgeted.milliseconds + now - lastEventAt });
  const stop = new LoopGuard(timeline.guard).checkBudgets(spent);
  if (!stop) return undefined;
  const tools = [...new Set(verdict?.calls.map(({ name }) => name))].join(", ");
  const reason = tools === "" ? stop.reason : `${stop.reason} ${t("Last called: {0}.", tools)}`;
  return { kind: "budget", budget: stop.budget, reason: withCause(reason) };
}

export function holdByLinter(timeline: Timeline, request: ChatRequest): Ending | undefined {
  const findings = lint(asSubject(request, timeline))
    .filter(({ rule, severity }) => (timeline.rules?.[rule] ?? severity) === "error")
    .map(({ rule, message }): HeldFinding => ({ rule, message }));
  const [first] = findings;
  return (
    first && {
      kind: "held",
      findings,
      reason: t("The request was not sent, because of {0}: {1}", first.rule, first.message),
    }
  );
}

/** Whatever a session sends is meant for Kimi. */
function asSubject(request: ChatRequest, timeline: Timeline): Subject {
  const target = resolveTarget(request, { forced: true, modelTable: modelTableOf(timeline) });
  return { request, extent: WHOLE_REQUEST, target };
}
