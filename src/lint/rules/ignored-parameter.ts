import { t } from "@vscode/l10n";
import { isGiven } from "../data";
import { removeKey } from "../edits";
import { IGNORED_FIELDS, isPlainRequest } from "../fields";
import type { Rule } from "../rule";

export const ignoredParameter: Rule = {
  id: "ignored-parameter",
  summary: () => t("A field that Kimi accepts and ignores, such as parallel_tool_calls: false."),
  scope: "moonshot",
  check(context, report) {
    const { request } = context;
    for (const key in request) {
      if (!IGNORED_FIELDS.has(key)) continue;
      const value = request[key];
      if (!isGiven(value) || (key === "parallel_tool_calls" && value === true)) continue;
      // A log or a data set has metadata of its own.
      if (key === "metadata" && (request.model === undefined || !isPlainRequest(context))) continue;
      report({
        severity: "hint",
        at: { path: [key], key: true },
        message:
          key === "parallel_tool_calls"
            ? t("Kimi ignores parallel_tool_calls, and may still make several calls in one reply. Answer all of them.")
            : t("Kimi accepts {0} and ignores it. Remove it.", key),
        fixes: () => [removeKey([key])],
      });
    }
  },
};
