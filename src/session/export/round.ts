/** The request that a round answers, in forms that can be sent again. */
import { quote } from "shell-quote";
import { type Json, isJsonObject, stringifyExact } from "../../api/json";
import type { Timeline } from "../../timeline/state";
import { historyOf, nextRequest, stillToGive } from "../history";

/** It keeps `lens`, so that it runs as the session did. */
export function roundAsRequestFile(timeline: Timeline, entry: number): string {
  const before = upTo(timeline, entry);
  return `${stringifyExact({ ...timeline.request, messages: historyOf(before), lens: lensAfter(before) }, 2)}\n`;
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

function lensAfter(timeline: Timeline): Json | undefined {
  const { lens } = timeline.request;
  if (!isJsonObject(lens) || !isJsonObject(lens.tools)) return lens;
  const tools = Object.entries(lens.tools).map(([name, spec]): [string, Json | undefined] =>
    isJsonObject(spec) && Array.isArray(spec.results)
      ? [name, { ...spec, results: stillToGive(spec.results, name, timeline) }]
      : [name, spec],
  );
  return { ...lens, tools: Object.fromEntries(tools) };
}

function upTo(timeline: Timeline, entry: number): Timeline {
  return { ...timeline, entries: timeline.entries.slice(0, entry) };
}
