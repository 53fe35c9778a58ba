import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import { INTERNATIONAL_BASE_URL, isMoonshotUrl, normalizeBaseUrl } from "../api/endpoints";
import { Journal } from "../session/journal";
import { readLens } from "../session/lens";
import { Session } from "../session/session";
import { type Connection, faultInKey } from "../session/transport";
import { type Simulator, startSimulator } from "../simulator/server";
import type { Endpoint, SessionEvent } from "../timeline/events";
import { EMPTY_TIMELINE, type Timeline } from "../timeline/state";
import type { Grammars } from "../workspace/grammars";
import { loadRequest } from "./load-request";
import { resultAsJson, resultAsText } from "./outcome";
import { EXIT, UsageError, parseCommand, reading } from "./terminal";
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

  const start = resume === undefined ? await reading(input, () => loadRequest(input, grammars)) : undefined;
  const baseUrl = await reading("--base-url", () => normalizeBaseUrl(values["base-url"] ?? INTERNATIONAL_BASE_URL));
  const remote = simulate ? undefined : withKey(baseUrl);
  const opened = start
    ? {
        journal: await reading(values.journal ?? JOURNAL_FOLDER, () =>
          Journal.create(values.journal ?? newJournalPath()),
        ),
        timeline: EMPTY_TIMELINE,
      }
    : await reading(input, () => Journal.reopen(input));
  const { timeline: past } = opened;
  let { journal } = opened;
  let simulator: Simulator | undefined;
  try {
    if (!start) checkSameEndpoint(past.endpoint, remote, values["base-url"] !== undefined);
    const target = values.journal ?? journal.path;
    if (path.resolve(target) !== path.resolve(journal.path)) {
      journal = await reading(target, () => opened.journal.continueIn(target));
      opened.journal.close();
    }
    const connection =
      remote ?? (simulator = await startSimulator()).connection(readLens((start ?? past).request.lens).scenario);
    const print = json ? undefined : transcriptPrinter();
    const onEvent = (event: SessionEvent, timeline: Timeline) => {
      journal.append(event);
      print?.(event, timeline);
    };
    const allowCommands = values["allow-commands"] ?? false;
    const session = new Session({ connection, onEvent, allowCommands }, past);
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => session.stop());

    const from = { title: path.basename(input), folder: path.dirname(path.resolve(input)), rules: start?.rules };
    const ending = await (start ? session.start(start.request, from) : session.goOn());
    const result = json
      ? resultAsJson(ending, session.timeline)
      : resultAsText(ending, session.timeline, { journal: journal.path, allowCommands });
    process.stdout.write(`${result}\n`);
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

/** A journal never chooses the endpoint, but its conversation and its key do not go elsewhere by default. */
function checkSameEndpoint(past: Endpoint, remote: Connection | undefined, isExplicit: boolean): void {
  if (past.simulated && remote)
    throw new UsageError(t("This session was simulated, and can only go on with --simulate."));
  if (!past.simulated && !(remote && (isExplicit || remote.baseUrl === past.baseUrl))) {
    throw new UsageError(t("This session ran against {0}. Name the server to go on with in --base-url.", past.baseUrl));
  }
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
