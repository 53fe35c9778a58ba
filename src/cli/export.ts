import { t } from "@vscode/l10n";
import { INTERNATIONAL_BASE_URL, normalizeBaseUrl } from "../api/endpoints";
import { redactJournal } from "../session/export/redact";
import { roundAsCurl, roundAsRequestFile } from "../session/export/round";
import { parseLines, sessionIn } from "../session/journal-format";
import { sessionMask } from "../session/secrets";
import { readInput, reading } from "./input";
import { EXIT, UsageError, parseCommand } from "./terminal";

const OPTIONS = {
  redact: { type: "string", multiple: true },
  round: { type: "string" },
  curl: { type: "boolean" },
  "base-url": { type: "string" },
} as const;

export async function exportJournal(args: string[]): Promise<number> {
  const { positionals, values } = parseCommand(args, OPTIONS, ["text"]);
  const { redact, round, curl, "base-url": baseUrl } = values;
  const [file, extra] = positionals;
  if (file === undefined || extra !== undefined) throw new UsageError(t("export takes one journal."));
  if (round !== undefined && redact) throw new UsageError(t("Give either --{0} or --{1}.", "round", "redact"));
  if (round === undefined ? curl || baseUrl : baseUrl && !curl)
    throw new UsageError(t("--curl goes with --round, and --base-url with --curl."));

  const exported = await reading(file, async () => {
    const bytes = await readInput(file);
    if (round === undefined) return redactJournal(new TextDecoder().decode(bytes), redact);
    const { timeline } = sessionIn(parseLines(bytes));
    const entry = timeline.entries.findLastIndex((each) => each.kind === "round" && String(each.number) === round);
    if (entry < 0) throw new Error(t("It has no round {0}.", round));
    return curl
      ? roundAsCurl(timeline, entry, normalizeBaseUrl(baseUrl ?? INTERNATIONAL_BASE_URL))
      : roundAsRequestFile(timeline, entry);
  });
  process.stdout.write(sessionMask().text(exported));
  return EXIT.fine;
}
