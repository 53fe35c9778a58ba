import { t } from "@vscode/l10n";
import { SAMPLING_FIELDS } from "../../api/models";
import { removeKey } from "../edits";
import type { Rule } from "../rule";

export const fixedSampling: Rule = {
  id: "fixed-sampling",
  summary: () => t("A temperature, top_p, n or penalty other than the one value that the model allows."),
  scope: "moonshot",
  check({ request, model, thinks }, report) {
    if (!model?.fixed) return;
    for (const key of SAMPLING_FIELDS) {
      const value = request[key];
      if (typeof value !== "number") continue;
      const whileThinking = model.fixed[key];
      const otherwise =
        key === "temperature" ? (model.fixed.temperatureWithoutThinking ?? whileThinking) : whileThinking;
      const allowed = thinks === undefined ? [whileThinking, otherwise] : [thinks ? whileThinking : otherwise];
      if (allowed.some((each) => each === undefined || each === value)) continue;
      report({
        severity: "error",
        at: { path: [key] },
        message:
          whileThinking === undefined || otherwise === undefined || whileThinking === otherwise
            ? t(
                "{0} allows only {1} {2}, and answers 400 to {3}. Leave it out.",
                model.id,
                key,
                allowed[0] ?? "",
                value,
              )
            : t(
                "{0} allows only temperature {1} while it thinks and {2} when it does not, and answers 400 to {3} here. Leave it out.",
                model.id,
                whileThinking,
                otherwise,
                value,
              ),
        fixes: () => [removeKey([key])],
      });
    }
  },
};
