/**
 * The 400s that Kimi is known to give, in its own words. The server walks the messages once and stops at the first fault.
 * This follows the published reports, not our rules, and is no evidence that a rule is right.
 */
import { type Json, type JsonObject, isJsonObject } from "../api/json";
import { declaredTools, VALID_TOOL_NAME } from "../lint/tools";

export function refusalOf(request: JsonObject): string | undefined {
  if (typeof request.model !== "string") return "missing required parameter: 'model'";
  if (!Array.isArray(request.messages) || request.messages.length === 0) return "messages must not be empty";
  return toolRefusal(request) ?? chainRefusal(request.messages);
}

function toolRefusal(request: JsonObject): string | undefined {
  const seen = new Set<unknown>();
  for (const { name, type } of declaredTools(request)) {
    if (typeof name !== "string" || (type !== "builtin_function" && !VALID_TOOL_NAME.test(name))) {
      return "function name is invalid, must start with a letter and can contain letters, numbers, underscores, and dashes";
    }
    if (seen.has(name)) return `function name ${name} is duplicated`;
    seen.add(name);
  }
  return undefined;
}

export function chainRefusal(messages: readonly Json[]): string | undefined {
  /** By id, the label under which the server reports the call. */
  const pending = new Map<Json | undefined, string>();
  const answered = new Set<Json | undefined>();
  let callCount = 0;
  const unanswered = () =>
    `an assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${[...pending.values()].join(", ")}`;

  for (const message of messages) {
    if (!isJsonObject(message)) return "the `messages` field in the request (expected type []object) is illegal";
    const id = message.tool_call_id;
    if (message.role === "tool") {
      if (answered.has(id)) return "tokenization failed";
      if (id == null || id === "" || !pending.delete(id)) return "tool_call_id  is not found";
      answered.add(id);
      continue;
    }
    if (pending.size > 0) return unanswered();
    answered.clear();
    for (const call of Array.isArray(message.tool_calls) ? message.tool_calls.filter(isJsonObject) : []) {
      const { name, arguments: args } = isJsonObject(call.function) ? call.function : {};
      if (pending.has(call.id)) return `tool call id ${typeof call.id === "string" ? call.id : ""} is duplicated`;
      if (args != null && typeof args !== "string")
        return "the `messages.tool_calls.function.arguments` field in the request (expected type string) is illegal, and object is not acceptable";
      pending.set(call.id, `${typeof name === "string" ? name : ""}:${callCount++}`);
    }
  }
  return pending.size > 0 ? unanswered() : undefined;
}
