import { t } from "@vscode/l10n";
import type { Model } from "../../api/models";
import { type DataObject, UNKNOWN_KEYS, field, isGiven, isObject, isTemplate } from "../data";
import { type Edit, type Fix, fix, remove, removeKey, set } from "../edits";
import { isPlainRequest } from "../fields";
import { type Report, type Rule, show, showAny } from "../rule";

const THINKING = ["thinking"];
const EFFORT = ["reasoning_effort"];
/** The efforts of all vendors, weakest first. */
const EFFORT_SCALE = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

export const invalidThinking: Rule = {
  id: "invalid-thinking",
  summary: () => t("A thinking setting that the model refuses, does not document, or does not need."),
  scope: "moonshot",
  check(context, report) {
    const { request, model } = context;
    const { thinking, reasoning_effort: effort } = request;
    if (thinking === undefined && effort === undefined) return;
    const faults = [
      isGiven(thinking) &&
        !isObject(thinking) &&
        !isTemplate(thinking) &&
        isPlainRequest(context) &&
        notAnObject(request, model),
      isObject(thinking) && model && thinkingFault(request, thinking, model),
      typeof effort === "string" && model && !isTemplate(effort) && effortFault(request, effort, model),
    ];
    for (const fault of faults) if (fault) report(fault);
  },
};

function notAnObject(request: DataObject, model: Model | undefined): Report {
  const { thinking = null } = request;
  const meansOff = thinking === false || thinking === "disabled" || thinking === "off";
  return {
    severity: "error",
    at: { path: THINKING },
    message: t(
      'thinking must be an object, not {0}. Give it a type, "enabled" or "disabled", or leave it out.',
      showAny(thinking),
    ),
    fixes() {
      if (!meansOff || model?.thinking === "always") return [removeKey(THINKING)];
      if (model?.thinkingControl === "reasoning_effort") return useEffort(request, model, "none");
      return [fix(t('Use the type "disabled"'), set(THINKING, { type: "disabled" }))];
    },
  };
}

function thinkingFault(request: DataObject, thinking: DataObject, model: Model): Report | undefined {
  const { type, keep, effort } = thinking;
  const at = (key: string) => ({ path: [...THINKING, key] });
  const isAlone = thinking[UNKNOWN_KEYS] === undefined && Object.keys(thinking).length === 1;
  const drop = (key: string) => () => [removeKey(isAlone ? THINKING : [...THINKING, key])];

  if (isGiven(type) && type !== "enabled" && model.thinking === "always") {
    const message = t("{0} always thinks, and answers 400 to the type {1}. Leave it out.", model.id, showAny(type));
    return { severity: "error", at: at("type"), message, fixes: () => [removeKey(THINKING)] };
  }
  if (model.thinkingControl === "reasoning_effort") {
    if (isGiven(type) || isGiven(effort)) {
      const key = isGiven(type) ? "type" : "effort";
      const wanted = type === "disabled" ? "none" : typeof effort === "string" ? effort : undefined;
      return {
        severity: "warning",
        at: { ...at(key), key: true },
        message: t("thinking.{0} is not documented for {1}. Use reasoning_effort.", key, model.id),
        fixes: () => (wanted === undefined ? [removeKey(THINKING)] : useEffort(request, model, wanted)),
      };
    }
    if (!isGiven(keep) || model.keepsReasoning !== "always") return undefined;
    const message = t("{0} always keeps its earlier reasoning, so thinking.keep is not needed. Remove it.", model.id);
    return { severity: "hint", at: { ...at("keep"), key: true }, message, fixes: drop("keep") };
  }
  if (model.thinkingControl !== "thinking") return undefined;
  if (isGiven(type) && type !== "enabled" && type !== "disabled") {
    const message = t('{0} knows no thinking type {1}. Use "enabled" or "disabled".', model.id, showAny(type));
    const value = type === false || type === "off" || type === "none" ? "disabled" : "enabled";
    const fixes = () => [fix(t("Use the type {0}", show(value)), set(at("type").path, value))];
    return { severity: "error", at: at("type"), message, fixes };
  }
  if (isGiven(keep) && keep !== "all") {
    const message = t(
      '{0} allows only "all" for thinking.keep, not {1}. Use it, or leave it out.',
      model.id,
      showAny(keep),
    );
    const keepAll = () => [fix(t("Use {0}", '"all"'), set(at("keep").path, "all"))];
    return { severity: "error", at: at("keep"), message, fixes: keep === true ? keepAll : drop("keep") };
  }
  if (!isGiven(effort)) return undefined;
  const message = t("thinking.effort is not documented for {0}. Leave it out.", model.id);
  return { severity: "warning", at: { ...at("effort"), key: true }, message, fixes: drop("effort") };
}

function effortFault(request: DataObject, effort: string, model: Model): Report | undefined {
  const drop = () => [removeKey(EFFORT)];
  if (effort === "none" && model.thinking === "always") {
    const message = t('{0} always thinks, and answers 400 to the effort "none". Leave it out.', model.id);
    return { severity: "error", at: { path: EFFORT }, message, fixes: drop };
  }
  if (model.thinkingControl === "thinking") {
    const switchesOff = effort === "none" && field(request, "thinking") === undefined;
    return {
      severity: "warning",
      at: { path: EFFORT, key: true },
      message: t("reasoning_effort is not documented for {0}. Leave it out, or use thinking.type.", model.id),
      fixes: switchesOff
        ? () => [fix(t("Switch thinking off with thinking.type"), remove(EFFORT), set(THINKING, { type: "disabled" }))]
        : drop,
    };
  }
  if (!model.efforts || model.efforts.includes(effort)) return undefined;
  return {
    severity: "warning",
    at: { path: EFFORT },
    message: t(
      "The effort {0} is not documented for {1}. Use one of: {2}.",
      show(effort),
      model.id,
      model.efforts.join(", "),
    ),
    fixes: () => useEffort({ ...request, thinking: undefined }, model, effort),
  };
}

/** The documented effort that is nearest to the one wanted, in the place of `thinking`. */
function useEffort(request: DataObject, { efforts = [], fixed }: Model, wanted: string): Fix[] {
  const rank = EFFORT_SCALE.indexOf(wanted.toLowerCase());
  const effort = rank < 0 ? undefined : (efforts.find((each) => EFFORT_SCALE.indexOf(each) >= rank) ?? efforts.at(-1));
  if (effort === undefined) return [];
  const edits: Edit[] = [set(EFFORT, effort)];
  if (request.thinking !== undefined) edits.push(remove(THINKING));
  // Every documented effort thinks, and so refuses the temperature that goes with no thinking.
  if (wanted === "none" && typeof request.temperature === "number" && request.temperature !== fixed?.temperature)
    edits.push(remove(["temperature"]));
  return [fix(t("Use reasoning_effort {0}", show(effort)), ...edits)];
}
