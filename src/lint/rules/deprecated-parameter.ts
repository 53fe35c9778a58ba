import { t } from "@vscode/l10n";
import { callPath, functionField } from "../chain/model";
import { type Data, Gap, Unknown, field, isList, isObject } from "../data";
import { Moved, type Edit, type Fix, fix, remove, removeKey, rename, set } from "../edits";
import type { Rule, RuleContext } from "../rule";
import { positionsWhere } from "../sift";
import { mayForce } from "./invalid-tool-choice";

const FUNCTIONS = ["functions"];
const FUNCTION_CALL = ["function_call"];
const MAX_TOKENS = ["max_tokens"];

export const deprecatedParameter: Rule = {
  id: "deprecated-parameter",
  summary: () => t("functions, function_call, $web_search or max_tokens, each of which has a successor."),
  scope: "moonshot",
  check(context, report) {
    const { request, tools, chain } = context;
    if (request.functions != null) {
      report({
        severity: "warning",
        at: { path: FUNCTIONS, key: true },
        message: t("Kimi does not support functions. Declare them as tools."),
        fixes: () => asTools(context),
      });
    } else if (request.function_call != null) {
      report({
        severity: "warning",
        at: { path: FUNCTION_CALL, key: true },
        message: t("Kimi does not support function_call. Use tool_choice."),
        fixes: () =>
          request.function_call instanceof Unknown ? [] : [fix(t("Use tool_choice"), ...asChoice(context))],
      });
    }
    for (const { name, namePath, type } of tools) {
      // On an ordinary function the name is invalid, and is reported as that.
      if (name !== "$web_search" || type === "function") continue;
      report({
        severity: "warning",
        at: { path: namePath },
        message: t(
          "$web_search has left Moonshot's documents, and may no longer work. Use the formula moonshot/web-search, or a search tool of your own.",
        ),
      });
    }
    const maySearch = positionsWhere(chain.messages, callsWebSearch).length > 0;
    const search = maySearch && chain.calls.find(({ data }) => isWebSearch(data));
    if (search) {
      report({
        severity: "warning",
        at: { path: callPath(search, "function", "name") },
        message: t(
          "The server is to run this call of $web_search, which has left Moonshot's documents. Put the search's own results in the history.",
        ),
      });
    }
    if (request.max_tokens != null) {
      const isOutranked = request.max_completion_tokens !== undefined;
      report({
        severity: "hint",
        at: { path: MAX_TOKENS, key: true },
        message: isOutranked
          ? t("max_tokens is deprecated, and max_completion_tokens outranks it. Remove it.")
          : t("max_tokens is deprecated, though Kimi still honours it. Use max_completion_tokens."),
        fixes: () => [
          isOutranked
            ? removeKey(MAX_TOKENS)
            : fix(t("Rename to max_completion_tokens"), rename(MAX_TOKENS, "max_completion_tokens")),
        ],
      });
    }
  },
};

function callsWebSearch(message: Data | Gap): boolean {
  return isObject(message) && isList(message.tool_calls) && message.tool_calls.some(isWebSearch);
}

function isWebSearch(data: Data | Gap): boolean {
  return !(data instanceof Gap) && functionField({ data }, "name") === "$web_search";
}

function asTools(context: RuleContext): Fix[] {
  const { request } = context;
  const { functions, tools, function_call: choice } = request;
  if (!isList(functions) || functions.some((each) => each instanceof Gap) || choice instanceof Unknown) return [];
  const values = functions.map((_, index) => ({ type: "function", function: new Moved([...FUNCTIONS, index]) }));
  let edits: Edit[];
  if (tools === undefined) edits = [rename(FUNCTIONS, "tools"), set(FUNCTIONS, values)];
  else if (!isList(tools) || tools.length === 0) return [];
  else edits = [remove(FUNCTIONS), { op: "insert", side: "after", anchor: ["tools", tools.length - 1], values }];
  return [fix(t("Declare the functions as tools"), ...edits, ...(choice == null ? [] : asChoice(context)))];
}

function asChoice(context: RuleContext): Edit[] {
  const { request } = context;
  if (request.tool_choice !== undefined) return [remove(FUNCTION_CALL)];
  const renamed = rename(FUNCTION_CALL, "tool_choice");
  if (field(request.function_call, "name") === undefined) return [renamed];
  const named = { type: "function", function: new Moved(FUNCTION_CALL) };
  const allowed = mayForce(context, "named") ? named : mayForce(context, "required") ? "required" : "auto";
  return [renamed, set(FUNCTION_CALL, allowed)];
}
