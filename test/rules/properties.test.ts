import assert from "node:assert/strict";
import fc from "fast-check";
import { Gap, UNKNOWN_KEYS, Unknown } from "../../src/lint/data";
import { fixAll } from "../../src/source/apply-fixes";
import { read } from "../support/lint";
import { asks, result, says, tool, user } from "../support/messages";
import { seeded } from "../support/seeded";
import { lintData, object } from "./cases";

const schema = object(
  {
    city: { type: "string", description: "A city.", enum: ["Oslo", "Rome"], maxLength: 9 },
    days: { type: "array", items: { $ref: "#/$defs/Day" }, minItems: 1 },
    note: { anyOf: [{ type: "string" }, { type: "null" }] },
  },
  { required: ["city"], $defs: { Day: object({ next: { $ref: "#/$defs/Day" } }, { required: [] }) } },
);
const image = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
const common = {
  messages: [user([{ type: "text", text: "Hi" }, image]), asks("a"), result("a"), says(), user()],
  tools: [tool("search", schema)],
  response_format: { type: "json_schema", json_schema: { name: "reply", schema: object({ a: { type: "string" } }) } },
  max_completion_tokens: 16000,
  stop: ["END"],
  logprobs: true,
  top_logprobs: 2,
};
const sound = fc.constantFrom(
  { ...common, model: "kimi-k3", reasoning_effort: "low", temperature: 1, tool_choice: "required" },
  {
    ...common,
    model: "kimi-k3",
    tools: [],
    messages: [{ role: "system", tools: common.tools }, ...common.messages],
    tool_choice: "required",
  },
  {
    ...common,
    model: "kimi-k2.6",
    thinking: { type: "disabled" },
    temperature: 0.6,
    tool_choice: { type: "function", function: { name: "search" } },
  },
);

function pathsIn(value, path = []) {
  const keys =
    typeof value === "object" && value !== null && !(value instanceof Unknown || value instanceof Gap)
      ? Object.keys(value)
      : [];
  return keys.flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])]);
}

/** Calls `change(owner, key, choice)` at a few places of a copy. */
function changed(choices, change) {
  return fc
    .tuple(sound, fc.array(fc.tuple(fc.nat(), choices), { minLength: 1, maxLength: 3 }))
    .map(([original, picks]) => {
      const request = JSON.parse(JSON.stringify(original));
      for (const [pick, choice] of picks) {
        const paths = pathsIn(request);
        const path = paths[pick % paths.length];
        change(
          path.slice(0, -1).reduce((value, key) => value[key], request),
          path.at(-1),
          choice,
        );
      }
      return request;
    });
}

const hidden = changed(fc.boolean(), (owner, key, wholly) => {
  if (!wholly) owner[key] = new Unknown("value");
  else if (Array.isArray(owner)) owner[key] = new Gap("...items");
  else Reflect.deleteProperty(Object.assign(owner, { [UNKNOWN_KEYS]: "...rest" }), key);
});

const WRONG = [undefined, null, true, 0, 1.5, "", "int", "json", "#", "function", [], ["a", 1], {}, { type: "array" }];
const broken = changed(fc.constantFrom(...WRONG), (owner, key, value) => (owner[key] = structuredClone(value)));

describe("properties of all the rules", () => {
  it("hiding any part of a sound request gives no error and no warning", () =>
    seeded(
      fc.property(hidden, (request) => {
        const loud = lintData(request, { kimiFile: true }).filter(({ severity }) => severity !== "hint");
        assert.deepEqual(
          loud.map(({ message }) => message),
          [],
        );
      }),
      2000,
    ));

  it("fixing any broken request leaves valid JSON, with no more errors than before", () =>
    seeded(
      fc.asyncProperty(broken, async (request) => {
        const before = await read(JSON.stringify(request, null, 2), { kimiFile: true });
        for (const problem of before.problems) assert.doesNotMatch(problem.message, /undefined|\[object|\{\d\}/);
        const { analysis } = fixAll(before, { unsafe: true });
        const errorsIn = ({ problems }) => problems.filter(({ severity }) => severity === "error").length;
        JSON.parse(analysis.text);
        assert.ok(errorsIn(analysis) <= errorsIn(before));
      }),
    ));
});
