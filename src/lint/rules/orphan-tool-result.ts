import { t } from "@vscode/l10n";
import { type AssistantInserter, assistantInserter } from "../chain/insert-assistant";
import { type Call, type Result, type Turn, callIdAt, endOfRun, messagePath, resultIdAt } from "../chain/model";
import { insertResults, removeResult, useIdOfCall } from "../chain/repairs";
import type { Fix } from "../edits";
import { type Report, type Reporter, type Rule, type RuleContext, show } from "../rule";

export const orphanToolResult: Rule = {
  id: "orphan-tool-result",
  summary: () => t("A tool result whose id matches no pending call."),
  scope: "any",
  check(context, report) {
    let inserter: AssistantInserter | undefined;
    const insertAssistant: AssistantInserter = (turn, orphans) =>
      (inserter ??= assistantInserter(context))(turn, orphans);
    for (const turn of context.chain.unsettled) {
      if (turn.results.every(({ fate }) => fate === "answers")) continue;
      // The orphans of a run share one fix, which is built once.
      let forRun: Fix | undefined;
      const insertForRun = () =>
        (forRun ??= insertAssistant(
          turn,
          turn.results.filter(({ fate }) => fate === "orphan"),
        ));
      for (const result of turn.results) {
        if (result.fate === "orphan") report(withoutCall(result, insertForRun));
        else if (result.fate === "early" && result.call) report(beforeItsCall(result, result.call));
        else if (result.fate === "wrong-id" && result.call)
          report(withWrongId(context, result, result.call, insertAssistant));
      }
      moreResultsThanCalls(turn, report);
    }
  },
};

function withoutCall(result: Result, insertAssistant: () => Fix): Report {
  const { turn, id } = result;
  const hasCalls = turn.calls.length > 0;
  return {
    severity: "error",
    at: resultIdAt(result),
    message:
      id === undefined
        ? t(
            'This tool result has no tool_call_id, so Kimi answers 400 "tool_call_id is not found". Give it the id of its call.',
          )
        : hasCalls
          ? t(
              'The assistant message before this result makes no call {0}, so Kimi answers 400 "tool_call_id is not found". Add the call to that message.',
              show(id),
            )
          : t(
              'No assistant message makes the call {0} before this result, so Kimi answers 400 "tool_call_id is not found". Insert the assistant message.',
              show(id),
            ),
    related: turn.message && [
      hasCalls
        ? {
            at: { path: messagePath(turn, "tool_calls"), key: true },
            message: t("Only these calls can be answered here."),
          }
        : {
            at: { path: messagePath(turn, "role"), item: messagePath(turn) },
            message: t("The result follows this message, which makes no tool call."),
          },
    ],
    fixes: () => [insertAssistant(), removeResult(result, t("Remove this tool result"))],
  };
}

function beforeItsCall(result: Result, call: Call): Report {
  return {
    severity: "error",
    at: resultIdAt(result),
    message: t(
      'The result of {0} comes before its call, so Kimi answers 400 "tool_call_id is not found". Move it after the call.',
      show(result.id),
    ),
    related: [{ at: callIdAt(call), message: t("The call is made here.") }],
    fixes: () => [
      {
        title: t("Move the result after its call"),
        safe: false,
        edits: [{ op: "move", side: "after", anchor: endOfRun(call.turn), items: [messagePath(result)] }],
      },
    ],
  };
}

function withWrongId({ chain }: RuleContext, result: Result, call: Call, insertAssistant: AssistantInserter): Report {
  const describe = () => {
    if (call.id === undefined)
      return t(
        'The call that this result answers has no id, so Kimi answers 400 "tool_call_id is not found". Give both the same id.',
      );
    if (result.id === undefined)
      return t(
        'This tool result has no tool_call_id, so Kimi answers 400 "tool_call_id is not found". Use {0}, the id of the unanswered call.',
        show(call.id),
      );
    return t(
      '{0} matches no pending call, so Kimi answers 400 "tool_call_id is not found". Use {1}, the id of the unanswered call.',
      show(result.id),
      show(call.id),
    );
  };
  return {
    severity: "error",
    at: resultIdAt(result),
    message: describe(),
    related: [{ at: callIdAt(call), message: t("This call has no result.") }],
    fixes() {
      if (call.id === undefined || result.id === undefined) return [useIdOfCall(chain, result, call)];
      // If the id is right after all, the other call needs a result of its own, or the fix would trade one error for another.
      const insert = insertAssistant(result.turn, [result]);
      const answer = call.turn.endsOn === "unknown" ? [] : insertResults(chain, call.turn, [call]);
      return [useIdOfCall(chain, result, call), { ...insert, edits: [...insert.edits, ...answer] }];
    },
  };
}

/** Unknown ids hide which result is the stray, but not that there is one. */
function moreResultsThanCalls(turn: Turn, report: Reporter): void {
  if (turn.open || turn.calls.length === 0) return;
  const uncertain = turn.results.filter(({ fate, message }) => fate === "uncertain" && message.tool_call_id != null);
  const last = uncertain.at(-1);
  if (!last || uncertain.length <= turn.calls.filter((call) => !call.result).length) return;
  report({
    severity: "error",
    at: resultIdAt(last),
    message: t(
      "There are more tool results here ({0}) than calls before them ({1}), so Kimi answers 400. Send one result per call.",
      turn.results.length,
      turn.calls.length,
    ),
    related: [
      {
        at: { path: messagePath(turn, "tool_calls"), key: true },
        message: t("Only these calls can be answered here."),
      },
    ],
  });
}
