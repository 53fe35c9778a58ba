/** Why a request got less from the prompt cache than the one before it had put there, and what that cost. */
import { type Json, isJsonObject, parseExact, stringifyExact } from "../api/json";
import type { Spending } from "../api/usage";
import type { Usage } from "../api/wire";
import type { Body } from "../timeline/watch/body";
import type { CacheBreak } from "../timeline/watch/events";
import { asText } from "./request";
import { versionsOf } from "./versions";

export interface Prompt {
  number: number;
  at: number;
  body: Body;
  history: number;
  usage: Usage | null;
}

/** What the cached prefix depends on besides the messages, which follow these. */
const PREFIX_FIELDS = ["model", "reasoning_effort", "thinking", "tools"];
/** Kimi caches no shorter prefix, and a cache is kept in blocks, so a smaller loss means nothing. */
const SMALLEST_LOSS = 256;

export function cacheBreakOf(
  previous: Prompt,
  current: Prompt,
  price: (usage: Usage) => Spending,
): CacheBreak | undefined {
  if (!previous.usage || !current.usage) return undefined;
  const [before, now] = [price(previous.usage), price(current.usage)];
  const difference = firstDifference(previous, current.body);
  // With the same prefix, only tokens that were seen to be cached can be said to be lost.
  const reusable = Math.min(difference ? before.promptTokens : before.cachedTokens, now.promptTokens);
  const lostTokens = reusable - now.cachedTokens;
  const hasFallen = now.cachedTokens < before.cachedTokens;
  if (lostTokens < (hasFallen && difference ? 1 : SMALLEST_LOSS)) return undefined;

  const priceOf = (cached: number) => price({ prompt_tokens: lostTokens, cached_tokens: cached }).costUsd;
  const [paid, due] = [priceOf(0), priceOf(lostTokens)];
  return {
    previous: previous.number,
    lostTokens,
    costUsd: paid === undefined || due === undefined ? undefined : paid - due,
    difference,
    idleSeconds: Math.round((current.at - previous.at) / 1000),
  };
}

function firstDifference({ body: before, history }: Prompt, after: Body): CacheBreak["difference"] {
  const fieldOf = ({ fields }: Body, name: string) => fields.find(([key]) => key === name)?.[1];
  const field = PREFIX_FIELDS.find((name) => fieldOf(before, name) !== fieldOf(after, name));
  if (field !== undefined) return within(field, parsed(fieldOf(before, field)), parsed(fieldOf(after, field)));
  const position = before.messages.findIndex((text, index) => text !== after.messages[index]);
  if (position < 0 || position >= history) return undefined;
  return within(`messages[${position}]`, parsed(before.messages[position]), parsed(after.messages[position]));
}

/** Goes down to the first value that differs, but not into two different messages, whose roles say more. */
function within(place: string, before: Json | undefined, after: Json | undefined): CacheBreak["difference"] {
  const differs = (a: Json | undefined, b: Json | undefined) => stringifyExact(a) !== stringifyExact(b);
  if (Array.isArray(before) && Array.isArray(after)) {
    const index = before.findIndex((item, position) => differs(item, after[position]));
    const first = index < 0 ? before.length : index;
    return within(`${place}[${first}]`, before[first], after[first]);
  }
  if (isJsonObject(before) && isJsonObject(after) && before.role === after.role) {
    const key = Object.keys({ ...before, ...after }).find((name) => differs(before[name], after[name]));
    if (key !== undefined) return within(`${place}.${key}`, before[key], after[key]);
  }
  return { place, ...versionsOf(asText(before), asText(after)) };
}

function parsed(json: string | undefined): Json | undefined {
  return json === undefined ? undefined : parseExact(json);
}
