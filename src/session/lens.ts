/** Reads a request file into what is sent and its `lens` key, which never is. */
import { t } from "@vscode/l10n";
import { DEFAULT_GUARD, type GuardOptions } from "../api/guard";
import { type Json, type JsonObject, isJsonObject, stringifyExact } from "../api/json";
import type { ChatRequest } from "../api/wire";
import type { ToolLimits } from "./tools/run";

export interface ProcessSpec {
  command: [string, ...string[]];
  /** Relative to the request file's folder. */
  cwd?: string;
  env: Record<string, string>;
}

interface RunSpec {
  repeatable?: boolean;
  limits: Partial<ToolLimits>;
}

/** With neither `results` nor `process`, it holds the settings of an MCP tool. */
export interface ToolSpec extends RunSpec {
  /** Given in turn; the last one repeats. */
  results?: string[];
  process?: ProcessSpec;
  idempotencyKey?: string[];
}

export const SCENARIOS = [
  "one-call",
  "parallel-calls",
  "changing-arguments",
  "no-progress",
  "cycle",
  "polling",
  "self-repeat",
  "rate-limit",
  "cut-stream",
  "broken-arguments",
] as const;
export type Scenario = (typeof SCENARIOS)[number];

export interface Lens {
  tools: Map<string, ToolSpec>;
  mcpServers: Map<string, ProcessSpec & RunSpec>;
  guard: GuardOptions;
  scenario: Scenario;
}

const RUN_KEYS = ["env", "cwd", "repeatable", "timeoutSeconds", "maxOutputBytes"];
/** A day, which is well within what a timer can count, and a result that is larger than any context window. */
const HIGHEST_LIMITS: ToolLimits = { timeoutSeconds: 86_400, maxOutputBytes: 16 * 1024 * 1024 };

export function readRequest(body: Json): { request: ChatRequest; lens: Lens } {
  if (!isJsonObject(body) || !Array.isArray(body.messages)) throw new Error(t('A request needs a "messages" array.'));
  if (typeof body.model !== "string" || body.model === "") throw new Error(t('The request names no "model".'));
  return { request: { ...body, model: body.model, messages: body.messages }, lens: readLens(body.lens) };
}

export function readLens(written: Json | undefined): Lens {
  const lens = objectAt("lens", written, ["tools", "mcpServers", "guard", "forceOnce", "scenario"]);
  const mcpServers = mapAt("lens.mcpServers", lens.mcpServers, readServer);
  const tools = mapAt("lens.tools", lens.tools, (where, spec) => readTool(where, spec, mcpServers.size > 0));
  flagAt("lens.forceOnce", lens.forceOnce);
  const scenario =
    SCENARIOS.find((name) => name === (lens.scenario ?? SCENARIOS[0])) ??
    refuse("lens.scenario", t("one of {0}", SCENARIOS.join(", ")));
  return { tools, mcpServers, guard: readGuard(lens.guard), scenario };
}

function readTool(where: string, written: Json | undefined, mayBeMcp: boolean): ToolSpec {
  const spec = objectAt(where, written, ["result", "results", "command", "idempotencyKey", ...RUN_KEYS]);
  const { result, results, command, idempotencyKey } = spec;
  const answers = [result, results, command].filter((value) => value !== undefined).length;
  if (answers > 1 || (answers === 0 && !mayBeMcp))
    refuse(where, t("an object with exactly one of result, results and command"));
  const list = result === undefined ? results : [result];
  if (list !== undefined && (!Array.isArray(list) || list.length === 0))
    refuse(`${where}.results`, t("an array with at least one item"));
  return {
    ...readRun(where, spec),
    results: list?.map((each) => (typeof each === "string" ? each : stringifyExact(each))),
    process: command === undefined ? undefined : readProcess(where, spec, stringsAt(`${where}.command`, command)),
    idempotencyKey: idempotencyKey === undefined ? undefined : stringsAt(`${where}.idempotencyKey`, idempotencyKey),
  };
}

/** The form that other MCP clients take, so that an entry can be pasted. */
function readServer(where: string, written: Json | undefined): ProcessSpec & RunSpec {
  if (isJsonObject(written) && (written.url !== undefined || (written.type ?? "stdio") !== "stdio"))
    refuse(where, t("a server that runs over stdio, with a command"));
  const spec = objectAt(where, written, ["command", "args", "type", ...RUN_KEYS]);
  const words = [textAt(`${where}.command`, spec.command), ...stringsAt(`${where}.args`, spec.args ?? [])];
  return { ...readRun(where, spec), ...readProcess(where, spec, words) };
}

function readProcess(where: string, { env, cwd }: JsonObject, [program, ...args]: string[]): ProcessSpec {
  if (!program) refuse(`${where}.command`, t("a program to run"));
  return {
    command: [program, ...args],
    cwd: cwd === undefined ? undefined : textAt(`${where}.cwd`, cwd),
    env: Object.fromEntries(mapAt(`${where}.env`, env, textAt)),
  };
}

function readRun(where: string, spec: JsonObject): RunSpec {
  const limits: Partial<ToolLimits> = {};
  for (const key of ["timeoutSeconds", "maxOutputBytes"] as const) {
    const value = spec[key];
    if (value === undefined) continue;
    if (typeof value !== "number" || value <= 0 || value > HIGHEST_LIMITS[key])
      refuse(`${where}.${key}`, t("a number above 0, and at most {0}", HIGHEST_LIMITS[key]));
    limits[key] = value;
  }
  return { repeatable: flagAt(`${where}.repeatable`, spec.repeatable), limits };
}

export function readGuard(written: Json | undefined): GuardOptions {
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

function mapAt<T>(
  where: string,
  value: Json | undefined,
  read: (where: string, item: Json | undefined) => T,
): Map<string, T> {
  return new Map(Object.entries(objectAt(where, value)).map(([key, item]) => [key, read(`${where}.${key}`, item)]));
}

function flagAt(where: string, value: Json | undefined): boolean | undefined {
  return value === undefined || typeof value === "boolean" ? value : refuse(where, t("true or false"));
}

function textAt(where: string, value: Json | undefined): string {
  return typeof value === "string" ? value : refuse(where, t("a string"));
}

function stringsAt(where: string, value: Json): string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string")
    ? value
    : refuse(where, t("an array of strings"));
}

function refuse(where: string, expected: string): never {
  throw new Error(t("{0} must be {1}.", where, expected));
}
