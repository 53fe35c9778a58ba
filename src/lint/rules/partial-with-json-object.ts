import { t } from "@vscode/l10n";
import { field } from "../data";
import { prefillPosition } from "../prefill";
import type { Rule } from "../rule";

export const partialWithJsonObject: Rule = {
  id: "partial-with-json-object",
  summary: () => t("A partial prefill together with JSON mode."),
  scope: "any",
  check({ request, chain }, report) {
    if (field(request.response_format, "type") !== "json_object") return;
    const position = prefillPosition(chain.messages);
    if (position === undefined) return;
    report({
      severity: "error",
      at: { path: ["response_format", "type"] },
      message: t('Moonshot\'s documents rule out "json_object" together with a partial prefill. Use one of the two.'),
      related: [{ at: { path: ["messages", position, "partial"], key: true }, message: t("The prefill is here.") }],
      fixes: () => [
        { title: t("Remove response_format"), safe: false, edits: [{ op: "remove", path: ["response_format"] }] },
        { title: t("Remove the prefill"), safe: false, edits: [{ op: "remove", path: ["messages", position] }] },
      ],
    });
  },
};
