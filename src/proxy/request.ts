/** A chat request as the analysis reads it. A client may send anything, so nothing about its shape is assumed. */
import { type Json, type JsonObject, isJsonObject, parseExact, stringifyExact } from "../api/json";
import { type ChatRequest, prefillOf } from "../api/wire";
import type { KeyMask } from "../session/secrets";
import { MAX_NESTING } from "../source/limits";
import type { Body } from "../timeline/watch/body";

export interface WatchedRequest {
  data: ChatRequest;
  body: Body;
  /** How many of its messages a later request repeats: all but a prefill, which the reply takes the place of. */
  history: number;
}

export interface SentCall {
  id: string;
  name: string;
  arguments: string;
}

/** Undefined if the text is no JSON object with `messages`. `mask` is applied to every string in it. */
export function readWatchedRequest(text: string, mask: KeyMask): WatchedRequest | undefined {
  let data: Json | undefined;
  try {
    data = masked(parseExact(text), mask, 0);
  } catch {
    return undefined;
  }
  if (!isJsonObject(data) || !Array.isArray(data.messages)) return undefined;
  const { messages } = data;
  return {
    data: data as ChatRequest,
    body: {
      fields: Object.entries(data).map(([key, value]) => [key, key === "messages" ? "[]" : stringifyExact(value)]),
      messages: messages.map((message) => stringifyExact(message)),
    },
    history: messages.length - (prefillOf(messages) ? 1 : 0),
  };
}

export function hasRole(role: string): (message: Json | undefined) => message is JsonObject {
  return (message): message is JsonObject => isJsonObject(message) && message.role === role;
}

export function callsOf({ tool_calls: calls }: JsonObject): SentCall[] {
  return (Array.isArray(calls) ? calls.filter(isJsonObject) : []).map((call) => {
    const fn = isJsonObject(call.function) ? call.function : {};
    return { id: asText(call.id), name: asText(fn.name), arguments: asText(fn.arguments) };
  });
}

/** A client may wrap the same words in parts. An image or a video is only named. */
export function contentOf({ content }: JsonObject): string {
  if (!Array.isArray(content)) return asText(content);
  return content
    .map((part) => (isJsonObject(part) ? asText(part.text ?? `[${asText(part.type)}]`) : asText(part)))
    .join("");
}

export function asText(value: Json | undefined): string {
  return typeof value === "string" ? value : value == null ? "" : stringifyExact(value);
}

function masked(value: Json | undefined, mask: KeyMask, depth: number): Json | undefined {
  if (typeof value === "string") return mask.text(value);
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_NESTING) throw new RangeError();
  const members = value as JsonObject;
  for (const key of Object.keys(members)) members[key] = masked(members[key], mask, depth + 1);
  return value;
}
