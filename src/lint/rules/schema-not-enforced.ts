import { t } from "@vscode/l10n";
import type { Rule } from "../rule";
import { reportSchemaFaults } from "../schema/faults";

export const schemaNotEnforced: Rule = {
  id: "schema-not-enforced",
  summary: () => t("A schema that Kimi accepts, but does not enforce as it is written."),
  scope: "moonshot",
  check: (context, report) => reportSchemaFaults(context, "schema-not-enforced", report),
};
