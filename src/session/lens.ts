/** Reads a request file into what is sent and its `lens` key, which never is. */
import { t } from "@vscode/l10n";
import { DEFAULT_GUARD, type GuardOptions } from "../api/guard";
import { type Json, type JsonObject, isJsonObject, stringifyExact } from "../api/json";
import type { ChatRequest } from "../api/wire";

export type ToolSpec =
  /** Given in turn; the last one repeats. */
  { results: string[] } | { command: [string, ...string[]]; repeatable: boolean; idempotencyKey?: string[] };

export const SCENARIOS = ["one-call", "parallel-calls", "changing-arguments", "no-progress"] as const;
export type Scenario = (typeof SCENARIOS)[number];

export interface Lens {
  tools: Map<string, ToolSpec>;
  guard: GuardOptions;
  scenario: Scenario;
}

export function readRequest(body: Json): { request: ChatRequest; lens: Lens } {
  if (!isJsonObject(body) || !Array.isArray(body.messages)) throw new Error(t('A request needs a "messages" array.'));
  if (typeof body.model !== "string" || body.model === "") throw new Error(t('The request names no "model".'));
  return { request: { ...body, model: body.model, messages: body.messages }, lens: readLens(body.lens) };
}

export function readLens(written: Json | undefined): Lens {
  const lens = objectAt("lens", written, ["tools", "guard", "scenario"]);
  const tools = Object.entries(objectAt("lens.tools", lens.tools)).map(
    ([name, spec]) => [name, readTool(`lens.tools.${name}`, spec)] as const,
  );
  const scenario =
    SCENARIOS.find((name) => name === (lens.scenario ?? SCENARIOS[0])) ??
    refuse("lens.scenario", t("one of {0}", SCENARIOS.join(", ")));
  return { tools: new Map(tools), guard: readGuard(lens.guard), scenario };
}

function readTool(where: string, written: Json | undefined): ToolSpec {
  const {
    result,
    results,
    command,
    repeatable = false,
    idempotencyKey,
  } = objectAt(where, written, ["result", "results", "command", "repeatable", "idempotencyKey"]);
  if ([result, results, command].filter((value) => value !== undefined).length !== 1)
    refuse(where, t("an object with exactly one of result, results and command"));
  if (command === undefined) {
    const list = result === undefined ? results : [result];
    if (!Array.isArray(list) || list.length === 0) refuse(`${where}.results`, t("an array with at least one item"));
    return { results: list.map((each) => (typeof each === "string" ? each : stringifyExact(each))) };
  }
  const [program, ...args] = stringsAt(`${where}.command`, command);
  if (!program) refuse(`${where}.command`, t("an array with at least one item"));
  if (typeof repeatable !== "boolean") refuse(`${where}.repeatable`, t("true or false"));
  return {
    command: [program, ...args],
    repeatable,
    idempotencyKey: idempotencyKey === undefined ? undefined : stringsAt(`${where}.idempotencyKey`, idempotencyKey),
  };
}

function readGuard(written: Json | undefined): GuardOptions {
  const limits = ["stopAt", "maxRounds", "maxSeconds", "maxCostUsd", "maxTokens", "maxWrites"] as const;
  const { remindAt, exempt, ...given } = objectAt("lens.guard", written, ["remindAt", "exempt", ...limits]);
  const isCount = (value: Json | undefined): value is number => Number.isInteger(value) && Number(value) >= 2;
  const guard = { ...DEFAULT_GUARD };
  for (const key of limits) {
    const value = given[key];
    if (value === undefined) continue;
    if (key === "stopAt" && !isCount(value)) refuse("lens.guard.stopAt", t("a whole number from 2 up"));
    if (typeof value !== "number" || value < 0) refuse(`lens.guard.${key}`, t("a number from 0 up"));
    guard[key] = value;
  }
  if (remindAt !== undefined)
    guard.remindAt =
      Array.isArray(remindAt) && remindAt.every(isCount)
        ? remindAt
        : refuse("lens.guard.remindAt", t("an array of whole numbers from 2 up"));
  if (exempt !== undefined) guard.exempt = stringsAt("lens.guard.exempt", exempt);
  return guard;
}

/** A misspelt key would otherwise switch off a limit without a word. */
function objectAt(where: string, value: Json | undefined, keys?: string[]): JsonObject {
  if (value === undefined) return {};
  if (!isJsonObject(value)) refuse(where, t("an object"));
  const stray = Object.keys(value).find((key) => keys && !keys.includes(key));
  if (keys && stray !== undefined)
    throw new Error(t('{0} has the unknown key "{1}". It takes: {2}.', where, stray, keys.join(", ")));
  return value;
}

function stringsAt(where: string, value: Json): string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string")
    ? value
    : refuse(where, t("an array of strings"));
}

function refuse(where: string, expected: string): never {
  throw new Error(t("{0} must be {1}.", where, expected));
}
