import assert from "node:assert/strict";
import { refusalOf } from "../../src/session/schema-checks";
import { Session } from "../../src/session/session";
import { startSimulator } from "../../src/simulator/server";
import { readCapture } from "../../src/stream/capture";
import { asks, kimi, result, tool, user } from "../support/messages";

describe("the simulator", () => {
  let simulator;
  before(async () => (simulator = await startSimulator()));
  after(() => simulator.close());
  const post = (body, scenario = "one-call") =>
    fetch(`${simulator.connection(scenario).baseUrl}/chat/completions`, { method: "POST", body: JSON.stringify(body) });

  it("streams in Kimi's order, with the fragments of parallel calls interleaved", async () => {
    const tools = [tool("search", { type: "object", properties: { query: { type: "string" } } })];
    const text = await (
      await post(kimi([user()], { tools, stream: true, stream_options: { include_usage: true } }), "parallel-calls")
    ).text();
    const chunks = text
      .split("\n\n")
      .slice(0, -2)
      .map((line) => JSON.parse(line.slice("data: ".length)));
    const deltas = chunks.flatMap(({ choices }) => choices.map(({ delta }) => delta));
    assert.deepEqual(deltas[0], { role: "assistant", content: "" });
    assert.equal(deltas.findLast((delta) => "reasoning_content" in delta).reasoning_content, "");
    assert.match(deltas.flatMap((delta) => delta.tool_calls?.[0].index ?? []).join(""), /^010101/);
    assert.deepEqual([chunks.at(-1).choices, chunks.at(-1).usage], [[], chunks.at(-2).choices[0].usage]);
    assert.deepEqual(
      readCapture(text).message.tool_calls.map((call) => call.function.arguments),
      ['{"query":"query 1"}', '{"query":"query 2"}'],
    );
  });

  it("makes up arguments that fit the schema", async () => {
    const properties = {
      n: { type: "integer", minimum: 5 },
      unit: { type: "string", enum: ["c", "f"] },
      tags: { type: "array", minItems: 2, items: { $ref: "#/$defs/tag" } },
      either: { anyOf: [{ type: "boolean" }] },
    };
    const request = kimi([user()], {
      tools: [
        tool("search", {
          type: "object",
          properties,
          required: Object.keys(properties),
          $defs: { tag: { type: "string", maxLength: 3 } },
        }),
      ],
    });
    const [call] = (await (await post(request)).json()).choices[0].message.tool_calls;
    assert.equal(refusalOf(call.function, request), undefined);
  });

  it("answers a request without tools, in JSON if it is asked to", async () => {
    const { choices } = await (await post(kimi([user()], { response_format: { type: "json_object" } }))).json();
    assert.match(JSON.parse(choices[0].message.content).answer, /simulated/);
  });

  const scenarios = {
    cycle: ({ ending }) => assert.deepEqual([ending.repeat.period, ending.repeat.count], [2, 9]),
    polling: ({ entries }) =>
      assert.deepEqual(
        entries.map(({ calls }) => calls[0]?.previous?.content),
        [undefined, "queued", undefined, undefined],
      ),
    "self-repeat": ({ entries }) => assert.match(entries[1].selfRepeat.passage, /^Wait/),
    "rate-limit": ({ entries }) => assert.equal(entries[0].attempts[0].failure.kind, "rate-limit"),
    "cut-stream": ({ entries }) => assert.match(entries[0].attempts[0].failure.cause, /cut off/),
    "broken-arguments": ({ entries }) =>
      assert.deepEqual(
        entries.map(({ calls }) => calls[0]?.result.source),
        ["refused", "lens", undefined],
      ),
  };
  for (const [scenario, check] of Object.entries(scenarios)) {
    it(`plays ${scenario}`, async () => {
      const session = new Session({ connection: simulator.connection(scenario), onEvent() {}, async sleep() {} });
      const tools = [tool("search", { type: "object", properties: { q: { type: "string" } } })];
      const lens = { tools: { search: { results: scenario === "cycle" ? ["none"] : ["queued", "done"] } } };
      const { kind } = await session.start(kimi([user()], { tools, lens }), { title: "" });
      assert.equal(kind, scenario === "cycle" ? "repeat" : "completed");
      check(session.timeline);
    });
  }

  const refused = {
    "Not found the model kimi-latest": { model: "kimi-latest" },
    "invalid temperature: only 1 is allowed": { temperature: 0.6 },
    "invalid temperature: only 0.6 is allowed": { temperature: 1, reasoning_effort: "none" },
    "only type=enabled is allowed": { model: "kimi-k2.7-code", thinking: { type: "disabled" } },
    "'required' is incompatible with thinking": {
      model: "kimi-k2.6",
      tools: [tool("search")],
      tool_choice: "required",
    },
    "role 'developer' is not allowed": { messages: [{ role: "developer", content: "Hi" }] },
    "position 0 with role 'user' must not be empty": { messages: [user("")] },
    "must not be longer than 32, but got 33": { stop: "好".repeat(11) },
    "not a valid moonshot flavored json schema": { tools: [tool("search", { type: "object", required: "q" })] },
  };
  for (const [words, fields] of Object.entries(refused)) {
    it(`refuses with "${words}"`, async () => {
      const { error } = await (await post(kimi([user()], fields))).json();
      assert.ok(error.message.includes(words), error.message);
    });
  }

  const broken = [
    [[user(), result("a")], "tool_call_id  is not found"],
    [[asks("a"), result("a"), result("a")], "tokenization failed"],
    [[asks("a", "a")], "tool call id a is duplicated"],
    [[asks("a", "b"), result("a"), user()], "did not have response messages: search:1"],
  ];
  for (const [messages, words] of broken) {
    it(`answers 400 "${words}"`, async () => {
      const response = await post(kimi(messages));
      const { error } = await response.json();
      assert.deepEqual([response.status, error.type], [400, "invalid_request_error"]);
      assert.ok(error.message.startsWith("Invalid request: ") && error.message.endsWith(words), error.message);
    });
  }
});
