import { t } from "@vscode/l10n";
import { DEFAULT_GUARD, type Repeat } from "../../api/guard";
import { LoopGuard, describeRepeat } from "../../guard/loop-guard";
import { canonical } from "../../guard/signature";
import { type Call, type Turn, callPath, functionField } from "../chain/model";
import { exchangesOf, stretchesOf } from "../chain/rounds";
import { type DataObject, isObject } from "../data";
import type { Location, Report, Reporter, Rule } from "../rule";
import { isUnchanging } from "../sift";

const FIRST_REMINDER = Math.min(...DEFAULT_GUARD.remindAt);
/** By call, its canonical arguments. Only for the calls of an unchanging list. */
const spellings = new WeakMap<DataObject, string | undefined>();

export const repeatedToolCall: Rule = {
  id: "repeated-tool-call",
  summary: () => t("A history in which the same calls keep giving the same results."),
  scope: "any",
  check({ chain }, report) {
    if (chain.calls.length < FIRST_REMINDER) return;
    const spell = isUnchanging(chain.messages) ? rememberedArguments : canonicalArguments;
    for (const stretch of stretchesOf(chain, FIRST_REMINDER)) {
      const repeated = callsWithCommonArguments(stretch, spell);
      if (repeated.size > 0) findLoops(stretch, repeated, report);
    }
  },
};

function canonicalArguments(call: Call): string | undefined {
  const args = functionField(call, "arguments");
  return typeof args === "string" ? canonical(args) : undefined;
}

function rememberedArguments(call: Call): string | undefined {
  if (!isObject(call.data)) return undefined;
  let spelling = spellings.get(call.data);
  if (spelling === undefined) spellings.set(call.data, (spelling = canonicalArguments(call)));
  return spelling;
}

/** Comparing results is the costly part, and without the same arguments there is no need to. */
function callsWithCommonArguments(stretch: Turn[], spell: typeof canonicalArguments): Set<Call> {
  const byArguments = new Map<string, Call[]>();
  for (const { calls } of stretch) {
    for (const call of calls) {
      const key = spell(call);
      if (key === undefined) continue;
      const alike = byArguments.get(key);
      if (alike) alike.push(call);
      else byArguments.set(key, [call]);
    }
  }
  const common = new Set<Call>();
  for (const calls of byArguments.values())
    if (calls.length >= FIRST_REMINDER) for (const call of calls) common.add(call);
  return common;
}

function findLoops(stretch: Turn[], repeated: Set<Call>, report: Reporter): void {
  const guard = new LoopGuard();
  let loop: { first: Turn; remindedAt: Turn; repeat: Repeat } | undefined;
  for (const [index, turn] of stretch.entries()) {
    const exchanges = turn.calls.every((call) => repeated.has(call)) ? exchangesOf(turn) : undefined;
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
