/** How `run` reports the end of a session. */
import { t } from "@vscode/l10n";
import { INTERNATIONAL_BASE_URL } from "../api/endpoints";
import { stringifyExact } from "../api/json";
import { totalTokens } from "../api/usage";
import { historyOf } from "../session/history";
import { describeSpending } from "../timeline/describe";
import { type Ending, type Endpoint, type Launch, OUTCOMES, launchesOf } from "../timeline/events";
import type { Timeline } from "../timeline/state";
import { inert, paint } from "./terminal";

interface Invocation {
  journal: string;
  allowCommands: boolean;
}

export function resultAsJson(ending: Ending, timeline: Timeline, { journal }: Invocation): string {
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
    reason: reasonInFull(ending, rounds, journal),
    rounds,
    messages: historyOf(timeline),
    usage,
  });
}

/** JSON has no other place for what the terminal prints below the reason. */
function reasonInFull(ending: Ending, rounds: number, journal: string): string {
  const isPaused = ["stopped", "needs-review"].includes(OUTCOMES[ending.kind]);
  return [
    ending.reason,
    ending.kind === "server-failed" && ending.detail,
    ruleBehind(ending),
    launchesOf(ending).length > 0 && t("Pass --allow-commands to approve."),
    isPaused && t("The checkpoint is round {0}, in {1}.", rounds, journal),
  ]
    .filter(Boolean)
    .join(" ");
}

function ruleBehind(ending: Ending): string | undefined {
  const rule = ending.kind === "failed" ? ending.failure.rule : undefined;
  return rule && t("The rule for this is {0}. See kimi-lens explain {0}.", rule);
}

export function resultAsText(ending: Ending, { rounds, total, endpoint }: Timeline, invocation: Invocation): string {
  return [
    `${paint(ending.kind === "completed" ? "green" : "red", OUTCOMES[ending.kind])}: ${inert(ending.reason)}`,
    ruleBehind(ending),
    rounds > 0 && `${t("Rounds: {0}", rounds)} · ${describeSpending(total)}`,
    inert(wayOn(ending, endpoint, invocation)),
  ]
    .filter(Boolean)
    .join("\n");
}

/** `--resume` is only offered where it would lead somewhere. */
function wayOn(ending: Ending, { simulated, baseUrl }: Endpoint, { journal, allowCommands }: Invocation): string {
  const launches = launchesOf(ending);
  const resume = [
    ...["kimi-lens", "run", "--resume", journal],
    ...(simulated ? ["--simulate"] : baseUrl === INTERNATIONAL_BASE_URL ? [] : ["--base-url", baseUrl]),
    ...(allowCommands || launches.length > 0 ? ["--allow-commands"] : []),
  ];
  const goOn = t("To go on from here: {0}", resume.map(shellWord).join(" "));
  const lines = (...all: (string | undefined | false)[]) => all.filter(Boolean).join("\n");
  if (launches.length > 0)
    return lines(t("With --allow-commands, this would run:"), ...launches.map(describeLaunch), goOn);

  switch (ending.kind) {
    case "completed":
    case "invalid-output":
      return "";
    case "held":
      return lines(
        t("See them all with kimi-lens check."),
        goOn,
        option("--send-anyway", t("Send this one request as it is.")),
      );
    case "repeat":
      return lines(goOn, option("--exempt TOOL", t("Let that tool repeat.")));
    case "server-failed":
      return ending.detail ?? "";
    case "questions": {
      const { needs, earlier } = ending.questions[0] ?? {};
      return lines(
        goOn,
        t("Add one of these, for the first call that waits:"),
        option(
          "--result TEXT",
          earlier && earlier.result === undefined
            ? t("Say what it did, once you have checked.")
            : t("Give its result by hand."),
        ),
        earlier?.result !== undefined && option("--reuse", t("Give it the result of round {0}.", earlier.round)),
        needs !== "result" && option("--run-again", earlier ? t("Make the write again.") : t("Make the write.")),
        option("--skip", t("Go on without running it.")),
      );
    }
    case "failed":
      return !ending.failure.retryable && ["request", "model", "reply"].includes(ending.failure.kind) ? "" : goOn;
    default:
      return goOn;
  }
}

function option(flag: string, meaning: string): string {
  return `  ${flag.padEnd(15)}${meaning}`;
}

function describeLaunch({ command, folder, env }: Launch): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`);
  return `  ${t("{0} in {1}", [...variables, ...command.map(shellWord)].join(" "), folder)}`;
}

function shellWord(word: string): string {
  if (process.platform === "win32") return /^[\w./:\\-]+$/.test(word) ? word : `"${word}"`;
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
