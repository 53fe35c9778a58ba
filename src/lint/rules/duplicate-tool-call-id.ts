import { t } from "@vscode/l10n";
import { type Call, type Chain, callIdAt, callPath, endOfRun, functionField, messagePath } from "../chain/model";
import { isUnanswered } from "../chain/pair";
import { freshIdFor, placeholderResult } from "../chain/repairs";

import type { Edit, Fix } from "../edits";
import { type Rule, show } from "../rule";

export const duplicateToolCallId: Rule = {
  id: "duplicate-tool-call-id",
  summary: () => t("One id on two calls of an assistant message."),
  scope: "any",
  check({ chain }, report) {
    for (const call of chain.calls) {
      const { twinOf: first } = call;
      if (!first) continue;
      report({
        severity: "error",
        at: { ...callIdAt(call), item: callPath(call) },
        message: t(
          "The id {0} is used twice in one assistant message, so Kimi answers 400. Give each call its own id.",
          show(call.id),
        ),
        related: [
          { at: { ...callIdAt(first), item: callPath(first) }, message: t("The first call with this id is here.") },
        ],
        fixes: () => [
          ...(isUnanswered(call) && isSameCall(call, first) ? [removeCall(call)] : []),
          renumber(chain, call),
        ],
      });
    }
  },
};

function isSameCall(a: Call, b: Call): boolean {
  return (["name", "arguments"] as const).every((key) => functionField(a, key) === functionField(b, key));
}

function removeCall(call: Call): Fix {
  return { title: t("Remove the doubled call"), safe: false, edits: [{ op: "remove", path: callPath(call) }] };
}

function renumber(chain: Chain, call: Call): Fix {
  const id = freshIdFor(chain, call);
  const edits: Edit[] = [{ op: "set", path: callPath(call, "id"), value: id }];
  if (call.result) edits.push({ op: "set", path: messagePath(call.result, "tool_call_id"), value: id });
  else if (isUnanswered(call))
    edits.push({ op: "insert", side: "after", anchor: endOfRun(call.turn), values: [placeholderResult(id)] });
  return { title: t("Renumber the call and its result to {0}", show(id)), safe: false, edits };
}
