import { t } from "@vscode/l10n";
import { type Model, findModel, successorOf } from "../../api/models";
import { type Data, type Gap, type Path, Unknown } from "../data";
import { type Edit, type Fix, fix } from "../edits";
import type { Reporter, Rule, RuleContext } from "../rule";
import { thinksIn } from "../thinking";
import { fixedSampling } from "./fixed-sampling";
import { invalidParameter } from "./invalid-parameter";
import { invalidThinking } from "./invalid-thinking";
import { invalidToolChoice } from "./invalid-tool-choice";

const RULES_BY_MODEL = [fixedSampling, invalidThinking, invalidToolChoice, invalidParameter];

export const retiredModel: Rule = {
  id: "retired-model",
  summary: () => t("A model that Moonshot has retired, or is due to retire."),
  scope: "moonshot",
  check(context, report) {
    const { model } = context.request;
    // A default that is retired is of no use to any caller, so it is judged where it is written.
    if (model instanceof Unknown) model.candidates.forEach((id, index) => judge(context, id, ["model", index], report));
    else if (context.target.row?.status !== "current") judge(context, model, ["model"], report);
  },
};

function judge(context: RuleContext, id: Data | Gap | undefined, path: Path, report: Reporter): void {
  const { table } = context.target;
  const model = typeof id === "string" ? findModel(id, table) : undefined;
  if (!model || model.status === "current") return;
  const successor = successorOf(model, table);
  const name = model.retirement === undefined ? model.id : `${model.id} (${model.retirement})`;
  const isRetired = model.status === "retired";
  const cause = isRetired
    ? t("Moonshot has retired {0}, and answers 404.", name)
    : t("Moonshot is due to retire {0}.", name);
  report({
    severity: isRetired ? "error" : "hint",
    at: { path },
    message: `${cause} ${successor ? t("Use {0}.", successor.id) : t("Use a current model.")}`,
    fixes: () => (successor ? [moveTo(successor, context, path)] : []),
  });
}

/** Swapping only the id would trade a 404 for a 400, so what the successor refuses is repaired in the same edit. */
function moveTo(successor: Model, context: RuleContext, path: Path): Fix {
  const { request } = context;
  const refusedBy = (model: Model | undefined) => {
    const repairs = new Map<string, Edit[]>();
    for (const rule of RULES_BY_MODEL) {
      rule.check({ ...context, model, thinks: thinksIn(request, model) }, ({ severity, at, fixes }) => {
        if (severity === "error") repairs.set(at.path.join("."), fixes?.()[0]?.edits ?? []);
      });
    }
    return repairs;
  };
  const refusedByAny = refusedBy(undefined);
  const repairs = [...refusedBy(successor)].filter(([key, edits]) => edits.length > 0 && !refusedByAny.has(key));
  const keys = repairs.map(([key]) => key).join(", ");
  const onlyRemoves = repairs.every(([, edits]) => edits.every(({ op }) => op === "remove"));
  const title =
    repairs.length === 0
      ? t("Use {0}", successor.id)
      : onlyRemoves
        ? t("Use {0}, and remove {1}", successor.id, keys)
        : t("Use {0}, and adapt {1}", successor.id, keys);
  return fix(title, { op: "redefine", path, value: successor.id }, ...repairs.flatMap(([, edits]) => edits));
}
