import { t } from "@vscode/l10n";
import { type Data, type DataList, type Gap, Unknown } from "../data";
import { field, isGiven, isHole, isList, isObject, isTemplate } from "../data";
import { type Fix, fix, removeKey, set } from "../edits";
import { type Report, type Rule, type RuleContext, show, showAny } from "../rule";

const PATH = ["tool_choice"];

export const invalidToolChoice: Rule = {
  id: "invalid-tool-choice",
  summary: () => t("A tool_choice that is unknown, names no declared tool, or is not allowed while the model thinks."),
  scope: "moonshot",
  check(context, report) {
    const choice = context.request.tool_choice;
    // The server reads an empty string as no choice.
    if (!isGiven(choice) || choice === "" || choice === "auto" || choice === "none" || isTemplate(choice)) return;
    const fault = faultOf(context, choice);
    if (fault) report({ severity: "error", at: { path: PATH }, ...fault });
  },
};

/** Whether the model may allow this way to force a call, in this request. */
export function mayForce({ model, thinks }: RuleContext, form: "required" | "named"): boolean {
  return thinks !== true || (model?.forcedChoiceWhileThinking?.includes(form) ?? true);
}

function faultOf(context: RuleContext, choice: Data): (Pick<Report, "message"> & Partial<Report>) | undefined {
  const use = (value: string): Fix => fix(t("Use {0}", show(value)), set(PATH, value));
  const nearestAllowed = () => [...(mayForce(context, "required") ? [use("required")] : []), use("auto")];
  const type = field(choice, "type");
  if (type instanceof Unknown) return undefined;
  const name =
    type === "function" || type === "builtin_function" ? field(field(choice, "function"), "name") : undefined;
  const at = { path: PATH, key: isObject(choice) };

  if (choice !== "required" && name == null) {
    const word = type ?? choice;
    return {
      at,
      message: isObject(choice)
        ? t(
            'This tool_choice names no function. Use "auto", "none", "required", or the type "function" with the name under "function".',
          )
        : t(
            'tool_choice cannot be {0}, or Kimi answers 400. Use "auto", "none", "required", or an object that names a function.',
            showAny(choice),
          ),
      fixes: () => (word === "auto" || word === "none" ? [use(word)] : nearestAllowed()),
    };
  }
  const declared = declaredNames(context);
  if (declared?.length === 0) {
    return {
      at,
      message: t("tool_choice forces a call, but the request declares no tool. Declare one, or remove tool_choice."),
      fixes: () => [removeKey(PATH)],
    };
  }
  if (!mayForce(context, name == null ? "required" : "named")) {
    const id = context.model?.id ?? "";
    const canStop = context.model?.thinking === "optional";
    const cause =
      name == null
        ? t('{0} answers 400 to tool_choice "required" while it thinks.', id)
        : t("{0} answers 400 to a tool_choice that names a tool while it thinks.", id);
    const allowed = show(mayForce(context, "required") ? "required" : "auto");
    const step = canStop ? t("Use {0}, or switch thinking off.", allowed) : t("Use {0}.", allowed);
    return { at, message: `${cause} ${step}`, fixes: nearestAllowed };
  }
  if (typeof name !== "string" || !declared || declared.some((each) => each === name || isHole(each))) return undefined;
  return {
    at: { path: [...PATH, "function", "name"] },
    message: t("tool_choice names {0}, which the request does not declare. Name one of its tools.", show(name)),
  };
}

/** A name for each tool, however it is written. Undefined if there may be more tools than can be seen. */
function declaredNames({ request, extent, model }: RuleContext): (Data | undefined)[] | undefined {
  const lists: (Data | Gap | undefined)[] = [field(request, "tools"), request.functions];
  const messages = field(request, "messages");
  if (isList(messages)) for (const message of messages) lists.push(field(message, "tools"));
  const isWhole = isList(messages) && extent.start === "closed" && extent.end === "sent";
  // What is unknown of a history can hold tools only for a model that takes them there.
  const relevant =
    model?.dynamicTools === false ? lists.filter((list, index) => index < 2 || !isHole(list)) : isWhole && lists;
  if (!relevant || relevant.some((list) => list != null && !isList(list))) return undefined;
  const tools = relevant.flatMap((list): DataList => (isList(list) ? list : []));
  return tools.map((tool) => field(field(tool, "function"), "name") ?? field(tool, "name"));
}
