import { isInteger, parse, stringify } from "lossless-json";

/** JSON data. An integer that a `number` would round is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isJsonObject(value: Json | undefined): value is JsonObject {
  return isRecord(value);
}

export function exactNumber(digits: string): number | bigint {
  const rounded = Number(digits);
  return isInteger(digits) && !Number.isSafeInteger(rounded) ? BigInt(digits) : rounded;
}

/** Like `JSON.parse`, but integers above 2^53 keep every digit. */
export function parseExact(text: string): Json {
  const mayHoldLongInteger = /\d{16}/.test(text);
  if (!mayHoldLongInteger) return JSON.parse(text) as Json;
  return parse(text, null, { parseNumber: exactNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
}

export function stringifyExact(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value ?? null, null, indent);
  } catch {
    // Only a bigint needs the slower way.
    return stringify(value, null, indent) ?? "null";
  }
}

/** The parsed text, or undefined if it is not one complete JSON value. */
export function tryParse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
