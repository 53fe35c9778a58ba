import { t } from "@vscode/l10n";
import type { Rule } from "../rule";
import { reportSchemaFaults } from "../schema/faults";

export const schemaRisky: Rule = {
  id: "schema-risky",
  summary: () => t("A schema that one version of Kimi's validator refuses, or accepts and changes."),
  scope: "moonshot",
  check: (context, report) => reportSchemaFaults(context, "schema-risky", report),
};
