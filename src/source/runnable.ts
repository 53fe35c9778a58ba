/** What "Run Kimi session" needs from a request in a file. */
import { type Json, stringifyExact } from "../api/json";
import { excerpt } from "../api/text";
import { type Data, Gap, UNKNOWN_KEYS, isHole, isList, isObject } from "../lint/data";
import type { Analysis } from "./analysis";
import { contains } from "./origin";
import type { SourceRequest } from "./reading";

export interface Runnable {
  /** The body as JSON. Each unknown is a string that says what to fill in. */
  body: string;
  /** The expressions that only the running program knows, the model aside. */
  unknowns: string[];
  /** As written, or else its default. It is in the body only if it is certain. */
  model?: string;
}

/** Whole conversations that are not someone else's, one per place in the text. */
export function runnableRequests({ requests }: Analysis): SourceRequest[] {
  const byStart = new Map<number, SourceRequest>();
  const listsInRequests = new Set<number | undefined>();
  for (const source of requests) {
    const { body, request, target, extent } = source;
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
    if (!byStart.has(start)) byStart.set(start, source);
  }
  return [...byStart].sort(([a], [b]) => a - b).map(([, source]) => source);
}

/** The innermost request around the offset, or else the one that the list under it goes into. */
export function requestAt(candidates: SourceRequest[], offset: number): SourceRequest | undefined {
  const cursor = { start: offset, end: offset };
  const holdsList = (source: SourceRequest) =>
    contains(source.origin(["messages"])?.definition ?? { start: -1, end: -1 }, cursor);
  return candidates.findLast((source) => contains(source.span(), cursor)) ?? candidates.find(holdsList);
}

export function toRunnable({ body, target }: SourceRequest): Runnable {
  const unknowns = new Set<string>();
  const blank = (expression: string) => {
    unknowns.add(excerpt(expression));
    return `TODO: ${excerpt(expression)}`;
  };
  const fill = (value: Data | Gap | undefined): Json | undefined => {
    if (isHole(value)) return blank(value instanceof Gap ? `...${value.expression}` : value.expression);
    if (isList(value)) return value.map((item) => fill(item) ?? null);
    if (!isObject(value)) return value;
    const members = Object.fromEntries(Object.entries(value).map(([key, member]) => [key, fill(member)]));
    const spread = value[UNKNOWN_KEYS];
    return spread === undefined ? members : { ...members, TODO: blank(spread) };
  };
  const { model, ...rest } = body;
  const filled = fill(typeof model === "string" ? body : rest);
  return {
    body: stringifyExact(filled, 2),
    unknowns: [...unknowns],
    model: typeof model === "string" ? model : target.model,
  };
}
