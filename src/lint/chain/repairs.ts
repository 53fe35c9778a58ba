/** Edits that several chain rules share. */
import { t } from "@vscode/l10n";

import { Copy, type Edit, type Fix, type NewValue, Placeholder } from "../edits";
import { show } from "../rule";
import { type Call, type Chain, type Result, type Turn, callPath, endOfRun, functionField, messagePath } from "./model";

export const MISSING_RESULT = new Placeholder("TODO: the tool's result");

const idSources = new WeakMap<
  Chain,
  { used: Set<unknown>; next: Map<string, number>; given: Map<Call | Result, string> }
>();

/** An id like `base` that nothing in the conversation has. One owner always gets the same. */
export function freshId(chain: Chain, owner: Call | Result, base: string): string {
  let source = idSources.get(chain);
  if (!source) {
    source = {
      used: new Set([...chain.calls, ...chain.results].map(({ id }) => id)),
      next: new Map(),
      given: new Map(),
    };
    idSources.set(chain, source);
  }
  const given = source.given.get(owner);
  if (given !== undefined) return given;
  const stem = /\D\d{1,4}$/.test(base) ? base.replace(/\d+$/, "") : `${base}_`;
  let number = source.next.get(stem) ?? 0;
  while (source.used.has(`${stem}${number}`)) number++;
  source.next.set(stem, number + 1);
  source.used.add(`${stem}${number}`);
  source.given.set(owner, `${stem}${number}`);
  return `${stem}${number}`;
}

export function freshIdFor(chain: Chain, call: Call): string {
  const base = [call.id, functionField(call, "name")].find((value) => typeof value === "string" && value !== "");
  return freshId(chain, call, typeof base === "string" ? base : "call");
}

/** The id that a result must carry to answer the call, and the edit that gives the call one if it has none. */
export function idToAnswer(chain: Chain, call: Call): { id: NewValue; edits: Edit[] } {
  if (call.id !== undefined) return { id: new Copy(callPath(call, "id")), edits: [] };
  const id = freshIdFor(chain, call);
  return { id, edits: [{ op: "set", path: callPath(call, "id"), value: id }] };
}

export function placeholderResult(id: NewValue): NewValue {
  return { role: "tool", tool_call_id: id, content: MISSING_RESULT };
}

export function insertResults(chain: Chain, turn: Turn, calls: Call[]): Edit[] {
  const answers = calls.map((call) => idToAnswer(chain, call));
  const values = answers.map(({ id }) => placeholderResult(id));
  return [...answers.flatMap(({ edits }) => edits), { op: "insert", side: "after", anchor: endOfRun(turn), values }];
}

export function useIdOfCall(chain: Chain, result: Result, call: Call): Fix {
  if (call.id === undefined && result.id !== undefined && result.fate === "wrong-id") {
    const value = new Copy(messagePath(result, "tool_call_id"));
    return {
      title: t("Give the call the id {0}", show(result.id)),
      safe: false,
      edits: [{ op: "set", path: callPath(call, "id"), value }],
    };
  }
  const { id, edits } = idToAnswer(chain, call);
  return {
    title:
      call.id === undefined
        ? t("Give the call and its result an id")
        : t("Use the id of the unanswered call, {0}", show(call.id)),
    safe: false,
    edits: [...edits, { op: "set", path: messagePath(result, "tool_call_id"), value: id }],
  };
}

export function removeResult(result: Result, title: string): Fix {
  return { title, safe: false, edits: [{ op: "remove", path: messagePath(result) }] };
}
