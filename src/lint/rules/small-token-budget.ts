import { t } from "@vscode/l10n";
import { fix } from "../edits";
import { budgetKeyOf } from "../fields";
import type { Rule } from "../rule";
import { hasTools } from "../tools";

/** Moonshot's advice for tool loops. */
const ADVISED = 16_000;
const LEAST_WITHOUT_TOOLS = 1024;

export const smallTokenBudget: Rule = {
  id: "small-token-budget",
  summary: () => t("A completion budget that the model's reasoning can use up before it answers."),
  scope: "moonshot",
  check({ request, thinks }, report) {
    const key = budgetKeyOf(request);
    const budget = request[key];
    if (thinks !== true || typeof budget !== "number" || !Number.isInteger(budget) || budget >= ADVISED) return;
    const withTools = hasTools(request);
    if (!withTools && budget >= LEAST_WITHOUT_TOOLS) return;
    report({
      severity: "warning",
      at: { path: [key] },
      message: withTools
        ? t(
            "Reasoning counts towards these {0} tokens, so a tool call can be cut off. Moonshot advises at least 16,000.",
            budget,
          )
        : t("Reasoning counts towards these {0} tokens, so the reply can come back empty. Raise the budget.", budget),
      fixes: () => [fix(t("Raise it to 16,000"), { op: "redefine", path: [key], value: ADVISED })],
    });
  },
};
