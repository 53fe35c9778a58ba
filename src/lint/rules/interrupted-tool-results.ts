import { t } from "@vscode/l10n";
import { type Result, type Turn, callIdAt, callPath, endOfRun, messagePath, resultIdAt } from "../chain/model";
import { UNKNOWN_KEYS, identityOf } from "../data";
import type { Edit, Fix } from "../edits";
import { type Rule, show } from "../rule";

/** Beyond this many messages in the way, the results move instead, which keeps each fix small. */
const MOST_INTERRUPTIONS = 64;

export const interruptedToolResults: Rule = {
  id: "interrupted-tool-results",
  summary: () => t("Another message between a tool call and its results."),
  scope: "any",
  check({ chain: { turns, unsettled } }, report) {
    if (!unsettled.some(hasLateResult)) return;
    const merged = new Set<Turn>();
    for (const [index, turn] of turns.entries()) {
      if (!hasLateResult(turn) || merged.has(turn)) continue;
      const late = lateResults(turn);
      const [first] = late;
      const interrupter = turns[index + 1];
      if (!first?.call || !interrupter) continue;

      const following = turns.slice(index + 1, index + 1 + MOST_INTERRUPTIONS);
      const between = following.slice(0, following.indexOf(first.turn) + 1);
      // Assistant messages in a row are one split turn, and one mistake.
      const parts = isSplitTurn(turn, between) ? [turn, ...between] : undefined;
      for (const part of parts?.slice(0, -1) ?? []) merged.add(part);
      report({
        severity: "error",
        at: { path: messagePath(interrupter, "role"), item: messagePath(interrupter) },
        message: parts
          ? t(
              "This assistant message makes new calls while {0} is still unanswered, so Kimi answers 400. Parallel calls belong in one message.",
              show(first.id),
            )
          : t(
              "This {0} message stands between the call {1} and its result, so Kimi answers 400. Move it after the results.",
              show(interrupter.message?.role),
              show(first.id),
            ),
        related: [
          { at: callIdAt(first.call), message: t("The call is made here.") },
          { at: resultIdAt(first), message: t("Its result is here.") },
        ],
        fixes: () =>
          parts
            ? [moveResultsUp(parts.slice(0, -1)), ...mergeTurns(turn, between)]
            : [...moveMessagesDown(late, between), moveResultsUp([turn])],
      });
    }
  },
};

function hasLateResult(turn: Turn): boolean {
  return turn.calls.some(({ result }) => result?.fate === "late");
}

function lateResults(turn: Turn): Result[] {
  return turn.calls.flatMap(({ result }) => (result?.fate === "late" ? [result] : []));
}

function isSplitTurn(first: Turn, rest: Turn[]): boolean {
  return (
    rest.length > 0 &&
    rest.every((turn) => turn.calls.length > 0) &&
    [first, ...rest.slice(0, -1)].every((turn) => turn.results.length === 0)
  );
}

/** Possible when only plain messages are in the way, and the late results follow them directly. */
function moveMessagesDown(late: Result[], between: Turn[]): Fix[] {
  const run = between.at(-1);
  if (!run || between.some((turn) => turn.calls.length > 0 || turn.open || (turn !== run && turn.results.length > 0)))
    return [];
  if (run.results.length !== late.length || late.some((result) => result.turn !== run)) return [];
  const title =
    between.length === 1
      ? t("Move this message after the tool results")
      : t("Move these {0} messages after the tool results", between.length);
  return [
    {
      title,
      safe: false,
      edits: [{ op: "move", side: "after", anchor: endOfRun(run), items: between.map((turn) => messagePath(turn)) }],
    },
  ];
}

function moveResultsUp(turns: Turn[]): Fix {
  const edits = turns.flatMap((turn): Edit[] => {
    const items = lateResults(turn).map((result) => messagePath(result));
    return items.length > 0 ? [{ op: "move", side: "after", anchor: endOfRun(turn), items }] : [];
  });
  return { title: t("Move the results up to their calls"), safe: false, edits };
}

function mergeTurns(first: Turn, rest: Turn[]): Fix[] {
  const parts = [first, ...rest];
  const calls = parts.flatMap((turn) => turn.calls);
  const lastCall = first.calls.at(-1);
  const idsCollide = new Set(calls.map((call) => identityOf(call.id ?? null))).size < calls.length;
  const answeredElsewhere = calls.some(({ result }) => result && result.turn !== rest.at(-1));
  if (
    !lastCall ||
    idsCollide ||
    answeredElsewhere ||
    rest.some((turn) => turn.open || turn.message?.[UNKNOWN_KEYS] !== undefined)
  )
    return [];

  const edits: Edit[] = [
    {
      op: "move",
      side: "after",
      anchor: callPath(lastCall),
      items: calls.slice(first.calls.length).map((call) => callPath(call)),
    },
    ...rest.map((turn): Edit => ({ op: "remove", path: messagePath(turn) })),
  ];
  // Nothing that the later messages say may be lost.
  for (const key of new Set(rest.flatMap((turn) => Object.keys(turn.message ?? {})))) {
    if (key === "role" || key === "tool_calls") continue;
    const values = [...new Set(parts.map((turn) => turn.message?.[key] ?? ""))].filter((value) => value !== "");
    if (values.length === 0 || (values.length === 1 && values[0] === first.message?.[key])) continue;
    if ((key !== "content" && key !== "reasoning_content") || !values.every((value) => typeof value === "string"))
      return [];
    edits.push({ op: "set", path: messagePath(first, key), value: values.join("\n") });
  }
  return [{ title: t("Merge the assistant messages into one"), safe: false, edits }];
}
