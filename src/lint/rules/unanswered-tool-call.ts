import { t } from "@vscode/l10n";
import { tryParse } from "../../api/json";
import { type Call, type Chain, type Result, type Turn, callIdAt, functionField, messagePath } from "../chain/model";
import { isUnanswered } from "../chain/pair";
import { idToAnswer, insertResults } from "../chain/repairs";
import { field, isObject } from "../data";
import type { Edit, Fix } from "../edits";
import { type Report, type Reporter, type Rule, show } from "../rule";

export const unansweredToolCall: Rule = {
  id: "unanswered-tool-call",
  summary: () => t("A tool call that has no result."),
  scope: "any",
  check({ chain, extent }, report) {
    for (const turn of chain.unsettled) {
      if (turn.calls.every(({ result }) => result?.fate === "answers")) continue;
      for (const result of turn.results) if (result.fate === "wrong-role") report(answeredInWrongRole(result));
      fewerResultsThanCalls(turn, report);

      // A call that repeats an id is reported as that, and nothing else.
      const unanswered = turn.calls.filter((call) => isUnanswered(call) && !call.twinOf);
      const mayStillBeAnswered = extent.end === "bare" && turn.endsOn === "end" && turn.results.length === 0;
      const next = chain.messages[turn.position + turn.results.length + 1];
      let forTurn: Fix | undefined;
      const insert = () =>
        (forTurn ??= {
          title: unanswered.length === 1 ? t("Insert a tool result") : t("Insert {0} tool results", unanswered.length),
          safe: false,
          edits: insertResults(chain, turn, unanswered),
        });
      for (const call of unanswered) {
        const name = show(call.id ?? functionField(call, "name"));
        report({
          severity: mayStillBeAnswered ? "warning" : "error",
          at: callIdAt(call),
          message: mayStillBeAnswered
            ? t("The list ends before the call {0} has a result. Add one before the list is sent.", name)
            : t(
                "The call {0} has no result, so Kimi answers 400. Add a tool message with this id directly after the assistant message.",
                name,
              ),
          related: isObject(next)
            ? [
                {
                  at: { path: ["messages", turn.position + turn.results.length + 1, "role"] },
                  message: t("The result must come before this message."),
                },
              ]
            : undefined,
          fixes: () => [...(call === unanswered[0] ? adoptNextMessage(chain, call) : []), insert()],
        });
      }
    }
  },
};

function answeredInWrongRole(result: Result): Report {
  return {
    severity: "error",
    at: { path: messagePath(result, "role") },
    message: t(
      'The result of {0} is sent with the role {1}, so the call is unanswered and Kimi answers 400. Use the role "tool".',
      show(result.id),
      show(result.message.role),
    ),
    related: result.call && [{ at: callIdAt(result.call), message: t("The call is made here.") }],
    fixes: () => [changeRole(result.position, [])],
  };
}

/** A result sent without an id shows itself by the tool's name, or by being JSON. */
function adoptNextMessage(chain: Chain, call: Call): Fix[] {
  const position = call.turn.position + call.turn.results.length + 1;
  const next = chain.messages[position];
  if (
    !isObject(next) ||
    (next.role !== "assistant" && next.role !== "function") ||
    field(next, "tool_calls") != null ||
    next.partial === true
  )
    return [];
  const namesTheTool = next.name !== undefined && next.name === functionField(call, "name");
  const isJson = typeof next.content === "string" && typeof tryParse(next.content) === "object";
  if (!namesTheTool && !isJson) return [];
  const { id, edits } = idToAnswer(chain, call);
  return [changeRole(position, [...edits, { op: "set", path: ["messages", position, "tool_call_id"], value: id }])];
}

function changeRole(position: number, more: Edit[]): Fix {
  return {
    title: t('Change the result\'s role to "tool"'),
    safe: false,
    edits: [{ op: "set", path: ["messages", position, "role"], value: "tool" }, ...more],
  };
}

/** Unknown ids hide which call is unanswered, but not that one is. */
function fewerResultsThanCalls(turn: Turn, report: Reporter): void {
  const uncertain = turn.results.filter(({ fate }) => fate === "uncertain");
  if (turn.endsOn === "unknown" || uncertain.some(({ message }) => field(message, "tool_call_id") == null)) return;
  if (turn.calls.filter((call) => call.mayBeAnswered && !call.twinOf).length <= uncertain.length) return;
  report({
    severity: "error",
    at: { path: messagePath(turn, "tool_calls"), key: true },
    message: t(
      "There are more calls here ({0}) than tool results after them ({1}), so Kimi answers 400. Send one result per call.",
      turn.calls.length,
      turn.results.length,
    ),
  });
}
