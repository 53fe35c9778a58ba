/** The `lens` key of a request file. No rule looks at it, so here the schema also reports what a session would refuse. */
import { DEFAULT_GUARD, type GuardOptions } from "../src/api/guard";
import { SCENARIOS } from "../src/session/lens";
import { DEFAULT_LIMITS } from "../src/session/tools/run";
import { AMOUNT, FLAG, type Schema, TEXT, TEXTS, about, closed } from "./parts";

const COUNT: Schema = { type: "integer", minimum: 2 };
const ABOVE_ZERO: Schema = { type: "number", exclusiveMinimum: 0 };
const ANSWERS = ["result", "results", "command"];

const SCENARIO_SUMMARIES: Record<string, string | undefined> = {
  "one-call": "Calls the first tool, then answers.",
  "parallel-calls": "Makes several calls with interleaved fragments, then answers.",
  "changing-arguments": "Calls one tool again and again with new arguments, then answers.",
  "no-progress": "Repeats one call until you step in.",
  cycle: "Goes round between calls without progress.",
  polling: "Repeats one call for as long as its result changes.",
  "self-repeat": "Repeats itself inside one reply.",
  "rate-limit": "Answers 429 first, so that the request is retried.",
  "cut-stream": "Drops the connection in the middle of a reply.",
  "broken-arguments": "Sends arguments that are no complete JSON.",
};

const PROCESS: Record<string, Schema> = {
  env: about("Environment variables for it.", { type: "object", additionalProperties: TEXT }),
  cwd: about("Its working folder, relative to this file.", TEXT),
  repeatable: about("It changes nothing, so it may run again. Without this, it counts as a write.", FLAG),
  timeoutSeconds: about("How long one call may take.", { ...ABOVE_ZERO, maximum: 86_400 }),
  maxOutputBytes: about("How much of its output is kept.", { ...ABOVE_ZERO, maximum: 16 * 1024 * 1024 }),
};

const TOOL: Schema = {
  ...closed({
    result: about("The same result for every call: a string, or any JSON."),
    results: about("Results that are given in turn. The last one repeats.", { type: "array", minItems: 1 }),
    command: about(
      "A program and its arguments, run without a shell once you approve. It reads the call's arguments on stdin, and writes its result to stdout.",
      { ...TEXTS, minItems: 1 },
    ),
    idempotencyKey: about("The arguments that identify a write. By default, the user's turn and all of them.", TEXTS),
    ...withDefaults(PROCESS, DEFAULT_LIMITS),
  }),
  not: { anyOf: ANSWERS.map((key) => ({ required: ANSWERS.filter((other) => other !== key) })) },
  errorMessage: "Give an object with only one of result, results and command.",
  defaultSnippets: [
    { label: "a fixed result", body: { result: "$1" } },
    { label: "results in turn", body: { results: ["$1", "$2"] } },
    { label: "a command", body: { command: ["${1:python3}", "${2:tool.py}"] } },
  ],
};

const SERVER: Schema = {
  ...closed({
    command: about("The program that starts the server.", { ...TEXT, minLength: 1 }),
    args: about("Its arguments.", TEXTS),
    type: about("Only stdio is supported.", { enum: ["stdio"] }),
    ...withDefaults(PROCESS, DEFAULT_LIMITS),
  }),
  required: ["command"],
  defaultSnippets: [{ label: "a server", body: { command: "${1:node}", args: ["${2:server.js}"] } }],
};

const GUARD = {
  remindAt: about("The counts of a repeat at which the model is reminded.", { type: "array", items: COUNT }),
  stopAt: about("The count of a repeat at which no further request is sent.", COUNT),
  maxRounds: about("The most requests since the last user turn.", AMOUNT),
  maxSeconds: about("The most time since the last user turn, without the time spent waiting for you.", AMOUNT),
  maxCostUsd: about("The most US dollars since the last user turn, at list prices.", AMOUNT),
  maxTokens: about("The most tokens since the last user turn.", AMOUNT),
  maxWrites: about("The most writes since the last user turn.", AMOUNT),
  exempt: about("Tools that may repeat without limit.", TEXTS),
} satisfies Record<keyof GuardOptions, Schema>;

function withDefaults(fields: Record<string, Schema>, defaults: object): Record<string, Schema> {
  const described = Object.entries(defaults).map(([key, value]: [string, unknown]) => {
    const markdownDescription = `${fields[key]?.markdownDescription ?? ""} The default is \`${JSON.stringify(value)}\`.`;
    return [key, { ...fields[key], markdownDescription, default: value }] as const;
  });
  return { ...fields, ...Object.fromEntries(described) };
}

export const LENS = about(
  "How **Run Kimi session** answers tools and guards the loop. It is never sent.",
  closed({
    tools: about("How each tool is answered, by name. You answer any other by hand.", {
      type: "object",
      additionalProperties: TOOL,
    }),
    mcpServers: about("MCP servers over stdio, by name. Their tools are added to the request.", {
      type: "object",
      additionalProperties: SERVER,
    }),
    guard: about("When a loop is reminded and stopped.", closed(withDefaults(GUARD, DEFAULT_GUARD))),
    forceOnce: about("A `tool_choice` that forces a call holds only for the first round of a turn.", FLAG),
    scenario: about("What the simulated model does. Kimi never sees it.", {
      enum: [...SCENARIOS],
      markdownEnumDescriptions: SCENARIOS.map((name) => SCENARIO_SUMMARIES[name] ?? ""),
    }),
  }),
);
