import { t } from "@vscode/l10n";
import { tryParse } from "../../api/json";
import { excerpt } from "../../api/text";
import { callPath } from "../chain/model";
import { type Data, type DataObject, type Gap, Unknown, field, isList, isObject } from "../data";
import { type Rule, show } from "../rule";
import { positionsWhere } from "../sift";

export const invalidToolArguments: Rule = {
  id: "invalid-tool-arguments",
  summary: () => t("Call arguments that are not a string of complete JSON."),
  scope: "any",
  check({ chain, target }, report) {
    const positions = positionsWhere(chain.messages, makesFaultyCall);
    if (positions.length === 0) return;
    const suspects = new Set(positions);
    for (const call of chain.calls) {
      const fn = suspects.has(call.turn.position) ? faultyFunctionOf(call.data) : undefined;
      if (!fn) continue;
      const args = fn.arguments;
      const path = callPath(call, "function", "arguments");
      const name = show(fn.name);

      if (args == null || args === "") {
        report({
          // A fixture for no known target may leave out what its test does not need.
          severity: args === null || (args === undefined && target.kind === "kimi") ? "error" : "warning",
          at: { path },
          message: t('The call of {0} has no arguments. Write "{}" for a call that takes none.', name),
          fixes: () => [
            { title: t('Set the arguments to "{}"'), safe: false, edits: [{ op: "set", path, value: "{}" }] },
          ],
        });
      } else if (typeof args === "string") {
        // No fix: whatever completed the JSON would be a guess at what the model meant.
        report({
          severity: "warning",
          at: { path },
          message: t(
            "The arguments of {0} are not complete JSON. Restore them from the reply, or drop the turn. They read: {1}",
            name,
            excerpt(args),
          ),
        });
      } else {
        report({
          severity: "error",
          at: { path, key: true },
          message: t(
            "The arguments of {0} must be a string that holds JSON, not the value itself. Stringify them.",
            name,
          ),
          fixes: () => [{ title: t("Stringify the arguments"), safe: true, edits: [{ op: "stringify", path }] }],
        });
      }
    }
  },
};

function makesFaultyCall(message: Data | Gap): boolean {
  return isObject(message) && isList(message.tool_calls) && message.tool_calls.some(faultyFunctionOf);
}

/** The `function` of a call, unless its arguments may be right. */
function faultyFunctionOf(call: Data | Gap): DataObject | undefined {
  const fn = isObject(call) ? call.function : undefined;
  if (!isObject(fn)) return undefined;
  const args = field(fn, "arguments");
  return args instanceof Unknown || (typeof args === "string" && tryParse(args) !== undefined) ? undefined : fn;
}
