import { t } from "@vscode/l10n";
import { type Call, callIdAt, callPath } from "../chain/model";
import { type Rule, show } from "../rule";

export const reusedToolCallId: Rule = {
  id: "reused-tool-call-id",
  summary: () => t("A call id that an earlier turn has used."),
  scope: "any",
  check({ chain }, report) {
    const firstUse = new Map<string, Call>();
    for (const call of chain.calls) {
      if (typeof call.id !== "string" || call.twinOf) continue;
      const first = firstUse.get(call.id);
      if (!first) {
        firstUse.set(call.id, call);
        continue;
      }
      report({
        severity: "hint",
        at: { ...callIdAt(call), item: callPath(call) },
        message: t(
          "The id {0} was used in an earlier turn. Kimi accepts that, but some other hosts do not.",
          show(call.id),
        ),
        related: [{ at: callIdAt(first), message: t("The first call with this id is here.") }],
      });
    }
  },
};
