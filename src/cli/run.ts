import path from "node:path";
import { t } from "@vscode/l10n";
import { INTERNATIONAL_BASE_URL, isMoonshotUrl, normalizeBaseUrl } from "../api/endpoints";
import { proxyAgentFor } from "../session/http-proxy";
import { Journal, JournalError } from "../session/journal";
import { newJournalPath } from "../session/journal-files";
import { readLens } from "../session/lens";
import { sessionMask } from "../session/secrets";
import { Session } from "../session/session";
import { type Connection, faultInKey } from "../session/transport";
import type { Simulator } from "../simulator/server";
import type { Ending, Endpoint, SessionEvent } from "../timeline/events";
import { EMPTY_TIMELINE, type Timeline } from "../timeline/state";
import { reading } from "./input";
import { resultAsJson, resultAsText } from "./outcome";
import { WAYS_ON, chosenWayOn } from "./resume";
import { EXIT, UsageError, parseCommand } from "./terminal";
import { transcriptPrinter } from "./transcript";

const JOURNAL_FOLDER = ".kimi-lens";

export async function run(args: string[], grammarFolder: string): Promise<number> {
  const { values, positionals, json } = parseCommand(args, {
    "base-url": { type: "string" },
    simulate: { type: "boolean" },
    journal: { type: "string" },
    resume: { type: "string" },
    "allow-commands": { type: "boolean" },
    ...WAYS_ON,
  });
  const { resume, simulate, "allow-commands": allowCommands = false } = values;
  const [input, extra] = resume === undefined ? positionals : [resume, ...positionals];
  if (input === undefined || extra !== undefined)
    throw new UsageError(t("run takes one request file, or --resume with one journal."));
  if (simulate && values["base-url"] !== undefined) throw new UsageError(t("Give either --base-url or --simulate."));
  const goOn = chosenWayOn(values, resume !== undefined);

  const start =
    resume === undefined
      ? await reading(input, async () => (await import("./load-request")).loadRequest(input, grammarFolder))
      : undefined;
  const baseUrl = await reading("--base-url", () => normalizeBaseUrl(values["base-url"] ?? INTERNATIONAL_BASE_URL));
  const remote = simulate ? undefined : await connectionTo(baseUrl);
  const opened = start
    ? { journal: await newJournal(values.journal), timeline: EMPTY_TIMELINE }
    : await reading(input, () => Journal.reopen(input));
  const { timeline: past } = opened;
  let { journal } = opened;
  let simulator: Simulator | undefined;
  let session: Session | undefined;
  try {
    if (!start) checkSameEndpoint(past.endpoint, remote, values["base-url"] !== undefined);
    const setGoing: (session: Session) => Promise<Ending> = start
      ? (fresh) =>
          fresh.start(start.request, {
            ...start,
            title: path.basename(input),
            folder: path.dirname(path.resolve(input)),
          })
      : goOn(past);
    const target = values.journal ?? journal.path;
    if (path.resolve(target) !== path.resolve(journal.path)) {
      journal = await reading(target, () => opened.journal.continueIn(target));
      opened.journal.close();
    }
    const connection =
      remote ??
      (simulator = await (await import("../simulator/server")).startSimulator()).connection(
        readLens((start ?? past).request.lens).scenario,
      );
    const mask = sessionMask(connection.apiKey);
    const write = (text: string) => void process.stdout.write(mask.text(text));
    const print = json ? undefined : transcriptPrinter(write);
    const onEvent = (event: SessionEvent, timeline: Timeline) => {
      journal.append(event);
      print?.(event, timeline);
    };
    session = new Session({ connection, onEvent, approves: () => allowCommands }, past);
    // Tools have process groups of their own, so the terminal's signal does not reach them.
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => session?.stop());

    const ending = await setGoing(session);
    const invocation = { journal: journal.path, allowCommands };
    write(
      `${json ? resultAsJson(ending, session.timeline, invocation) : resultAsText(ending, session.timeline, invocation)}\n`,
    );
    return ending.kind === "completed" ? EXIT.fine : EXIT.problem;
  } catch (error) {
    throw error instanceof JournalError ? new UsageError(error.message) : error;
  } finally {
    await session?.close();
    simulator?.close();
    journal.close();
  }
}

function newJournal(file: string | undefined): Promise<Journal> {
  return reading(file ?? JOURNAL_FOLDER, () => Journal.create(file ?? newJournalPath(JOURNAL_FOLDER)));
}

/** Another server may need no key. */
async function connectionTo(baseUrl: string): Promise<Connection> {
  const apiKey = process.env.MOONSHOT_API_KEY?.trim() || undefined;
  if (apiKey === undefined && isMoonshotUrl(baseUrl))
    throw new UsageError(t("Set MOONSHOT_API_KEY, or pass --simulate to run without Kimi."));
  const fault = apiKey === undefined ? undefined : faultInKey(apiKey);
  if (fault) throw new UsageError(`MOONSHOT_API_KEY: ${fault}`);
  return { baseUrl, apiKey, simulated: false, agent: await reading(baseUrl, () => proxyAgentFor(baseUrl)) };
}

/** A journal never chooses the endpoint, but its conversation and its key do not go elsewhere by default. */
function checkSameEndpoint(past: Endpoint, remote: Connection | undefined, isExplicit: boolean): void {
  if (past.simulated && remote)
    throw new UsageError(t("This session was simulated, and can only go on with --simulate."));
  if (!past.simulated && !(remote && (isExplicit || remote.baseUrl === past.baseUrl))) {
    throw new UsageError(t("This session ran against {0}. Name the server to go on with in --base-url.", past.baseUrl));
  }
}
