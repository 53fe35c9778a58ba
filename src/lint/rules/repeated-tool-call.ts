import { t } from "@vscode/l10n";
import type { Repeat } from "../../api/guard";
import { LoopGuard, describeRepeat } from "../../guard/loop-guard";
import { type Turn, callPath } from "../chain/model";
import { roundsOf } from "../chain/rounds";
import type { Location, Report, Rule } from "../rule";

export const repeatedToolCall: Rule = {
  id: "repeated-tool-call",
  summary: () => t("A history in which the same calls keep giving the same results."),
  scope: "any",
  check({ chain }, report) {
    if (chain.calls.length < 2) return;
    const guard = new LoopGuard();
    const firstReminder = Math.min(...guard.options.remindAt);
    if (chain.calls.length < firstReminder) return;

    let rounds: Turn[] = [];
    let loop: { first: Turn; remindedAt: Turn; repeat: Repeat } | undefined;
    for (const { turn, exchanges } of roundsOf(chain)) {
      const verdict = exchanges && guard.observe(exchanges);
      if (verdict) {
        rounds.push(turn);
      } else if (rounds.length > 0) {
        guard.reset();
        rounds = [];
      }
      if (verdict && verdict.count >= firstReminder) {
        loop ??= { first: rounds.at(-verdict.count * verdict.period) ?? turn, remindedAt: turn, repeat: verdict };
        loop.repeat = verdict;
      } else if (loop) {
        report(describe(loop));
        loop = undefined;
      }
    }
    if (loop) report(describe(loop));
  },
};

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
