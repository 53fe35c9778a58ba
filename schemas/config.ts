/** `kimi-lens.config.json`. A test holds it to what the config's reader accepts. */
import type { ModelOverride } from "../src/api/custom-models";
import { MODELS, SAMPLING_FIELDS } from "../src/api/models";
import { ALL_RULES } from "../src/source/catalogue";
import { AMOUNT, FLAG, type Schema, TEXT, TEXTS, about, closed, oneOf } from "./parts";

const LEVEL = oneOf({
  error: "It fails `kimi-lens check`, and holds a session's send.",
  warning: "It is underlined, and listed in Problems.",
  hint: "It is marked with dots, and not listed in Problems.",
  off: "It is not reported.",
});

const WORD: Schema = { type: "string", minLength: 1 };
const TOKENS: Schema = { type: "integer", minimum: 1 };

/** In a row, null forgets a fact that was inherited. */
function orNull(fields: Record<string, Schema>): Schema {
  const nullable = ({ type, enum: values, ...rest }: Schema): Schema =>
    values ? { ...rest, enum: [...values, null] } : { ...rest, type: [String(type), "null"] };
  return closed(Object.fromEntries(Object.entries(fields).map(([key, schema]) => [key, nullable(schema)])));
}

const ROW = orNull({
  extends: about("The model whose facts this row starts from.", WORD),
  status: about(
    "The table decides this, never the clock.",
    oneOf({ current: "In service.", retiring: "Its end is announced.", retired: "The API answers 404." }),
  ),
  retirement: about("The day or month of the retirement, such as `2026-12`.", WORD),
  successor: about("The model that a fix switches to.", WORD),
  kimiCode: about("The id belongs to the Kimi Code subscription.", FLAG),
  contextTokens: about("The size of the context window.", TOKENS),
  defaultCompletionTokens: about("The budget of a reply if the request sets none.", TOKENS),
  maxCompletionTokens: about("The largest budget of a reply.", TOKENS),
  usd: about(
    "US dollars per million tokens.",
    orNull({ input: AMOUNT, cached: AMOUNT, output: AMOUNT, cacheWrite5m: AMOUNT, cacheWrite1h: AMOUNT }),
  ),
  thinking: about(
    "Whether the model thinks.",
    oneOf({ optional: "Until the request switches it off.", always: "It cannot be switched off.", never: "Never." }),
  ),
  thinkingControl: about("The request field that controls thinking.", { enum: ["reasoning_effort", "thinking"] }),
  efforts: about("The values of `reasoning_effort`, weakest first.", { type: "array", items: WORD }),
  keepsReasoning: about(
    "When the reasoning of earlier turns is read.",
    oneOf({ always: "Always.", "on-request": 'Only with `thinking.keep: "all"`.' }),
  ),
  fixed: about(
    "The only value that each sampling field may have.",
    orNull(
      Object.fromEntries([...SAMPLING_FIELDS, "temperatureWithoutThinking"].map((key) => [key, { type: "number" }])),
    ),
  ),
  forcedChoiceWhileThinking: about("The kinds of `tool_choice` that can force a call while the model thinks.", {
    type: "array",
    items: { enum: ["required", "named"] },
  }),
  dynamicTools: about("Whether a system message may declare `tools`.", FLAG),
} satisfies Record<keyof ModelOverride, Schema>);

export const CONFIG: Schema = {
  title: "Kimi Lens config",
  allowComments: true,
  allowTrailingCommas: true,
  ...closed({
    $schema: { doNotSuggest: true },
    rules: about(
      "The level of each rule that you want to change.",
      closed(Object.fromEntries(ALL_RULES.map((rule) => [rule.id, about(rule.summary(), LEVEL)]))),
    ),
    defaultModel: about("The model of requests that name none.", TEXT),
    ignore: about("Files that are not checked, as in `.gitignore`, relative to this file.", TEXTS),
    models: about("Rows to add to the model table, or to change in it, by model id.", {
      type: "object",
      additionalProperties: ROW,
      defaultSnippets: [{ label: "a new model", body: { "${1:kimi-next}": { extends: MODELS[0].id } } }],
    }),
  }),
};
