/** How `run` reports the end of a session. */
import { t } from "@vscode/l10n";
import { INTERNATIONAL_BASE_URL } from "../api/endpoints";
import { stringifyExact } from "../api/json";
import { totalTokens } from "../api/usage";
import { historyOf } from "../session/history";
import { describeSpending } from "../timeline/describe";
import { type Ending, type Endpoint, OUTCOMES } from "../timeline/events";
import type { Timeline } from "../timeline/state";
import { inert, paint } from "./terminal";

interface Invocation {
  journal: string;
  allowCommands: boolean;
}

export function resultAsJson(ending: Ending, timeline: Timeline): string {
  const { total, rounds } = timeline;
  const usage = {
    prompt_tokens: total.promptTokens,
    completion_tokens: total.completionTokens,
    total_tokens: totalTokens(total),
    cached_tokens: total.cachedTokens,
    cost_usd: total.costUsd ?? null,
  };
  return stringifyExact({
    outcome: OUTCOMES[ending.kind],
    reason: ending.reason,
    rounds,
    messages: historyOf(timeline),
    usage,
  });
}

export function resultAsText(ending: Ending, { rounds, total, endpoint }: Timeline, invocation: Invocation): string {
  return [
    `${paint(ending.kind === "completed" ? "green" : "red", OUTCOMES[ending.kind])}: ${inert(ending.reason)}`,
    rounds > 0 && `${t("Rounds: {0}", rounds)} · ${describeSpending(total)}`,
    inert(wayOn(ending, endpoint, invocation)),
  ]
    .filter(Boolean)
    .join("\n");
}

/** `--resume` is only offered where it would lead somewhere. */
function wayOn(ending: Ending, { simulated, baseUrl }: Endpoint, { journal, allowCommands }: Invocation): string {
  const needs = ending.kind === "questions" ? ending.questions.map((question) => question.needs) : [];
  if (ending.kind === "completed") return "";
  if (ending.kind === "held")
    return t("See them all with kimi-lens check. To send it anyway, lower the rule in kimi-lens.config.json.");
  if (needs.includes("review"))
    return t("Check what the command did before you run the file again. The record is in {0}.", journal);
  if (needs.includes("result"))
    return t("Add the result to lens.tools and run the file again, or run it in the editor and answer by hand.");
  const needsEdit =
    ending.kind === "failed" &&
    !ending.failure.retryable &&
    ["request", "model", "reply"].includes(ending.failure.kind);
  if (needsEdit) return "";
  const words = [
    ...["kimi-lens", "run", "--resume", journal],
    ...(simulated ? ["--simulate"] : baseUrl === INTERNATIONAL_BASE_URL ? [] : ["--base-url", baseUrl]),
    ...(allowCommands || needs.includes("consent") ? ["--allow-commands"] : []),
  ];
  return t("To go on from here: {0}", words.map(shellWord).join(" "));
}

function shellWord(word: string): string {
  if (process.platform === "win32") return /^[\w./:\\-]+$/.test(word) ? word : `"${word}"`;
  return /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
