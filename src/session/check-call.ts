import { type Schema, Validator } from "@cfworker/json-schema";
import { stringifyExact, tryParse } from "../api/json";
import { excerpt, messageOf } from "../api/text";
import type { ChatRequest } from "../api/wire";
import { valueAt } from "../lint/data";
import { declaredTools } from "../lint/tools";
import type { CallState } from "../timeline/state";

/**
 * Why a call must not run, as the model is told it. Kimi drops the parts of a schema that it cannot enforce,
 * so the arguments are checked against the schema as it was written.
 */
export function refusalOf(call: CallState, request: ChatRequest): string | undefined {
  const tools = declaredTools(request);
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool)
    return `Error: there is no tool named ${JSON.stringify(excerpt(call.name))}. The tools are: ${stringifyExact(tools.map(({ name }) => name))}.`;
  const args = tryParse(call.arguments);
  if (args === undefined)
    return "Error: the tool did not run, because its arguments are not complete JSON. Send the call again.";

  const parameters = valueAt(request, [...tool.path, "function", "parameters"]);
  if (parameters == null) return undefined;
  try {
    const { errors } = new Validator(
      JSON.parse(stringifyExact(parameters), forValidator) as Schema,
      "2020-12",
    ).validate(args);
    const innermost = errors.at(-1);
    return (
      innermost &&
      `Error: the tool did not run, because its arguments do not fit its schema. At ${innermost.instanceLocation}: ${innermost.error}`
    );
  } catch (error) {
    return `Error: the tool did not run, because its schema cannot be checked: ${excerpt(messageOf(error), 200)}`;
  }
}

function forValidator(key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  // `format` only annotates, and the validator's pattern for a URL can run for minutes.
  if (key === "format") return undefined;
  // It compiles patterns as Unicode, where a needless escape such as \- is an error.
  const spelledOut = (escape: string, sign?: string) => (sign ? `\\x${sign.charCodeAt(0).toString(16)}` : escape);
  return key === "pattern" ? value.replace(/\\(?:([ -/:-@[-`{-~])|.)/g, spelledOut) : value;
}
