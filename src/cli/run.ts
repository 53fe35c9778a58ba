import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import { INTERNATIONAL_BASE_URL, isMoonshotUrl, normalizeBaseUrl } from "../api/endpoints";
import { stringifyExact } from "../api/json";
import { totalTokens } from "../api/usage";
import { historyOf } from "../session/history";
import { Journal } from "../session/journal";
import { readLens } from "../session/lens";
import { Session } from "../session/session";
import { type Connection, faultInKey } from "../session/transport";
import { type Simulator, startSimulator } from "../simulator/server";
import { describeSpending } from "../timeline/describe";
import { type Ending, OUTCOMES, type SessionEvent } from "../timeline/events";
import { reduce } from "../timeline/reducer";
import { EMPTY_TIMELINE, type Timeline } from "../timeline/state";
import { Configs } from "../workspace/config";
import type { Grammars } from "../workspace/grammars";
import { loadRequest } from "./load-request";
import { EXIT, UsageError, inert, paint, parseCommand, reading } from "./terminal";
import { transcriptPrinter } from "./transcript";

const JOURNAL_FOLDER = ".kimi-lens";

export async function run(args: string[], grammars: Grammars): Promise<number> {
  const { values, positionals, json } = parseCommand(args, {
    "base-url": { type: "string" },
    simulate: { type: "boolean" },
    journal: { type: "string" },
    resume: { type: "string" },
    "allow-commands": { type: "boolean" },
  });
  const { resume, simulate } = values;
  const [input, extra] = resume === undefined ? positionals : [resume, ...positionals];
  if (input === undefined || extra !== undefined)
    throw new UsageError(t("run takes one request file, or --resume with one journal."));
  if (simulate && values["base-url"] !== undefined) throw new UsageError(t("Give either --base-url or --simulate."));

  const { config } = await reading(input, () => new Configs().forFile(path.resolve(input)));
  const request = resume === undefined ? await reading(input, () => loadRequest(input, grammars, config)) : undefined;
  const baseUrl = await reading("--base-url", () => normalizeBaseUrl(values["base-url"] ?? INTERNATIONAL_BASE_URL));
  const remote = simulate ? undefined : withKey(baseUrl);
  const { journal, events } = await openJournal(resume, values.journal);
  const past = events.reduce(reduce, EMPTY_TIMELINE);
  let simulator: Simulator | undefined;
  try {
    const connection =
      remote ?? (simulator = await startSimulator()).connection(readLens((request ?? past.request).lens).scenario);
    const print = json ? undefined : transcriptPrinter();
    const onEvent = (event: SessionEvent, timeline: Timeline) => {
      journal.append(event);
      print?.(event, timeline);
    };
    const session = new Session(
      { connection, onEvent, allowCommands: values["allow-commands"], rules: config.rules },
      past,
    );
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => session.stop());

    const ending = await (request
      ? session.start(request, { title: path.basename(input), folder: path.dirname(path.resolve(input)) })
      : session.goOn());
    process.stdout.write(
      `${json ? resultAsJson(ending, session.timeline) : resultAsText(ending, session.timeline, journal.path)}\n`,
    );
    return ending.kind === "completed" ? EXIT.fine : EXIT.problem;
  } finally {
    simulator?.close();
    journal.close();
  }
}

/** Another server may need no key. */
function withKey(baseUrl: string): Connection {
  const apiKey = process.env.MOONSHOT_API_KEY?.trim() || undefined;
  if (apiKey === undefined && isMoonshotUrl(baseUrl))
    throw new UsageError(t("Set MOONSHOT_API_KEY, or pass --simulate to run without Kimi."));
  const fault = apiKey === undefined ? undefined : faultInKey(apiKey);
  if (fault) throw new UsageError(`MOONSHOT_API_KEY: ${fault}`);
  return { baseUrl, apiKey, simulated: false };
}

/** Resuming into another file goes on in a copy. */
async function openJournal(
  resume: string | undefined,
  target: string | undefined,
): Promise<{ journal: Journal; events: SessionEvent[] }> {
  const reopened = resume === undefined ? undefined : await reading(resume, () => Journal.reopen(resume));
  if (reopened && (target === undefined || path.resolve(target) === path.resolve(reopened.journal.path)))
    return reopened;
  reopened?.journal.close();
  const journal = await reading(target ?? JOURNAL_FOLDER, () => Journal.create(target ?? newJournalPath()));
  const events = reopened?.events ?? [];
  for (const event of events) journal.append(event);
  return { journal, events };
}

function newJournalPath(): string {
  // The folder ignores itself, since a journal holds whole conversations.
  fs.mkdirSync(JOURNAL_FOLDER, { recursive: true, mode: 0o700 });
  fs.writeFileSync(path.join(JOURNAL_FOLDER, ".gitignore"), "*\n");
  return path.join(
    JOURNAL_FOLDER,
    `${new Date().toISOString().slice(0, 19).replaceAll(":", "")}-${randomUUID().slice(0, 8)}.jsonl`,
  );
}

function resultAsJson(ending: Ending, timeline: Timeline): string {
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

function resultAsText(ending: Ending, { rounds, total, endpoint }: Timeline, journal: string): string {
  const isDone = ending.kind === "completed";
  const flags = endpoint.simulated
    ? " --simulate"
    : endpoint.baseUrl === INTERNATIONAL_BASE_URL
      ? ""
      : ` --base-url ${endpoint.baseUrl}`;
  const lines = [`${paint(isDone ? "green" : "red", OUTCOMES[ending.kind])}: ${inert(ending.reason)}`];
  if (rounds > 0) lines.push(`${t("Rounds: {0}", rounds)} · ${describeSpending(total)}`);
  if (ending.kind === "held")
    lines.push(t("See them all with kimi-lens check. To send it anyway, lower the rule in kimi-lens.config.json."));
  else if (!isDone) lines.push(t("To go on from here: {0}", inert(`kimi-lens run --resume ${journal}${flags}`)));
  return lines.join("\n");
}
