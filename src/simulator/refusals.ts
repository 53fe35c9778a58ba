/**
 * The 400s that Kimi is known to give, in its own words. The server walks the messages once and stops at the first fault.
 * This follows the published reports, and is no evidence that a rule is right. Only schemas are judged by our rules.
 */
import { type Json, type JsonObject, isJsonObject, stringifyExact } from "../api/json";
import { SAMPLING_FIELDS, findModel } from "../api/models";
import { valueAt } from "../lint/data";
import { lint } from "../lint/lint";
import { WHOLE_REQUEST } from "../lint/rule";
import { expectsReasoning, resolveTarget } from "../lint/target";
import { VALID_TOOL_NAME, declaredTools } from "../lint/tools";

export interface Refusal {
  status: number;
  type: string;
  message: string;
}

const IR = "Invalid request: ";
const ROLES: unknown[] = ["system", "user", "assistant", "tool"];

export function refusalOf(request: Json | undefined): Refusal | undefined {
  const invalid = (message: string) => ({ status: 400, type: "invalid_request_error", message });
  if (!isJsonObject(request)) return invalid(`${IR}the body is not a JSON object`);
  const { model, messages } = request;
  if (typeof model !== "string") return invalid(`${IR}missing required parameter: 'model'`);
  if (findModel(model)?.status === "retired")
    return {
      status: 404,
      type: "resource_not_found_error",
      message: `Not found the model ${model} or Permission denied`,
    };
  if (!Array.isArray(messages) || messages.length === 0) return invalid(`${IR}messages must not be empty`);

  const structural =
    toolRefusal(request) ?? messageRefusal(messages) ?? chainRefusal(messages) ?? fieldRefusal(request);
  const message = structural === undefined ? modelRefusal(request, model) : IR + structural;
  return message === undefined ? undefined : invalid(message);
}

function toolRefusal(request: JsonObject): string | undefined {
  const seen = new Set<unknown>();
  for (const { name, type } of declaredTools(request)) {
    if (type !== "function" && type !== "builtin_function" && type !== "plugin")
      return `unknown tool type: ${typeof type === "string" ? type : ""}, currently only function and plugin are supported`;
    if (typeof name !== "string" || (type !== "builtin_function" && !VALID_TOOL_NAME.test(name))) {
      return "function name is invalid, must start with a letter and can contain letters, numbers, underscores, and dashes";
    }
    if (seen.has(name)) return `function name ${name} is duplicated`;
    seen.add(name);
  }
  const findings = lint({ request, extent: WHOLE_REQUEST, target: resolveTarget(request, { forced: true }) });
  const schema = findings.find(({ rule }) => rule === "schema-rejected");
  const field = schema?.at.path[0] === "response_format" ? "response_format.json_schema" : "tools.function.parameters";
  return schema && `${field} is not a valid moonshot flavored json schema, details: <${schema.message}>`;
}

function messageRefusal(messages: readonly Json[]): string | undefined {
  for (const [position, message] of messages.entries()) {
    if (!isJsonObject(message)) continue;
    const { role, content, tools, tool_calls: calls, partial, reasoning_content: reasoning } = message;
    const roleName = typeof role === "string" ? role : "";
    const isEmpty = !content || (Array.isArray(content) && content.length === 0);
    if (!ROLES.includes(role)) return `role '${roleName}' is not allowed`;
    if (tools != null && role !== "system")
      return `message tools at position ${position} must be used with role 'system'`;
    if (tools != null && !isEmpty) return `message tools at position ${position} cannot be used with content`;
    if (isEmpty && role !== "tool" && !tools && !calls && !partial && !reasoning)
      return `the message at position ${position} with role '${roleName}' must not be empty`;
    for (const part of Array.isArray(content) ? content.filter(isJsonObject) : []) {
      const url = isJsonObject(part.image_url) ? part.image_url.url : part.image_url;
      if (part.type === "text" && part.text === "") return "text content is empty";
      if (typeof url === "string" && /^https?:/i.test(url)) return `unsupported image url: ${url}`;
    }
  }
  return undefined;
}

function fieldRefusal(request: JsonObject): string | undefined {
  const { response_format: format, stop, top_logprobs: top } = request;
  if (request.tool_choice === "required" && declaredTools(request).length === 0)
    return "tool_choice 'required' requires at least one tool";
  if (isJsonObject(format)) {
    if (format.type !== "text" && format.type !== "json_object" && format.type !== "json_schema")
      return "response_format.type must be one of 'text', 'json_object', 'json_schema'";
    if (format.type === "json_schema" && valueAt(format, ["json_schema", "name"]) == null)
      return `missing required parameter: 'response_format.json_schema${format.json_schema == null ? "" : ".name"}'`;
  }
  const stops = [stop].flat().filter((each) => typeof each === "string");
  const tooLong = stops.map((each) => Buffer.byteLength(each)).find((bytes) => bytes > 32);
  if (stops.length > 5)
    return `stop array too long. Expected an array with maximum length 5, but got an array with length ${stops.length} instead`;
  if (tooLong !== undefined) return `stop sequence must not be longer than 32, but got ${tooLong} instead`;
  return top && request.logprobs !== true ? "logprobs must be set to true if top_logprobs is used" : undefined;
}

function modelRefusal(request: JsonObject, id: string): string | undefined {
  if (request.logit_bias != null && stringifyExact(request.logit_bias) !== "{}")
    return "logit_bias is not supported yet";
  const { thinking, fixed = {}, forcedChoiceWhileThinking: forced, dynamicTools } = findModel(id) ?? {};
  const thinks = expectsReasoning(request, resolveTarget(request, { forced: true }));
  if (thinking === "always" && valueAt(request, ["thinking", "type"]) === "disabled")
    return "invalid thinking: only type=enabled is allowed for this model";
  for (const field of SAMPLING_FIELDS) {
    const only = (field === "temperature" && !thinks ? fixed.temperatureWithoutThinking : undefined) ?? fixed[field];
    if (only !== undefined && (request[field] ?? only) !== only)
      return `invalid ${field}: only ${only} is allowed for this model`;
  }
  const choice =
    request.tool_choice === "required" ? "required" : isJsonObject(request.tool_choice) ? "named" : undefined;
  if (thinks && choice && forced && !forced.includes(choice))
    return `tool_choice '${choice === "named" ? "specified" : choice}' is incompatible with thinking enabled`;
  const hasDynamicTools = declaredTools(request).some(({ path }) => path[0] === "messages");
  return dynamicTools === false && hasDynamicTools ? `${IR}tokenization failed` : undefined;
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
