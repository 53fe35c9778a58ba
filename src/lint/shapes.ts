/** Tells Chat Completions data from its many look-alikes. Relevance goes by shape, never by the word Kimi. */
import { type Data, type DataList, type DataObject, type Gap, field, isList, isObject } from "./data";
import { positionsWhere } from "./sift";

export const CHAT_ROLES: ReadonlySet<unknown> = new Set([
  "system",
  "user",
  "assistant",
  "tool",
  "developer",
  "function",
]);

const MESSAGE_KEYS = ["content", "tool_calls", "tool_call_id", "tools", "partial"];

export function isMessage(value: Data | Gap): boolean {
  return isObject(value) && CHAT_ROLES.has(value.role) && MESSAGE_KEYS.some((key) => value[key] !== undefined);
}

export function isToolDefinition(value: Data | Gap): boolean {
  if (!isObject(value) || (value.type !== "function" && value.type !== "builtin_function") || !isObject(value.function))
    return false;
  const { name, description, parameters, arguments: args } = value.function;
  // A call, or a bucket for a streamed call, has the same wrapper.
  if (name === undefined || args !== undefined) return false;
  return (
    description !== undefined ||
    parameters !== undefined ||
    (name !== "" && value.id === undefined && value.index === undefined)
  );
}

export interface ForeignShape {
  owner: "Anthropic" | "Vercel AI SDK" | "LangChain" | "Ollama" | "other";
  /** False for a shape that is more likely a mistake if the request names a Kimi model. */
  distinctive: boolean;
}

const PART_OWNERS = new Map<unknown, ForeignShape["owner"]>([
  ["tool_use", "Anthropic"],
  ["tool_result", "Anthropic"],
  ["tool-call", "Vercel AI SDK"],
  ["tool-result", "Vercel AI SDK"],
]);

export function foreignShapeOf(request: DataObject): ForeignShape | undefined {
  const shape = shapeOfRequest(request);
  return shape?.distinctive && isWireRequest(request) ? { ...shape, distinctive: false } : shape;
}

/** It has a model, and a form that no other library has. So what it has of theirs was left over from a port. */
function isWireRequest({ model, messages, max_completion_tokens: budget }: DataObject): boolean {
  if (typeof model !== "string" || !isList(messages)) return false;
  const isWireCall = (call: Data | Gap) =>
    isObject(call) && call.id !== undefined && typeof field(call.function, "arguments") === "string";
  const makesWireCall = (message: Data | Gap) =>
    isObject(message) && isList(message.tool_calls) && message.tool_calls.some(isWireCall);
  return budget !== undefined || messages.some(makesWireCall);
}

function shapeOfRequest(request: DataObject): ForeignShape | undefined {
  if (isList(request.tools) && request.tools.some((tool) => isObject(tool) && tool.input_schema !== undefined)) {
    return { owner: "Anthropic", distinctive: true };
  }
  // The Responses API has its messages under this key.
  if (request.input !== undefined && request.messages === undefined) return { owner: "other", distinctive: true };
  if (isToolSet(request.tools)) return { owner: "Vercel AI SDK", distinctive: true };
  if (request.system !== undefined && !hasChatOnlyForms(request)) return { owner: "other", distinctive: true };
  const { messages, model } = request;
  if (!isList(messages)) return undefined;
  let found: ForeignShape | undefined;
  const strange = positionsWhere(messages, isStrange);
  for (const position of strange) {
    const message = messages[position];
    const shape = isObject(message) ? shapeOfMessage(message, model) : undefined;
    if (shape?.distinctive) return shape;
    found ??= shape;
  }
  if (found || strange.length === 0) return found;
  // Beside a tool_call_id, a strange role is more likely a typo than an app's own.
  const hasResultId = messages.some((message) => isObject(message) && message.tool_call_id !== undefined);
  return hasResultId ? undefined : { owner: "other", distinctive: false };
}

/** It has another library's shape, or a role that Chat Completions does not have. */
function isStrange(message: Data | Gap): boolean {
  if (!isObject(message)) return false;
  const { role } = message;
  return (typeof role === "string" && !CHAT_ROLES.has(role)) || shapeOfMessage(message, undefined) !== undefined;
}

/** Tools by name, where Chat Completions has an array. */
function isToolSet(tools: Data | undefined): boolean {
  return isObject(tools) && tools.type === undefined && tools.function === undefined && tools.name === undefined;
}

/** The formats that keep the system prompt beside the messages have none of these. */
function hasChatOnlyForms({ messages, tools }: DataObject): boolean {
  const isChatOnly = (message: Data | Gap) =>
    isObject(message) && (message.role === "system" || (message.tool_calls ?? message.tool_call_id) !== undefined);
  return (isList(messages) && messages.some(isChatOnly)) || (isList(tools) && tools.some(isToolDefinition));
}

function shapeOfMessage(message: DataObject, model: Data | undefined): ForeignShape | undefined {
  const { role, content, tool_calls: calls } = message;
  if (isList(content)) {
    for (const part of content) {
      const owner = isObject(part) ? PART_OWNERS.get(part.type) : undefined;
      if (owner) return { owner, distinctive: true };
    }
  }
  // LangChain names the model on its client, never beside the messages.
  if (role === "human" || role === "ai") return { owner: "LangChain", distinctive: typeof model !== "string" };
  // An SDK or an app that spells these keys its own way converts the list before it is sent.
  if ((message.toolCalls ?? message.toolCallId ?? message.toolInvocations) !== undefined)
    return { owner: "other", distinctive: true };
  if (message.tool_name !== undefined && message.tool_call_id === undefined)
    return { owner: "Ollama", distinctive: true };

  return isList(calls) ? shapeOfCalls(calls) : undefined;
}

function shapeOfCalls(calls: DataList): ForeignShape | undefined {
  for (const call of calls) {
    if (!isObject(call)) continue;
    if (call.args !== undefined) return { owner: "LangChain", distinctive: true };
    if (call.name !== undefined && call.function === undefined) return { owner: "other", distinctive: false };
    if (call.function !== undefined && field(call, "id") === undefined) {
      return { owner: "Ollama", distinctive: call.type === undefined && isObject(field(call.function, "arguments")) };
    }
  }
  return undefined;
}
