import { type Json, isJsonObject, parseExact, stringifyExact } from "../api/json";
import type { ToolExchange } from "../api/wire";
import { withoutReminders } from "./reminders";

/** Equal for two rounds with the same set of calls and results, key order, spacing and reminders aside. */
export function roundSignature(round: readonly ToolExchange[]): string {
  const members = round.map((call) =>
    JSON.stringify([call.name, canonical(call.arguments), canonicalResult(call.result)]),
  );
  return [...new Set(members)].sort().join("\n");
}

export function canonicalResult(result: string): string {
  return canonical(withoutReminders(result));
}

/** One spelling for all JSON texts that mean the same. Other text is only trimmed. */
export function canonical(text: string): string {
  const trimmed = text.trim();
  // Most results are prose, and a failed parse is slow.
  if (!trimmed.startsWith("{") && !trimmed.startsWith("[")) return trimmed;
  try {
    return sortedJson(parseExact(trimmed));
  } catch {
    return trimmed;
  }
}

function sortedJson(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(sortedJson).join(",")}]`;
  if (!isJsonObject(value)) return stringifyExact(value);
  const entries = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${sortedJson(value[key])}`);
  return `{${entries.join(",")}}`;
}
