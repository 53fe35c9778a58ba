/** What "Run Kimi session" needs from a request in a file. */
import { t } from "@vscode/l10n";
import { type Json, stringifyExact } from "../api/json";
import { excerpt } from "../api/text";
import {
  type Data,
  type DataList,
  type DataObject,
  Gap,
  UNKNOWN_KEYS,
  Unknown,
  isHole,
  isList,
  isObject,
} from "../lint/data";
import type { Analysis } from "./analysis";
import { contains } from "./origin";
import type { SourceRequest } from "./reading";

export interface Runnable {
  /** The body as JSON. Each unknown is a string that says what to fill in. */
  body: string;
  /** The expressions that only the running program knows, the model aside. */
  unknowns: string[];
  /** What the code has and the body leaves out: options of the SDK, and what later turns add to the history. */
  omitted: string[];
  /** As written, or else its default. It is in the body only if it is certain. */
  model?: string;
}

/** Whole conversations that are not someone else's, one per place in the text. */
export function runnableRequests({ requests }: Pick<Analysis, "requests">): SourceRequest[] {
  const byStart = new Map<number, SourceRequest>();
  const listsInRequests = new Set<number | undefined>();
  for (const source of requests) {
    const { body, request, target, extent } = source;
    if (source.isSettings) continue;
    if (target.kind === "foreign" || body.messages === undefined || (extent.start === "open" && extent.end === "open"))
      continue;
    const isWhole = extent.end === "sent";
    if (target.kind === "unknown" && !isList(request.messages)) continue;
    // Code shows one list at several moments. The request that it goes into stands for them all.
    const list = requests.length > 1 ? source.origin(["messages"]) : undefined;
    const listStart = (list?.definition ?? list?.span)?.start;
    if (!isWhole && listStart !== undefined && listsInRequests.has(listStart)) continue;
    listsInRequests.add(listStart);
    const { start } = source.span();
    // A helper's request is seen on its own and for each caller, who may supply what it lacks.
    const earlier = byStart.get(start);
    if (!earlier || (isWhole && knownParts(source) > knownParts(earlier))) byStart.set(start, source);
  }
  return [...byStart].sort(([a], [b]) => a - b).map(([, source]) => source);
}

function knownParts({ body, target }: SourceRequest): number {
  return [isList(body.messages), isList(body.tools), target.model !== undefined].filter(Boolean).length;
}

/** The innermost request around the offset, or else the one that the list under it goes into. */
export function requestAt(candidates: SourceRequest[], offset: number): SourceRequest | undefined {
  const cursor = { start: offset, end: offset };
  const holdsList = (source: SourceRequest) =>
    contains(source.origin(["messages"])?.definition ?? { start: -1, end: -1 }, cursor);
  return candidates.findLast((source) => contains(source.span(), cursor)) ?? candidates.find(holdsList);
}

export function toRunnable(source: SourceRequest): Runnable {
  const { body, target } = source;
  const unknowns = new Set<string>();
  const omitted = [...(source.omitted ?? [])];
  const blank = (expression: string) => {
    unknowns.add(excerpt(expression));
    return `TODO: ${excerpt(expression)}`;
  };
  /** A setting takes its default. What a message says is asked for. */
  const fill = (value: Data | Gap | undefined, takesDefault: boolean): Json | undefined => {
    if (value instanceof Unknown && takesDefault && value.candidates.length === 1)
      return fill(value.candidates[0], true);
    if (isHole(value)) return blank(value instanceof Gap ? `...${value.expression}` : value.expression);
    if (isList(value)) return value.map((item) => fill(item, takesDefault) ?? null);
    if (!isObject(value)) return value;
    const members = Object.fromEntries(
      Object.entries(value).map(([key, member]) => [key, fill(member, takesDefault && key !== "messages")]),
    );
    const spread = value[UNKNOWN_KEYS];
    return spread === undefined ? members : { ...members, TODO: blank(spread) };
  };

  const { model, ...rest } = body;
  const start: Record<string, DataObject[string]> = typeof model === "string" ? { ...body } : rest;
  if (isList(body.messages)) start.messages = firstTurn(body.messages, source, omitted);
  return {
    body: stringifyExact(fill(start, true), 2),
    unknowns: [...unknowns],
    omitted,
    model: typeof model === "string" ? model : target.model,
  };
}

/** A history that a loop or later calls grow is run as it is the first time, if that is enough for a conversation. */
function firstTurn(messages: DataList, source: SourceRequest, omitted: string[]): DataList {
  const growth = messages.filter((item, index) => item instanceof Gap && source.origin(["messages", index])?.isGrowth);
  const kept = growth.length === 0 ? messages : messages.filter((item) => !growth.includes(item));
  const [first] = growth;
  const last = kept.at(-1);
  if (!(first instanceof Gap) || !isObject(last) || last.role !== "user") return messages;
  omitted.push(t("what other turns add to {0}", excerpt(first.expression)));
  return kept;
}
