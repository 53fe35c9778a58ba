/** What an editor shows of a text's requests after every keystroke. */
import type { Target } from "../lint/target";
import type { Analysis } from "./analysis";
import type { Span } from "./origin";
import type { SourceRequest } from "./reading";
import { runnableRequests } from "./runnable";

export interface Overview {
  /** The distinct ones, with those that are checked first. */
  targets: Target[];
  canRun: boolean;
  /** The places of the requests that can be run, in text order. */
  runnable: () => Span[];
}

export const MOST_RUNNABLE = 200;
const TARGET_ORDER: Target["kind"][] = ["kimi", "hosted", "unknown", "foreign"];

export function overviewOf(analysis: Analysis): Overview {
  if (analysis.overview) return analysis.overview;
  const { requests, options } = analysis;
  const distinct = new Map<string, Target>();
  for (const { target } of requests) {
    const key = target.kind + (target.model ?? "");
    if (!distinct.has(key)) distinct.set(key, target);
  }
  return {
    targets: [...distinct.values()].sort((a, b) => TARGET_ORDER.indexOf(a.kind) - TARGET_ORDER.indexOf(b.kind)),
    canRun: requests.some(mayRun),
    // Placing a request costs a parse in JSON, and a batch file holds thousands.
    runnable: () =>
      runnableRequests({ requests: options.parser ? requests : requests.slice(0, MOST_RUNNABLE) }).map((source) =>
        source.span(),
      ),
  };
}

export function mayRun({ target, body }: SourceRequest): boolean {
  return target.kind !== "foreign" && body.messages !== undefined;
}
