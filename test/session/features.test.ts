import assert from "node:assert/strict";
import { MODELS } from "../../src/api/models";
import { historyOf } from "../../src/session/history";
import { Session } from "../../src/session/session";
import { fragmentsOf } from "../../src/timeline/fragments";
import { gaugesOf } from "../../src/timeline/gauges";
import { reduce, reduceAll } from "../../src/timeline/reducer";
import { EMPTY_TIMELINE, lastRound } from "../../src/timeline/state";
import { call, kimi, says, tool, user } from "../support/messages";
import { answers, calls, finish, frame, hangs, refuses, streams } from "../support/mock-api";
import { KEY, useSession } from "./harness";

const searching = (lens = {}, more = {}) =>
  kimi([user()], { tools: [tool("search")], lens: { tools: { search: { result: "Found." } }, ...lens }, ...more });

describe("Kimi's features in a session", () => {
  const h = useSession();
  const sent = (field) => h.api.requests.map(({ body }) => body[field]);

  it("sends reasoning_effort and prompt_cache_key with every request", async () => {
    await h.start(searching({}, { reasoning_effort: "low", prompt_cache_key: "k" }), calls(call("a")), answers("Done"));
    assert.deepEqual([...sent("reasoning_effort"), ...sent("prompt_cache_key")], ["low", "low", "k", "k"]);
  });

  it("preserves the thinking of every turn", async () => {
    await h.start(searching({}, { model: "kimi-k2.6", thinking: { keep: "all" } }), calls(call("a")), answers("Done"));
    await h.session.say("More.");
    assert.deepEqual(
      sent("messages")[2].flatMap((message) => message.reasoning_content ?? []),
      ["Look it up.", "Done."],
    );
  });

  it("answers a tool that a dynamic tool message declares, and keeps that message", async () => {
    const messages = [user(), { role: "system", tools: [tool("search")] }];
    await h.start(searching({}, { tools: undefined, messages }), calls(call("a")), answers("Done"));
    assert.deepEqual([sent("messages")[1].slice(0, 2), h.results()], [messages, ["Found."]]);
  });

  it("keeps a forcing tool_choice, and names it when the guard stops", async () => {
    const { reason } = await h.start(
      searching({ guard: { stopAt: 2 } }, { tool_choice: "required" }),
      calls(call("a")),
    );
    assert.deepEqual(sent("tool_choice"), ["required", "required"]);
    assert.match(reason, /lens.forceOnce/);
  });

  it("forces only the first call of each turn under forceOnce", async () => {
    const named = { type: "function", function: { name: "search" } };
    const request = searching({ forceOnce: true }, { tool_choice: named, reasoning_effort: "none" });
    await h.start(request, calls(call("a")), answers("Done"));
    await h.session.say("More.");
    assert.deepEqual(sent("tool_choice"), [named, "auto", named]);
  });

  it("runs no tool under tool_choice none", async () => {
    await h.start(searching({}, { tool_choice: "none" }), calls(call("a")), answers("Done"));
    assert.match(h.results()[0], /tool_choice is none/);
  });

  it("refuses arguments that are nested without end, or that a pattern would take hours over", async () => {
    const tools = [tool("search", { type: "object", properties: { q: { type: "string", pattern: "^(a+)+$" } } })];
    const deep = call("a", "search", `{"x":${"[".repeat(1e4)}${"]".repeat(1e4)}}`);
    await h.start(
      searching({}, { tools }),
      calls(deep, call("b", "search", `{"q":"${"a".repeat(60)}!"}`)),
      answers("Done"),
    );
    assert.match(h.results().join(), /nested more than 200 deep.*cannot be checked.*timed out/);
  });

  it("checks the answer against its json_schema, prefix included", async () => {
    const schema = {
      type: "object",
      properties: { n: { type: "integer" } },
      required: ["n"],
      additionalProperties: false,
    };
    const ask = (answer, ...more) =>
      h.start(
        kimi([user(), ...more], { response_format: { type: "json_schema", json_schema: { name: "a", schema } } }),
        answers(answer),
      );
    assert.equal((await ask("1}", says('{"n":', { partial: true }))).kind, "completed");
    assert.deepEqual(lastRound(h.session.timeline).output, { problem: undefined });
    for (const [answer, problem] of [
      ['{"n":"1"}', /#\/n.*integer/],
      ['{"n":1,"extra":2}', /"extra"/],
      ["One", /not JSON/],
    ]) {
      const { kind, reason } = await ask(answer);
      assert.deepEqual([kind, historyOf(h.session.timeline).at(-1).content], ["invalid-output", answer]);
      assert.match(reason, problem);
    }
  });
});

describe("what a session shows", () => {
  const h = useSession();

  it("has a gauge for each budget that is set, and for the context window", async () => {
    await h.start(searching({ guard: { maxTokens: 5000, maxWrites: 2 } }), calls(call("a")), answers("Done"));
    const texts = Object.fromEntries(gaugesOf(h.session.timeline).map(({ id, text }) => [id, text]));
    assert.match(texts.maxSeconds, /^0:\d\d of 30:00$/);
    assert.deepEqual(
      [texts.maxRounds, texts.maxCostUsd, texts.maxTokens, texts.maxWrites, texts.context],
      ["2 of 50", "$0.0068 of $5.00", "2,200 of 5,000", "0 of 2", "1,100 of 1,048,576"],
    );
  });

  it("takes prices and the window from the user's rows, and stores no other row", async () => {
    h.api.script(answers("Done"));
    const row = { id: "kimi-next", status: "current", contextTokens: 2000, usd: { input: 1, cached: 1, output: 10 } };
    const session = new Session({ connection: { baseUrl: h.api.baseUrl, simulated: false }, onEvent() {} });
    await session.start(kimi([user()], { model: row.id }), { title: "", models: [...MODELS, row] });
    const { models, total } = session.timeline;
    assert.deepEqual([models, total.costUsd, gaugesOf(session.timeline).at(-1).text], [[row], 0.002, "1,100 of 2,000"]);
  });

  it("counts a changing result as progress, and keeps the result before it", async () => {
    const results = ["queued", '{"a":1,"b":2}', '{"b":2, "a":1}', "done"];
    await h.start(
      searching({ tools: { search: { results } } }),
      ...results.map(() => calls(call("a"))),
      answers("Done"),
    );
    assert.deepEqual(
      h.session.timeline.entries
        .slice(0, 4)
        .map(({ calls: [{ previous }], verdict }) => [previous?.round, verdict.count]),
      [
        [undefined, 1],
        [1, 1],
        [undefined, 2],
        [3, 1],
      ],
    );
  });

  it("keeps each call's fragments in arrival order, also when the second call starts first", async () => {
    const piece = (index, args, id) =>
      frame({ tool_calls: [{ index, id, function: { name: id && "search", arguments: args } }] });
    const body = piece(1, '{"q"', "b") + piece(0, "{", "a") + piece(1, ":1}") + piece(0, "}") + finish("tool_calls");
    await h.start(searching(), streams(body), answers("Done"));
    const [round] = h.session.timeline.entries;
    assert.deepEqual(
      round.calls.map((each) => [
        each.id,
        ...fragmentsOf(round, each).map((f) => `${f.arrival} ${f.index} ${f.arguments}`),
      ]),
      [
        ["a", "2 0 {", "4 0 }"],
        ["b", '1 1 {"q"', "3 1 :1}"],
      ],
    );
  });

  it("folds to the same timeline in one go, and leaves earlier states as they were", async () => {
    await h.start(searching(), calls(call("a")), answers("Done"));
    assert.deepEqual(reduceAll(EMPTY_TIMELINE, h.events), h.session.timeline);

    const fragment = (args) => ({ type: "deltas", at: 0, deltas: [{ calls: [{ slot: 0, arguments: args }] }] });
    const base = reduceAll(EMPTY_TIMELINE, [...h.events.slice(0, 2), fragment("a")]);
    const states = [base, reduce(base, fragment("b")), reduce(base, fragment("c"))].map(lastRound);
    assert.deepEqual(
      states.map((round) =>
        fragmentsOf(round, round.calls[0])
          .map((each) => each.arguments)
          .join(""),
      ),
      ["a", "ab", "ac"],
    );
  });

  it("warns of a stream that repeats itself, and lets it run", async () => {
    const loop = frame({ reasoning_content: "让我再检查一下这个结果。" }).repeat(40);
    const { kind } = await h.start(kimi([user()]), streams(loop + frame({ content: "好" }) + finish("stop")));
    const { field, passage } = lastRound(h.session.timeline).selfRepeat;
    assert.deepEqual([kind, field, passage], ["completed", "reasoning", "让我再检查一下这个结果。"]);
  });

  it("masks a key that the model spells out, and still sends the reply back whole", async () => {
    const spelled = `It is ${KEY}.`.match(/.{1,3}/g).map((content) => frame({ content }));
    await h.start(kimi([user()]), streams(spelled.join("") + finish("stop")), answers("Done"));
    await h.session.say(`Is it ${KEY}?`);
    const streamed = h.events.flatMap(({ deltas = [] }) => deltas.map(({ content = "" }) => content)).join("");
    assert.doesNotMatch(JSON.stringify(h.events) + streamed, /made|0123/);
    assert.equal(h.api.requests[1].body.messages[1].content, `It is ${KEY}.`);
  });
});

describe("editing a session", () => {
  const h = useSession();
  const lastSent = () => h.api.requests.at(-1).body.messages;

  it("goes on from a stop with an edited result, which is progress", async () => {
    await h.start(searching({ guard: { stopAt: 2 } }), calls(call("a")), calls(call("b")), answers("Done"));
    const { kind } = await h.session.edit(1, { kind: "result", call: 0, content: "Ready." });
    assert.deepEqual([kind, h.results()], ["completed", ["Found.", "Ready."]]);
  });

  it("is not taken past a stop by an answer that comes too late", async () => {
    const stop = await h.start(searching({ guard: { stopAt: 2 } }), calls(call("a")));
    assert.deepEqual(
      [await h.session.answer(0, "Late"), await h.session.decide(0, "run"), h.api.requests.length],
      [stop, stop, 2],
    );
  });

  it("counts repeats as they stood at the round that is asked for again", async () => {
    await h.start(searching({ guard: { stopAt: 4 } }), calls(call("a")));
    const { kind } = await h.session.edit(2, { kind: "again" });
    const { rounds, total } = h.session.timeline;
    assert.deepEqual([kind, rounds, h.api.requests.length, total.completionTokens], ["repeat", 4, 6, 600]);
  });

  it("answers a call afresh if its arguments were edited", async () => {
    await h.start(searching(), calls(call("a", "search", "{"), call("b")), answers("Done"));
    await h.session.edit(0, { kind: "reply", reasoning: "Mine.", arguments: { 0: "{}" } });
    const { reasoning_content: reasoning, tool_calls: toolCalls } = lastSent()[1];
    assert.deepEqual([reasoning, toolCalls, h.results()], ["Mine.", [call("a"), call("b")], ["Found.", "Found."]]);
  });

  it("drops all that follows an edited turn, and refuses an edit that does not fit", async () => {
    await h.start(kimi([user()]), answers("Hi"));
    await h.session.say("One");
    await h.session.say("Two");
    await h.session.edit(1, { kind: "user", content: "Other" });
    assert.deepEqual(
      lastSent().map(({ content }) => content),
      ["Hello.", "Hi", "Other"],
    );
    await assert.rejects(h.session.edit(1, { kind: "result", call: 0, content: "" }), /cannot be edited/);
    await assert.rejects(h.session.edit(9, { kind: "again" }), /cannot be edited/);
  });
});

describe("a session that retries", () => {
  const h = useSession();

  it("stops at maxSeconds in the middle of a long wait", async () => {
    h.options = { sleep: undefined };
    const limited = refuses(429, "rate_limit_reached_error", "Slow down", { "retry-after": "100" });
    const ending = await h.start(searching({ guard: { maxSeconds: 1 } }), limited, answers("Done"));
    assert.equal(ending.budget, "maxSeconds");
    assert.ok(h.api.requests.length <= 1);
  });

  it("takes a stream that stalls for a cut one, and runs nothing of it", async () => {
    h.options = { connection: { silenceSeconds: 0.5 } };
    const stalled = hangs(frame({ tool_calls: [{ index: 0, ...call("a") }] }));
    await h.start(searching(), stalled, answers("Done"));
    assert.deepEqual([h.results(), historyOf(h.session.timeline).at(-1).content], [[], "Done"]);
    assert.match(lastRound(h.session.timeline).attempts[0].failure.cause, /cut off/);
  });
});
