/** A message as Kimi puts it on the wire, in the order seen in recordings. */
import { randomUUID } from "node:crypto";
import { isJsonObject, stringifyExact } from "../api/json";
import type { AssistantMessage, ChatRequest, Usage } from "../api/wire";

const CHARACTERS_PER_TOKEN = 4;
/** Kimi caches no shorter prefix. */
const SHORTEST_CACHED_PREFIX = 256;

export function completionOf(request: ChatRequest, message: AssistantMessage): object {
  const choice = { index: 0, message, finish_reason: finishReasonOf(message) };
  return { ...envelope(request, "chat.completion"), choices: [choice], usage: usageOf(request, message) };
}

export function* framesOf(request: ChatRequest, message: AssistantMessage): Iterable<string> {
  const head = envelope(request, "chat.completion.chunk");
  const frame = (chunk: object) => `data: ${JSON.stringify({ ...head, ...chunk })}\n\n`;
  const usage = usageOf(request, message);
  for (const delta of deltasOf(message)) yield frame({ choices: [{ index: 0, delta, finish_reason: null }] });
  yield frame({ choices: [{ index: 0, delta: {}, finish_reason: finishReasonOf(message), usage }] });
  if (isJsonObject(request.stream_options) && request.stream_options.include_usage === true)
    yield frame({ choices: [], usage });
  yield "data: [DONE]\n\n";
}

function* deltasOf({
  reasoning_content: reasoning = "",
  content,
  tool_calls: calls = [],
}: AssistantMessage): Iterable<object> {
  yield { role: "assistant", content: "" };
  for (const piece of [...piecesOf(reasoning), ""]) yield { reasoning_content: piece };
  for (const piece of piecesOf(content)) yield { content: piece };
  for (const [index, { id, type, function: fn }] of calls.entries())
    yield { tool_calls: [{ index, id, type, function: { name: fn.name, arguments: "" } }] };
  // The fragments of parallel calls take turns, so only a client that merges by index gets them right.
  const fragments = calls.flatMap((call, index) =>
    piecesOf(call.function.arguments).map((piece, turn) => ({ index, piece, turn })),
  );
  for (const { index, piece } of fragments.sort((a, b) => a.turn - b.turn))
    yield { tool_calls: [{ index, function: { arguments: piece } }] };
}

function piecesOf(text: string): string[] {
  return text.match(/[^]{1,6}/gu) ?? [];
}

function envelope({ model }: ChatRequest, object: string) {
  return { id: `chatcmpl-simulated-${randomUUID()}`, object, created: Math.floor(Date.now() / 1000), model };
}

function finishReasonOf(message: AssistantMessage): string {
  return message.tool_calls ? "tool_calls" : "stop";
}

/** An estimate from the length of the text. What the previous request held counts as cached. */
function usageOf({ messages, tools }: ChatRequest, message: AssistantMessage): Usage {
  const tokensIn = (value: unknown) => Math.ceil(stringifyExact(value).length / CHARACTERS_PER_TOKEN);
  const lastReply = messages.findLastIndex((each) => isJsonObject(each) && each.role === "assistant");
  const prefix = lastReply < 0 ? 0 : tokensIn([tools, messages.slice(0, lastReply)]);
  const [prompt, cached, completion] = [
    tokensIn([tools, messages]),
    prefix > SHORTEST_CACHED_PREFIX ? prefix : 0,
    tokensIn(message),
  ];
  return {
    prompt_tokens: prompt,
    completion_tokens: completion,
    total_tokens: prompt + completion,
    cached_tokens: cached,
    completion_tokens_details: { reasoning_tokens: tokensIn(message.reasoning_content ?? "") },
    prompt_tokens_details: { cached_tokens: cached },
  };
}
