/** From a journal's text to its events. See docs/journal.md. */
import { t } from "@vscode/l10n";
import { isRecord, tryParse } from "../api/json";
import type { SessionEvent } from "../timeline/events";
import { reduce, reduceAll } from "../timeline/reducer";
import { EMPTY_TIMELINE, type Timeline } from "../timeline/state";

export const FORMAT = "kimi-lens-journal";
export const VERSION = 1;

export interface JournalHeader {
  format: typeof FORMAT;
  version: typeof VERSION;
  /** A recording of the user's own agent. Its records wrap the events of many conversations. */
  kind?: "watch";
  /** An export for a bug report. */
  redacted?: boolean;
}

export interface JournalLines {
  header: JournalHeader;
  lines: Record<string, unknown>[];
  /** For each of `lines`, its number in the file. */
  numbers: number[];
  /** The file in which the session went on. */
  continuedIn?: string;
  isLastLineTorn: boolean;
}

export function parseHeader(line: string): JournalHeader {
  const header = tryParse(line);
  if (!isRecord(header) || header.format !== FORMAT) throw new Error(t("It is not a Kimi Lens journal."));
  if (header.version !== VERSION)
    throw new Error(
      t(
        "It has format version {0}, and this release reads version {1}.",
        JSON.stringify(header.version ?? null),
        VERSION,
      ),
    );
  return header as unknown as JournalHeader;
}

export function parseLines(bytes: Uint8Array): JournalLines {
  const [first = "", ...rest] = new TextDecoder().decode(bytes).split("\n");
  const parsed: JournalLines = { header: parseHeader(first), lines: [], numbers: [], isLastLineTorn: false };
  for (const [index, line] of rest.entries()) {
    if (line.trim() === "") continue;
    const record = tryParse(line);
    if (isRecord(record) && typeof record.continuedIn === "string") {
      parsed.continuedIn = record.continuedIn;
    } else if (isRecord(record)) {
      parsed.lines.push(record);
      parsed.numbers.push(index + 2);
    } else if (record === undefined && index === rest.length - 1) {
      parsed.isLastLineTorn = true;
    } else {
      throw damaged(index + 2);
    }
  }
  return parsed;
}

export function sessionIn({ header, lines, numbers }: JournalLines): { events: SessionEvent[]; timeline: Timeline } {
  if (header.kind === "watch")
    throw new Error(t("It is a recording of a watched agent, which can be read but not resumed."));
  const events = lines as SessionEvent[];
  if (events[0]?.type !== "started") throw new Error(t("It holds no session."));
  const timeline = attempt(() => reduceAll(EMPTY_TIMELINE, events));
  if (timeline && events.every(({ at }) => typeof at === "number")) return { events, timeline };
  // The slow way finds the line.
  let state: Timeline | undefined = EMPTY_TIMELINE;
  const index = events.findIndex((event) => {
    const before = state ?? EMPTY_TIMELINE;
    state = attempt(() => reduce(before, event));
    return !state || typeof event.at !== "number";
  });
  throw damaged(numbers.at(index) ?? 0);
}

/** The end of a session whose process ended before it did. */
export function interruption({ lastEventAt, rounds }: Timeline): SessionEvent {
  return {
    type: "ended",
    ending: { kind: "aborted", reason: t("The session was interrupted.") },
    rounds,
    at: lastEventAt,
  };
}

/** Undefined for anything that is not one of our events. */
function attempt(fold: () => Timeline): Timeline | undefined {
  try {
    return fold();
  } catch {
    return undefined;
  }
}

/** The line could be the record of a write, so going on without it is not safe. */
function damaged(line: number): Error {
  return new Error(t("Line {0} is damaged.", line));
}
