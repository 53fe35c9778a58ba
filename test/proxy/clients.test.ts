/** Clients that we did not write, unmodified, through the built proxy. */
import assert from "node:assert/strict";
import { setImmediate as nextTurn } from "node:timers/promises";
import { createMoonshotAI } from "@ai-sdk/moonshotai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import OpenAI from "openai";
import { z } from "zod";
import { readRecording } from "../../src/proxy/recording";
import { completionOf, framesOf } from "../../src/simulator/wire";
import { useScratchFolder } from "../support/cli";
import { KEY, call, calling, replyWith, result, saying, startUpstream, startWatch, useCleanup, user } from "./support";

const PARAMETERS = { type: "object", properties: { port: { type: "string" } }, required: ["port"] };
const TOOLS = [{ type: "function", function: { name: "get_tide", parameters: PARAMETERS } }];
const PROMPT = "When is high tide in 青岛 and Brest?";
const ANSWER = "High tide is at noon 🌊.";
const SCRIPT = [
  calling(call("get_tide:0", "get_tide", '{"port": "青岛"}'), call("get_tide:1", "get_tide", '{"port": "Brest"}')),
  calling(call("get_tide:2", "get_tide", '{"port": "Hull"}')),
  saying(ANSWER),
];

const roundOf = ({ messages }) => messages.filter(({ role }) => role === "assistant").length;

async function openAiLoop(options, ask) {
  const client = new OpenAI({ apiKey: KEY, ...options });
  const messages = [user(PROMPT)];
  for (;;) {
    const message = await ask(client.chat.completions, { model: "kimi-k3", messages, tools: TOOLS });
    messages.push(message);
    if (!message.tool_calls?.length) return { text: message.content, messages };
    for (const { id } of message.tool_calls) messages.push(result(id, `noon for ${id}`));
  }
}

const whole = async (completions, body) => (await completions.create(body)).choices[0].message;
const byHelper = (completions, body) => completions.stream(body).finalMessage();

async function byChunks(completions, body) {
  const message = { role: "assistant", content: "", reasoning_content: "", tool_calls: undefined };
  for await (const { choices } of await completions.create({ ...body, stream: true })) {
    const { content = "", reasoning_content: reasoning = "", tool_calls: fragments = [] } = choices[0]?.delta ?? {};
    message.content += content;
    message.reasoning_content += reasoning;
    for (const { index, id, function: fn } of fragments)
      ((message.tool_calls ??= [])[index] ??= call(id, fn.name, "")).function.arguments += fn.arguments;
  }
  return message;
}

async function vercelLoop(options, generate) {
  const model = createMoonshotAI({ apiKey: KEY, ...options })("kimi-k3");
  const tools = {
    get_tide: tool({ inputSchema: z.object({ port: z.string() }), execute: async ({ port }) => `noon in ${port}` }),
  };
  return { text: await (await generate({ model, tools, prompt: PROMPT, stopWhen: stepCountIs(5) })).text };
}

const AGENTS = {
  "the openai SDK": (options) => openAiLoop(options, whole),
  "the openai SDK, streaming": (options) => openAiLoop(options, byChunks),
  "the Vercel AI SDK": (options) => vercelLoop(options, generateText),
  "the Vercel AI SDK, streaming": (options) => vercelLoop(options, streamText),
};

