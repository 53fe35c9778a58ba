/** The top-level fields of a request. */
import { t } from "@vscode/l10n";
import { type Data, type DataObject, field, isList, isObject } from "./data";
import type { Subject } from "./rule";

export type JsonType = "string" | "number" | "integer" | "boolean" | "array" | "object" | "null";

/** Those with one JSON type, and no rule of their own that checks it. */
export const FIELD_TYPES: ReadonlyMap<string, JsonType> = new Map([
  ["model", "string"],
  ["messages", "array"],
  ["tools", "array"],
  ["temperature", "number"],
  ["top_p", "number"],
  ["n", "integer"],
  ["presence_penalty", "number"],
  ["frequency_penalty", "number"],
  ["max_tokens", "integer"],
  ["max_completion_tokens", "integer"],
  ["reasoning_effort", "string"],
  ["stream", "boolean"],
  ["stream_options", "object"],
  ["logprobs", "boolean"],
  ["top_logprobs", "integer"],
  ["seed", "integer"],
  ["user", "string"],
  ["safety_identifier", "string"],
  ["prediction", "object"],
  ["prompt_cache_key", "string"],
  ["prompt_cache_options", "object"],
]);

/** Kimi accepts these, and does nothing with them. */
export const IGNORED_FIELDS: ReadonlySet<string> = new Set([
  "parallel_tool_calls",
  "store",
  "metadata",
  "service_tier",
  "verbosity",
  "modalities",
  "audio",
  "web_search_options",
]);

const ALL_FIELDS = new Set<string>([
  ...FIELD_TYPES.keys(),
  ...IGNORED_FIELDS,
  ...["thinking", "tool_choice", "response_format", "stop", "logit_bias", "functions", "function_call"],
  ...["partial", "prompt_cache_breakpoint", "extra_body", "extra_headers", "extra_query", "timeout", "lens", "$schema"],
  // A request that was ported from another host may still have these.
  ...["top_k", "min_p", "repetition_penalty", "enable_thinking", "chat_template_kwargs", "prompt_cache_retention"],
]);

/**
 * False for what may be a record that holds a conversation, such as a saved chat or a line of a data set. It has keys
 * of its own, and may use `user`, `thinking` or `metadata` for its own ends.
 */
export function isPlainRequest({ request, target }: Subject): boolean {
  return target.isSent === true || Object.keys(request).every((key) => ALL_FIELDS.has(key));
}

/** The key that sets the completion budget. `max_completion_tokens` wins. */
export function budgetKeyOf(request: DataObject): "max_tokens" | "max_completion_tokens" {
  return field(request, "max_completion_tokens") == null ? "max_tokens" : "max_completion_tokens";
}

export function hasType(value: Data, type: JsonType): boolean {
  switch (type) {
    case "integer":
      return typeof value === "bigint" || Number.isInteger(value);
    case "number":
      return typeof value === "bigint" || typeof value === "number";
    case "array":
      return isList(value);
    case "object":
      return isObject(value);
    case "null":
      return value === null;
    default:
      return typeof value === type;
  }
}

export function describeType(type: JsonType): string {
  return {
    string: t("a string"),
    number: t("a number"),
    integer: t("a whole number"),
    boolean: t("true or false"),
    array: t("an array"),
    object: t("an object"),
    null: "null",
  }[type];
}
