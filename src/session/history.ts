/** The conversation that a timeline amounts to, as it goes on the wire. */
import { type Json, type JsonObject, isJsonObject } from "../api/json";
import { type ChatRequest, type ToolExchange, prefillOf } from "../api/wire";
import { withReminder } from "../guard/reminders";
import { type Round, type Timeline, isRound } from "../timeline/state";

/** Whether Kimi takes an empty tool result is not known. */
const NO_OUTPUT = "(no output)";

export function historyOf({ request, entries }: Timeline): Json[] {
  const messages = [...request.messages];
  for (const entry of entries) {
    if (entry.kind === "round" ? !entry.message : entry.withdrawn) continue;
    const prefill = takePrefill(messages);
    if (entry.kind === "round") messages.push({ ...prefill, ...replyOf(entry, prefill) }, ...resultsOf(entry));
    else messages.push(...(prefill?.content ? [prefill] : []), { role: "user", content: entry.content });
  }
  return messages;
}

/** Everything goes out as written, apart from `lens`, what that asks for, and what streaming needs. */
export function nextRequest(timeline: Timeline): ChatRequest {
  const { lens, ...written } = requestWithTools(timeline);
  const request: ChatRequest = { ...written, model: timeline.request.model, messages: historyOf(timeline) };
  if (isJsonObject(lens) && lens.forceOnce === true && forcesCall(request) && hasCalledThisTurn(request))
    request.tool_choice = "auto";
  if (written.stream === false) return request;
  return {
    ...request,
    stream: true,
    stream_options: { include_usage: true, ...(isJsonObject(written.stream_options) && written.stream_options) },
  };
}

/** The file's request, with the MCP tools after its own. */
export function requestWithTools({ request, servers }: Timeline): ChatRequest {
  const offered = servers.flatMap(({ tools }) => tools).filter(({ disabled }) => !disabled);
  const own = request.tools ?? [];
  if (offered.length === 0 || !Array.isArray(own)) return request;
  const definitions = offered.map(({ name, alias = name, description, parameters }) => ({
    type: "function",
    function: { name: alias, description, parameters },
  }));
  return { ...request, tools: [...own, ...definitions] };
}

/** Whether `tool_choice` leaves the model no way to answer. */
export function forcesCall({ tool_choice: choice }: ChatRequest): boolean {
  return choice === "required" || isJsonObject(choice);
}

function hasCalledThisTurn({ messages }: ChatRequest): boolean {
  return messages.filter(isJsonObject).findLast(({ role }) => role === "user" || role === "tool")?.role === "tool";
}

export function exchangesOf({ calls }: Round): ToolExchange[] {
  return calls.map(({ name, arguments: args, result }) => ({ name, arguments: args, result: result?.content ?? "" }));
}

/** What is left of a tool's `results`, which are given in turn. The last one repeats. */
export function stillToGive<Result>(results: readonly Result[], tool: string, { entries }: Timeline): Result[] {
  const calls = entries.filter(isRound).flatMap((round) => round.calls);
  const given = calls.filter(({ name, result }) => name === tool && result && result.source !== "refused").length;
  return results.slice(Math.min(given, results.length - 1));
}

/** A prefill only works as the last message, so it becomes part of whatever follows it. */
function takePrefill(messages: Json[]): JsonObject | undefined {
  const last = prefillOf(messages);
  if (!last) return undefined;
  messages.pop();
  const { partial, ...prefill } = last;
  return prefill;
}

function replyOf({ message, prefix }: Round, prefill: JsonObject | undefined): JsonObject {
  if (!message) return {};
  const { content, tool_calls: calls, ...rest } = message;
  const text = prefix + content;
  const earlierReasoning = typeof prefill?.reasoning_content === "string" ? prefill.reasoning_content : "";
  return {
    ...rest,
    ...(earlierReasoning !== "" && { reasoning_content: earlierReasoning + (message.reasoning_content ?? "") }),
    // Kimi's own client leaves out an empty content beside calls, and one report has a 400 for it.
    content: text === "" && calls ? undefined : text,
    tool_calls: calls?.map((call) => ({ ...call })),
  };
}

function resultsOf({ calls, verdict }: Round): JsonObject[] {
  return calls.flatMap(({ id, name, result }, index) => {
    if (!result) return [];
    const content = result.content === "" ? NO_OUTPUT : result.content;
    const reminder = verdict?.action === "remind" && index === calls.length - 1 ? verdict.reminder : undefined;
    return {
      role: "tool",
      tool_call_id: id,
      name,
      content: reminder === undefined ? content : withReminder(content, reminder),
    };
  });
}
