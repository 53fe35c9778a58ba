import { t } from "@vscode/l10n";
import { DEFAULT_GUARD, type Repeat } from "../../api/guard";
import { LoopGuard, describeRepeat } from "../../guard/loop-guard";
import { canonical } from "../../guard/signature";
import { type Turn, callPath, functionField } from "../chain/model";
import { exchangesOf, stretchesOf } from "../chain/rounds";
import type { Location, Report, Reporter, Rule } from "../rule";

const FIRST_REMINDER = Math.min(...DEFAULT_GUARD.remindAt);

export const repeatedToolCall: Rule = {
  id: "repeated-tool-call",
  summary: () => t("A history in which the same calls keep giving the same results."),
  scope: "any",
  check({ chain }, report) {
    if (chain.calls.length < FIRST_REMINDER) return;
    for (const stretch of stretchesOf(chain, FIRST_REMINDER)) if (repeatsArguments(stretch)) findLoops(stretch, report);
  },
};

/** Comparing results is the costly part, and without the same arguments there is no need to. */
function repeatsArguments(stretch: Turn[]): boolean {
  const counts = new Map<string, number>();
  for (const { calls } of stretch) {
    for (const call of calls) {
      const args = functionField(call, "arguments");
      if (typeof args !== "string") continue;
      const key = canonical(args);
      const count = (counts.get(key) ?? 0) + 1;
      if (count >= FIRST_REMINDER) return true;
      counts.set(key, count);
    }
  }
  return false;
}

function findLoops(stretch: Turn[], report: Reporter): void {
  const guard = new LoopGuard();
  let loop: { first: Turn; remindedAt: Turn; repeat: Repeat } | undefined;
  for (const [index, turn] of stretch.entries()) {
    const exchanges = exchangesOf(turn);
    const verdict = exchanges && guard.observe(exchanges);
    if (!verdict) guard.reset();
    if (verdict && verdict.count >= FIRST_REMINDER) {
      loop ??= {
        first: stretch[index + 1 - verdict.count * verdict.period] ?? turn,
        remindedAt: turn,
        repeat: verdict,
      };
      loop.repeat = verdict;
    } else if (loop) {
      report(describe(loop));
      loop = undefined;
    }
  }
  if (loop) report(describe(loop));
}

function describe({ first, remindedAt, repeat }: { first: Turn; remindedAt: Turn; repeat: Repeat }): Report {
  const nameAt = ({ calls: [call] }: Turn): Location =>
    call ? { path: callPath(call, "function", "name"), item: callPath(call) } : { path: [] };
  return {
    severity: "warning",
    at: nameAt(remindedAt),
    message: t("{0} Remind the model, or stop the loop.", describeRepeat(repeat)),
    related: [{ at: nameAt(first), message: t("The repeat starts here.") }],
  };
}
