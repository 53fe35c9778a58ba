import { t } from "@vscode/l10n";
import type { Rule } from "../rule";
import { reportSchemaFaults } from "../schema/faults";

export const schemaRejected: Rule = {
  id: "schema-rejected",
  summary: () => t("A schema that Kimi's validator refuses."),
  scope: "moonshot",
  check: (context, report) => reportSchemaFaults(context, "schema-rejected", report),
};
