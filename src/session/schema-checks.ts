/** Kimi drops the parts of a schema that it cannot enforce, so what it sends is checked against the schema as written. */
import { runInNewContext } from "node:vm";
import { type Schema, type ValidationResult, Validator } from "@cfworker/json-schema";
import { t } from "@vscode/l10n";
import { isRecord, parseExact, stringifyExact, tryParse } from "../api/json";
import { excerpt, messageOf } from "../api/text";
import type { ChatRequest } from "../api/wire";
import { valueAt } from "../lint/data";
import { declaredTools } from "../lint/tools";
import type { CallState } from "../timeline/state";
import { Doubles } from "./doubles";

const LONGEST_CHECK_MS = 3000;
const DEEPEST_ARGUMENTS = 200;

/** Why a call must not run, as the model is told it. */
export function refusalOf(call: CallState, request: ChatRequest): string | undefined {
  if (request.tool_choice === "none")
    return "Error: the tool did not run, because tool_choice is none. Answer in text.";
  const tools = declaredTools(request);
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool)
    return `Error: there is no tool named ${JSON.stringify(excerpt(call.name))}. The tools are: ${stringifyExact(tools.map(({ name }) => name))}.`;
  const args = tryParse(call.arguments);
  if (args === undefined)
    return "Error: the tool did not run, because its arguments are not complete JSON. Send the call again.";
  if (isDeeperThan(args, DEEPEST_ARGUMENTS))
    return `Error: the tool did not run, because its arguments are nested more than ${DEEPEST_ARGUMENTS} deep.`;

  try {
    const misfit = misfitOf(call.arguments, valueAt(request, [...tool.path, "function", "parameters"]));
    return misfit && `Error: the tool did not run, because its arguments do not fit its schema. At ${misfit}`;
  } catch (error) {
    return `Error: the tool did not run, because its schema cannot be checked: ${excerpt(messageOf(error), 200)}`;
  }
}

/** Undefined if the request has no `json_schema`. */
export function checkOutput(answer: string, request: ChatRequest): { problem?: string } | undefined {
  if (valueAt(request, ["response_format", "type"]) !== "json_schema") return undefined;
  if (tryParse(answer) === undefined)
    return { problem: t("The answer is not JSON, although the request has a json_schema.") };
  try {
    const misfit = misfitOf(answer, valueAt(request, ["response_format", "json_schema", "schema"]));
    return { problem: misfit && t("The answer does not fit the json_schema. At {0}", misfit) };
  } catch (error) {
    return { problem: t("The answer cannot be checked against the json_schema: {0}", excerpt(messageOf(error), 200)) };
  }
}

/** The place and the fault. Throws on a schema that is itself at fault. */
function misfitOf(json: string, schema: unknown): string | undefined {
  if (schema == null) return undefined;
  const exact = parseExact(json);
  const numbers = new Doubles([exact, schema]);
  const value: unknown = JSON.parse(numbers.stringify(exact));
  const validator = new Validator(JSON.parse(numbers.stringify(schema), forValidator) as Schema, "2020-12");
  // A pattern can backtrack for hours on the model's text, and only a script's timeout can interrupt it.
  const run = { validate: () => validator.validate(value) };
  const { errors } = runInNewContext("validate()", run, { timeout: LONGEST_CHECK_MS }) as ValidationResult;
  // "False boolean schema" says less than the error around it, which names the property.
  const innermost = errors.findLast(({ keyword }) => keyword !== "false") ?? errors[0];
  return innermost && `${innermost.instanceLocation}: ${excerpt(numbers.restoredIn(innermost.error), 400)}`;
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1));
}

function forValidator(key: string, value: unknown): unknown {
  if (isRecord(value)) return withNumericBounds(value);
  if (typeof value !== "string") return value;
  // `format` only annotates, and the validator's pattern for a URL can run for minutes.
  if (key === "format") return undefined;
  // It compiles patterns as Unicode, where a needless escape such as \- is an error.
  const spelledOut = (escape: string, sign?: string) => (sign ? `\\x${sign.charCodeAt(0).toString(16)}` : escape);
  return key === "pattern" ? value.replace(/\\(?:([ -/:-@[-`{-~])|.)/g, spelledOut) : value;
}

/** In draft 4, and so in tools made from OpenAPI 3.0, `exclusiveMinimum` is a flag on `minimum`. */
function withNumericBounds(schema: Record<string, unknown>): Record<string, unknown> {
  for (const [flag, bound] of Object.entries({ exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" }))
    if (typeof schema[flag] === "boolean") schema[flag] = schema[flag] ? schema[bound] : undefined;
  return schema;
}
