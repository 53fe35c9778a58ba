/** The Chat Completions wire format, in its own field names. */
import { type Json, type JsonObject, isJsonObject } from "./json";

export interface ToolCall {
  id: string;
  type: string;
  function: { name: string; arguments: string };
}

export interface AssistantMessage {
  role: "assistant";
  content: string;
  reasoning_content?: string;
  /** Newer vLLM versions use this name, and accept only this name back. */
  reasoning?: string;
  /** OpenRouter's form, which it expects back unchanged. */
  reasoning_details?: JsonObject[];
  tool_calls?: ToolCall[];
}

export interface Usage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  cached_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  completion_tokens_details?: { reasoning_tokens?: number } | null;
}

/** A request body. Fields that we do not read pass through untouched. */
export interface ChatRequest extends JsonObject {
  model: string;
  messages: Json[];
}

/** One call of a reply, with the result that it was given. */
export interface ToolExchange {
  name: string;
  arguments: string;
  result: string;
}

/** The closing assistant message that the reply is to continue, in partial mode. */
export function prefillOf(messages: readonly Json[]): JsonObject | undefined {
  const last = messages.at(-1);
  return isJsonObject(last) && last.role === "assistant" && last.partial === true ? last : undefined;
}

/** The text that the reply goes on from, and does not repeat. */
export function prefixOf(messages: readonly Json[]): string {
  const content = prefillOf(messages)?.content;
  const texts = Array.isArray(content) ? content.filter(isJsonObject).map(({ text }) => text) : [content];
  return texts.filter((text) => typeof text === "string").join("");
}
