import { t } from "@vscode/l10n";
import { callIdAt, messagePath, resultIdAt } from "../chain/model";
import { type Rule, show } from "../rule";

export const toolResultOrder: Rule = {
  id: "tool-result-order",
  summary: () => t("Tool results that are not in the order of their calls."),
  scope: "any",
  check({ chain }, report) {
    for (const { calls, results } of chain.turns) {
      // Order is only worth a word once the run is otherwise right.
      if (results.length < 2 || results.length !== calls.length || results.some(({ fate }) => fate !== "answers"))
        continue;
      const inOrder = calls.flatMap(({ result }) => (result ? [result] : []));
      const misplaced = results.find((result, index) => result !== inOrder[index]);
      const [first, ...rest] = inOrder;
      if (!misplaced?.call || !first) continue;
      report({
        severity: "hint",
        at: resultIdAt(misplaced),
        message: t(
          "The result of {0} is not in the order of the calls. Kimi accepts that, but some other hosts do not.",
          show(misplaced.id),
        ),
        related: [{ at: callIdAt(misplaced.call), message: t("The call is made here.") }],
        fixes: () => [
          {
            title: t("Put the results in call order"),
            safe: true,
            edits: [
              {
                op: "move",
                side: "after",
                anchor: messagePath(first),
                items: rest.map((result) => messagePath(result)),
              },
            ],
          },
        ],
      });
    }
  },
};
