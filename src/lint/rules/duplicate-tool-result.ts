import { t } from "@vscode/l10n";
import { messagePath, resultIdAt } from "../chain/model";
import { MISSING_RESULT, removeResult, useIdOfCall } from "../chain/repairs";
import type { Edit } from "../edits";
import { type Rule, show } from "../rule";

export const duplicateToolResult: Rule = {
  id: "duplicate-tool-result",
  summary: () => t("One tool call that is answered twice."),
  scope: "any",
  check({ chain }, report) {
    for (const result of chain.results) {
      const { duplicateOf: first, call: meantFor } = result;
      if (!first) continue;
      report({
        severity: "error",
        at: { ...resultIdAt(result), item: messagePath(result) },
        message: meantFor
          ? t(
              "The call {0} is answered twice and {1} not at all, so Kimi answers 400. Give this result the other id.",
              show(result.id),
              show(meantFor.id),
            )
          : t(
              'The call {0} is answered twice, so Kimi answers 400 "tokenization failed". Keep one result.',
              show(result.id),
            ),
        related: [{ at: { ...resultIdAt(first), item: messagePath(first) }, message: t("The first result is here.") }],
        fixes() {
          const removeThis = removeResult(result, t("Remove this tool result"));
          if (meantFor) {
            const useId = useIdOfCall(chain, result, meantFor);
            // An exact copy does not hold the other call's result, and must not pass for it.
            const isCopy =
              typeof result.message.content === "string" && result.message.content === first.message.content;
            const blank: Edit[] = isCopy
              ? [{ op: "set", path: messagePath(result, "content"), value: MISSING_RESULT }]
              : [];
            return [{ ...useId, edits: [...useId.edits, ...blank] }];
          }
          if (result.message.content === first.message.content) return [removeThis];
          // Of two different results the later one is usually real, and the earlier a stub for a timeout.
          return [removeResult(first, t("Remove the earlier tool result")), removeThis];
        },
      });
    }
  },
};
