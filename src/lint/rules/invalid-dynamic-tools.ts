import { t } from "@vscode/l10n";
import {
  type DataList,
  type DataObject,
  Gap,
  field,
  hasItems,
  isBlank,
  isGiven,
  isHole,
  isList,
  isObject,
} from "../data";
import { Moved, type Edit, type Fix, fix, remove, set } from "../edits";
import { type Report, type Rule, type RuleContext, show, showAny } from "../rule";
import { CHAT_ROLES } from "../shapes";
import { positionsWhere } from "../sift";
import { carriesTools } from "../tools";

export const invalidDynamicTools: Rule = {
  id: "invalid-dynamic-tools",
  summary: () => t("Tools on a message that is not an empty system message, or for a model without dynamic tools."),
  scope: "moonshot",
  check(context, report) {
    const { messages } = context.chain;
    for (const position of positionsWhere(messages, carriesTools)) {
      const message = messages[position];
      const fault = isObject(message) ? faultOf(context, message, position) : undefined;
      if (fault) report({ severity: "error", ...fault });
    }
  },
};

function faultOf(context: RuleContext, message: DataObject, position: number): Omit<Report, "severity"> | undefined {
  const { request, model } = context;
  const { tools, role, content } = message;
  const path = ["messages", position, "tools"];
  if (isGiven(tools) && !isList(tools)) {
    return {
      at: { path, key: true },
      message: t("The tools of a message must be an array, not {0}, or Kimi answers 400.", showAny(tools)),
      fixes: () => (isObject(tools) ? [fix(t("Put the tool in an array"), set(path, [new Moved(path)]))] : []),
    };
  }
  // A system message that holds nothing else would be empty without its tools.
  const isOnlyTools = role === "system" && isBlank(field(message, "content"));
  if (!hasItems(tools) && !(isOnlyTools && !isBlank(tools))) return undefined;

  const holdsMore = !isBlank(field(message, "content")) || message.tool_calls != null || role === "tool";
  const takeOut = remove(holdsMore ? path : ["messages", position]);
  const hoist = () => hoisted(request, isList(tools) ? tools : undefined, position, takeOut);
  const split = (side: "before" | "after") => {
    const values = [{ role: "system", tools: new Moved(path) }];
    const insert: Edit = { op: "insert", side, anchor: ["messages", position], values };
    return fix(t("Give the tools a system message of their own"), takeOut, insert);
  };
  if (model?.dynamicTools === false) {
    return {
      at: { path, key: true },
      message: t("{0} takes no tools in a message, and answers 400. Declare them at the top level.", model.id),
      fixes: hoist,
    };
  }
  if (role !== "system" && role !== "developer" && CHAT_ROLES.has(role)) {
    const asSystem = fix(t('Use the role "system"'), set(["messages", position, "role"], "system"));
    return {
      at: { path, key: true },
      message: t(
        "Only a system message may declare tools, and this one has the role {0}, so Kimi answers 400. Give them a message of their own.",
        show(role),
      ),
      // A message before a tool result would part it from its call.
      fixes: () => [...(role === "tool" ? [] : [holdsMore ? split("before") : asSystem]), ...hoist()],
    };
  }
  const hasContent = isHole(content) ? "knownText" in content && content.knownText !== "" : !isBlank(content);
  if (!hasContent) return undefined;
  return {
    at: { path, key: true },
    message: t("A message with tools cannot also have content, so Kimi answers 400. Split it in two."),
    related: [{ at: { path: ["messages", position, "content"], key: true }, message: t("The content is here.") }],
    fixes: () => [split("after"), ...hoist()],
  };
}

function hoisted(request: DataObject, tools: DataList | undefined, position: number, takeOut: Edit): Fix[] {
  const title = t("Move the tools to the top level");
  const path = ["messages", position, "tools"];
  const top = field(request, "tools");
  if (isBlank(top)) return [fix(title, takeOut, set(["tools"], new Moved(path)))];
  if (!isList(top) || !tools || tools.some((tool) => tool instanceof Gap)) return [];
  const values = tools.map((_, index) => new Moved([...path, index]));
  return [fix(title, takeOut, { op: "insert", side: "after", anchor: ["tools", top.length - 1], values })];
}
