/** Reads the journal of a watch. */
import { t } from "@vscode/l10n";
import { readJournalLines } from "../session/journal-files";
import type { WatchEvent } from "../timeline/watch/events";
import { reduceWatch } from "../timeline/watch/reducer";
import { EMPTY_WATCH, type Watch } from "../timeline/watch/state";
import { failed } from "./reply-reader";

/** A page is best sent the events, which hold each text once. */
export function readRecording(path: string): { watch: Watch; events: WatchEvent[] } {
  const { lines, numbers } = readJournalLines(path);
  const events = lines as WatchEvent[];
  if (events[0]?.type !== "began") throw new Error(t("It holds no recording."));
  const watch = events.reduce((state, event, index) => {
    try {
      // The reducer returns nothing for a record that is not one of its events.
      const next = reduceWatch(state, event) as Watch | undefined;
      if (next) return next;
    } catch {
      // The line is named below.
    }
    throw new Error(t("Line {0} is damaged.", numbers[index] ?? 0));
  }, EMPTY_WATCH);
  const closing = [...interruptions(watch), { type: "stopped", requests: watch.requests, at: 0 } as const];
  return { watch: closing.reduce(reduceWatch, watch), events: [...events, ...closing] };
}

/** A request that was under way when the recording broke off would otherwise seem to be so still. */
function* interruptions({ conversations }: Watch): Iterable<WatchEvent> {
  const { failure } = failed("unread", t("The recording ends before this reply does."), "");
  for (const { id: conversation, exchanges, timeline } of conversations) {
    const last = exchanges.at(-1);
    if (!last || last.settled) continue;
    const at = timeline.lastEventAt;
    yield {
      type: "step",
      conversation,
      at,
      event: { type: "ended", ending: { kind: "aborted", reason: failure.cause } },
    };
    yield {
      type: "settled",
      conversation,
      at,
      settled: { number: last.sent.number, outcome: "unread", milliseconds: 0, failure },
    };
  }
}
