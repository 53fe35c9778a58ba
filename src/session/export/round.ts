/** The request that a round answers, in forms that can be sent again. */
import { quote } from "shell-quote";
import { stringifyExact } from "../../api/json";
import type { Timeline } from "../../timeline/state";
import { historyOf, nextRequest } from "../history";

/** It keeps `lens`, so that it runs as the session did. */
export function roundAsRequestFile(timeline: Timeline, entry: number): string {
  return `${stringifyExact({ ...timeline.request, messages: historyOf(upTo(timeline, entry)) }, 2)}\n`;
}

/** For a POSIX shell. The URL is the caller's, since a journal must not choose where a key goes. */
export function roundAsCurl(timeline: Timeline, entry: number, baseUrl: string): string {
  return [
    `curl --no-buffer ${quote([`${baseUrl.replace(/\/+$/, "")}/chat/completions`])} \\`,
    '  --header "Authorization: Bearer $MOONSHOT_API_KEY" \\',
    '  --header "Content-Type: application/json" \\',
    // The quotes keep the shell out of the body, and no line of JSON is a bare word.
    "  --data-binary @- <<'REQUEST'",
    stringifyExact(nextRequest(upTo(timeline, entry)), 2),
    "REQUEST",
    "",
  ].join("\n");
}

function upTo(timeline: Timeline, entry: number): Timeline {
  return { ...timeline, entries: timeline.entries.slice(0, entry) };
}
