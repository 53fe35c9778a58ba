import { t } from "@vscode/l10n";
import { assistantTurn, callOf } from "../chain/insert-assistant";
import { type Call, functionField } from "../chain/model";
import { idToAnswer } from "../chain/repairs";
import { type Data, type DataObject, type Gap, Unknown, field, isGiven, isObject, isTemplate } from "../data";
import { Moved, type Edit, type Fix, type NewValue, fix, rename, set } from "../edits";
import { isPlainRequest } from "../fields";
import { type Rule, type RuleContext, show, showAny } from "../rule";
import { positionsWhere } from "../sift";
import { nearest } from "../spelling";
import { expectsReasoning } from "../target";

const ROLES = ["system", "user", "assistant", "tool"];
/** `cache` is the older context caching of Moonshot's cookbook, and its verifier turns `_input` into `system`. */
const PASSING: ReadonlySet<unknown> = new Set([...ROLES, "cache", "_input"]);
const SYNONYMS = new Map([
  ["developer", "system"],
  ["function", "tool"],
  ["tool_result", "tool"],
  ["toolresult", "tool"],
  ["observation", "tool"],
  ["human", "user"],
  ["ai", "assistant"],
  ["bot", "assistant"],
  ["model", "assistant"],
]);

export const invalidRole: Rule = {
  id: "invalid-role",
  summary: () => t("A role other than system, user, assistant and tool."),
  scope: "moonshot",
  check(context, report) {
    const { messages } = context.chain;
    for (const position of positionsWhere(messages, hasOtherRole)) {
      const message = messages[position];
      if (!isObject(message)) continue;
      const role = field(message, "role");
      if (role instanceof Unknown || isTemplate(role)) continue;
      const meant = roleMeantBy(message);
      // Until a list is sent, an entry that resembles no message may be an app's own, which it filters out.
      if ((meant === undefined || role == null) && (context.extent.end !== "sent" || !isPlainRequest(context)))
        continue;
      const path = ["messages", position, "role"];
      report({
        severity: "error",
        at: { path },
        message: !isGiven(role)
          ? t("This message has no role. Use system, user, assistant or tool.")
          : meant === undefined
            ? t("Kimi does not allow the role {0}. Use system, user, assistant or tool.", showAny(role))
            : t("Kimi does not allow the role {0}. Use {1}.", showAny(role), show(meant)),
        fixes() {
          if (meant === "tool" && message.tool_call_id === undefined) return asToolResult(context, message, position);
          return meant === undefined ? [] : [fix(t("Use the role {0}", show(meant)), set(path, meant))];
        },
      });
    }
  },
};

function hasOtherRole(message: Data | Gap): boolean {
  return isObject(message) && !PASSING.has(message.role);
}

function roleMeantBy({ role, tool_call_id: id, tool_calls: calls }: DataObject): string | undefined {
  if (id != null) return "tool";
  if (calls != null) return "assistant";
  return typeof role === "string" ? (SYNONYMS.get(role.toLowerCase()) ?? nearest(role, ROLES)) : undefined;
}

/** A result needs the id of its call, so the call that it answers is repaired along with it. */
function asToolResult({ chain, request, target }: RuleContext, message: DataObject, position: number): Fix[] {
  const title = t('Use the role "tool", with the id of the call');
  const answer = (id: NewValue) => [
    set(["messages", position, "role"], "tool"),
    set(["messages", position, "tool_call_id"], id),
  ];
  const id = `call_${position}`;
  const previous = chain.messages[position - 1];
  if (isObject(previous) && previous.function_call != null && previous.tool_calls === undefined) {
    const path = ["messages", position - 1, "function_call"];
    const calls = [{ id, type: "function", function: new Moved(path) }];
    return [fix(title, rename(path, "tool_calls"), set(path, calls), ...answer(id))];
  }
  const turn = chain.turns.findLast((each) => each.position < position && each.message);
  if (
    turn &&
    !turn.open &&
    turn.calls.length === 0 &&
    turn.position === position - 1 &&
    typeof message.name === "string"
  ) {
    const values = [assistantTurn([callOf(id, message.name)], expectsReasoning(request, target))];
    const insert: Edit = { op: "insert", side: "before", anchor: ["messages", position], values };
    return [fix(t('Use the role "tool", and insert the assistant message'), insert, ...answer(id))];
  }
  const waiting: Call[] = turn?.calls.filter((call) => !call.result) ?? [];
  const named = waiting.filter((call) => functionField(call, "name") === message.name);
  // Where the name does not tell, results come in the order of their calls.
  const earlier = turn ? position - turn.position - turn.results.length - 1 : 0;
  const call = named.length === 1 ? named[0] : waiting[earlier];
  if (!call) return [];
  const own = idToAnswer(chain, call);
  return [fix(title, ...own.edits, ...answer(own.id))];
}
