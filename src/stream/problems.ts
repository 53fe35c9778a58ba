import { t } from "@vscode/l10n";
import { tryParse } from "../api/json";
import { excerpt } from "../api/text";
import type { MergedCall } from "./calls";

export interface StreamProblem {
  kind:
    | "missing-end"
    | "after-end"
    | "length"
    | "server-error"
    | "malformed-frame"
    | "broken-arguments"
    | "missing-index"
    | "missing-id"
    | "duplicate-id"
    | "leaked-tokens";
  message: string;
  /** The frame or chunk in which it shows, counted from 1. */
  frame?: number;
}

const CUTS_THE_REPLY: readonly StreamProblem["kind"][] = ["missing-end", "length", "server-error", "malformed-frame"];

export function cutsTheReply({ kind }: StreamProblem): boolean {
  return CUTS_THE_REPLY.includes(kind);
}

/** A call without an id of its own cannot be answered, so it gets one. */
export function giveDistinctIds(calls: MergedCall[]): StreamProblem[] {
  const problems: StreamProblem[] = [];
  const sent = new Set(calls.map((call) => call.id));
  const seen = new Set<string>();
  for (const [position, call] of calls.entries()) {
    if (call.id === "" || seen.has(call.id)) {
      let id = `${call.name || "call"}_${position}`;
      while (sent.has(id)) id += "_";
      const frame = call.firstFrame;
      problems.push(
        call.id === ""
          ? { kind: "missing-id", message: t('Call {0} came without an id, and was given "{1}".', position, id), frame }
          : {
              kind: "duplicate-id",
              message: t('Call {0} repeats the id "{1}", and was given "{2}".', position, call.id, id),
              frame,
            },
      );
      call.id = id;
    }
    seen.add(call.id);
  }
  return problems;
}

export function argumentProblems(calls: MergedCall[]): StreamProblem[] {
  return calls
    .filter((call) => tryParse(call.arguments) === undefined)
    .map((call) => ({
      kind: "broken-arguments",
      message: t('The arguments of "{0}" are not complete JSON: {1}', call.id, excerpt(call.arguments)),
      frame: call.lastFrame,
    }));
}