describe("an unmodified client, through the proxy", () => {
  const keep = useCleanup();
  const scratch = useScratchFolder();

  async function watchOf(handle, options = {}) {
    const upstream = keep(await startUpstream(handle));
    return { upstream, watch: keep(await startWatch(upstream.baseUrl, options)) };
  }

  for (const [name, run] of Object.entries(AGENTS)) {
    it(`${name} runs a tool loop, and sends and receives the same bytes as without it`, async () => {
      const replies = [];
      const { upstream, watch } = await watchOf((response, seen) => {
        const body = seen.json();
        const message = SCRIPT[roundOf(body)];
        const pieces = (replies[roundOf(body)] ??= body.stream
          ? [...framesOf(body, message)]
          : [JSON.stringify(completionOf(body, message))]);
        response.writeHead(200, { "content-type": body.stream ? "text/event-stream" : "application/json" });
        for (const piece of pieces) response.write(piece);
        response.end();
      });
      const receivedFrom = async (baseURL) => {
        const bodies = [];
        const copying = async (...args) => {
          const response = await fetch(...args);
          bodies.push(response.clone().arrayBuffer());
          return response;
        };
        assert.equal((await run({ baseURL, fetch: copying })).text, ANSWER);
        return (await Promise.all(bodies)).map((bytes) => Buffer.from(bytes));
      };
      const [direct, relayed] = [await receivedFrom(upstream.baseUrl), await receivedFrom(watch.url)];
      assert.equal(relayed.length, 3);
      assert.deepEqual(relayed, direct);
      const sent = upstream.requests.map(({ bytes, headers }) => ({ ...headers, host: undefined, bytes }));
      assert.deepEqual(sent.slice(3), sent.slice(0, 3));

      await watch.close();
      const [{ exchanges, timeline }, ...others] = watch.state.conversations;
      assert.deepEqual(others, []);
      assert.deepEqual(
        timeline.entries.map(({ message }) => message),
        SCRIPT,
      );
      assert.ok(timeline.entries.flatMap(({ calls }) => calls).every((each) => /^noon/.test(each.result.content)));
      const complaints = exchanges.flatMap(({ sent }) => [
        sent.altered,
        sent.resend,
        ...sent.findings.filter(({ severity }) => severity !== "hint"),
      ]);
      assert.deepEqual(complaints.filter(Boolean), []);
    });
  }

  it("an agent on the openai SDK's .stream() helper is told that it lost its reasoning", async () => {
    const { watch } = await watchOf((response, seen) => replyWith(response, seen.json(), SCRIPT[roundOf(seen.json())]));
    await openAiLoop({ baseURL: watch.url }, byHelper);
    await watch.close();
    const [{ kind, message, before, after }, ...others] =
      watch.state.conversations[0].exchanges[1].sent.altered.alterations;
    assert.deepEqual([kind, before, after, others], ["dropped-reasoning", SCRIPT[0].reasoning_content, "", []]);
    assert.match(message, /lost the reply's reasoning.*\.stream\(\) helper/);
  });

  it("the SDK's own retry shows as one, and its retries end at the guard's refusal", async () => {
    const { upstream, watch } = await watchOf(
      (response, seen) =>
        upstream.requests.length === 2
          ? response.writeHead(503, { "retry-after-ms": "1" }).end()
          : replyWith(response, seen.json(), SCRIPT[1]),
      { enforce: true, limits: { stopAt: 3 } },
    );
    await assert.rejects(openAiLoop({ baseURL: watch.url }, whole), { status: 400, code: "loop_guard" });
    await watch.close();
    const { exchanges } = watch.state.conversations[0];
    assert.deepEqual(
      exchanges.map(({ settled }) => settled.outcome),
      ["answered", "failed", "answered", "answered", "blocked"],
    );
    assert.deepEqual(
      exchanges.map(({ sent }) => sent.resend?.retry),
      [undefined, undefined, 1, undefined, undefined],
    );
  });

  it("50 concurrent streams with one prompt stay in their own conversations, with nothing lost", async () => {
    const AGENT_COUNT = 50;
    const waiting = [];
    let replies = 0;
    const journal = scratch.path("watch.jsonl");
    const { watch } = await watchOf(
      async (response, seen) => {
        const body = seen.json();
        const message = {
          ...SCRIPT[roundOf(body)],
          reasoning_content: `思考 ${++replies}: ${"and so on, ".repeat(5)}`,
        };
        // All the first streams are open at once, and then they drift apart.
        if (roundOf(body) === 0)
          await new Promise((go) => waiting.push(go) === AGENT_COUNT && waiting.forEach((each) => each()));
        response.writeHead(200, { "content-type": "text/event-stream" });
        const bytes = Buffer.from([...framesOf(body, message)].join(""));
        for (let start = 0, size = 300 + 41 * (replies % 50); start < bytes.length; start += size) {
          response.write(bytes.subarray(start, start + size));
          await nextTurn();
        }
        response.end();
      },
      { journal },
    );
    const runs = await Promise.all(
      Array.from({ length: AGENT_COUNT }, () => openAiLoop({ baseURL: watch.url }, byChunks)),
    );
    await watch.close();

    const inOrder = (conversations) => conversations.map((messages) => JSON.stringify(messages)).sort();
    const received = inOrder(runs.map(({ messages }) => messages.filter(({ role }) => role === "assistant")));
    for (const { conversations } of [watch.state, readRecording(journal).watch]) {
      assert.deepEqual(
        inOrder(conversations.map(({ timeline }) => timeline.entries.map(({ message }) => message))),
        received,
      );
      assert.ok(conversations.every(({ exchanges }) => exchanges.every(({ sent }) => !sent.altered)));
    }
    assert.equal(new Set(received).size, AGENT_COUNT);
  });
});
