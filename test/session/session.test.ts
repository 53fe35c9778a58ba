import assert from "node:assert/strict";
import { spendingOf } from "../../src/api/usage";
import { historyOf } from "../../src/session/history";
import { readLens } from "../../src/session/lens";
import { Session } from "../../src/session/session";
import { reduce } from "../../src/timeline/reducer";
import { EMPTY_TIMELINE, lastRound } from "../../src/timeline/state";
import { eventually } from "../support/eventually";
import { asks, call, kimi, result, says, tool, user } from "../support/messages";
import { USAGE, answers, calls, finish, frame, hangs, refuses, startMockApi, streams } from "../support/mock-api";

const KEY = "sk-made-up-for-this-test";
const SEARCH = tool("search", { type: "object", properties: { q: { type: "string" } } });
const request = (lens = {}, more = {}) =>
  kimi([user()], { tools: [SEARCH], lens: { tools: { search: { result: "Found." } }, ...lens }, ...more });

describe("a session", () => {
  let api, session, events;
  before(async () => (api = await startMockApi()));
  after(() => api.close());

  let waits;
  function start(body, ...replies) {
    api.script(...replies);
    events = [];
    waits = [];
    session = new Session({
      connection: { baseUrl: api.baseUrl, simulated: false, apiKey: KEY },
      onEvent: (event) => events.push(event),
      sleep: async (milliseconds) => void waits.push(milliseconds),
    });
    return session.start(body, { title: "test" });
  }
  const lastSent = () => api.requests.at(-1).body.messages;

  it("sends the request as written, without lens, and the reply back whole", async () => {
    const ending = await start(
      request({}, { seed: 12345678901234567891n }),
      calls(call("b"), call("a")),
      answers("Done"),
    );
    assert.equal(ending.kind, "completed");
    const [first] = api.requests;
    assert.deepEqual([first.url, first.headers.authorization], ["/v1/chat/completions", `Bearer ${KEY}`]);
    assert.deepEqual(Object.keys(first.body), ["model", "messages", "tools", "seed", "stream", "stream_options"]);
    assert.match(first.text, /"seed":12345678901234567891,/);
    assert.deepEqual(lastSent(), [
      user(),
      { ...asks("b", "a"), reasoning_content: "Look it up." },
      result("b", "Found.", { name: "search" }),
      result("a", "Found.", { name: "search" }),
    ]);
  });

  it("counts tokens and cost per round and in total", async () => {
    await start(request(), calls(call("a")), answers("Done"));
    const cost = (600 * 3 + 400 * 0.3 + 100 * 15) / 1e6;
    assert.deepEqual(lastRound(session.timeline).spending, {
      promptTokens: 1000,
      cachedTokens: 400,
      completionTokens: 100,
      costUsd: cost,
    });
    assert.deepEqual(session.timeline.total, {
      promptTokens: 2000,
      cachedTokens: 800,
      completionTokens: 200,
      costUsd: 2 * cost,
    });
  });

  it("is nothing but its events", async () => {
    await start(request(), calls(call("a")), answers("Done"));
    assert.deepEqual(
      historyOf(JSON.parse(JSON.stringify(events)).reduce(reduce, EMPTY_TIMELINE)),
      historyOf(session.timeline),
    );
  });

  it("honours stream: false", async () => {
    const whole = (response) =>
      response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify({ choices: [{ message: says("Hi"), finish_reason: "stop" }], usage: USAGE }));
    await start(kimi([user()], { stream: false }), whole);
    assert.deepEqual(api.requests[0].body, kimi([user()], { stream: false }));
    assert.equal(lastRound(session.timeline).content, "Hi");
  });

  it("gives results in turn, and repeats the last", async () => {
    await start(
      request({ tools: { search: { results: ["one", { n: 2 }] } } }),
      calls(call("a"), call("b"), call("c")),
      answers("Done"),
    );
    assert.deepEqual(
      lastSent()
        .slice(2)
        .map(({ content }) => content),
      ["one", '{"n":2}', '{"n":2}'],
    );
  });

  it("waits for answers by hand, in any order, and then for the next turn", async () => {
    const { questions } = await start(request({ tools: {} }), calls(call("a"), call("b")), answers("Done"));
    assert.deepEqual(
      questions.map((question) => question.call),
      [0, 1],
    );
    assert.equal((await session.answer(1, "B")).kind, "questions");
    assert.equal((await session.answer(0, "A")).kind, "completed");
    await session.say("Thanks.");
    assert.deepEqual(
      lastSent()
        .slice(2)
        .map(({ content }) => content),
      ["A", "B", "Done", "Thanks."],
    );
  });

  it("records the endpoint when a turn goes to another", async () => {
    await start(kimi([user()]), answers("Hi"));
    const baseUrl = `${api.baseUrl}/other`;
    session.options.connection = { baseUrl, simulated: false };
    assert.equal((await session.say("And there?")).kind, "completed");
    assert.equal(events.reduce(reduce, EMPTY_TIMELINE).endpoint.baseUrl, baseUrl);
  });

  it("answers pending calls before a turn that interrupts them", async () => {
    await start(request({ tools: {} }), calls(call("a")), answers("Done"));
    await session.say("Never mind.");
    assert.deepEqual(
      lastSent().map(({ role }) => role),
      ["user", "assistant", "tool", "user"],
    );
  });

  it("tells the model why a call did not run", async () => {
    await start(
      request(),
      calls(call("a", "search", '{"q": "cu'), call("b", "search", '{"q": 1}'), call("c", "other")),
      answers("Done"),
    );
    const [broken, mistyped, undeclared] = lastSent()
      .slice(2)
      .map(({ content }) => content);
    assert.match(broken, /not complete JSON/);
    assert.match(mistyped, /#\/q.*Expected "string"/);
    assert.match(undeclared, /no tool named "other"/);
  });

  it("runs a call whatever its format, and under a pattern with needless escapes", async () => {
    const properties = {
      url: { type: "string", format: "url" },
      phone: { type: "string", pattern: "^\\d{3}\\-[\\w\\-]+\\\\?$" },
    };
    const args = (phone) => JSON.stringify({ url: "http://internal-reporting-service-production-eu/report", phone });
    await start(
      request({}, { tools: [tool("search", { type: "object", properties })] }),
      calls(call("a", "search", args("555-12-34")), call("b", "search", args("555"))),
      answers("Done"),
    );
    assert.deepEqual(
      lastSent()
        .slice(2)
        .map(({ content }) => /Found|does not match/.exec(content)?.[0]),
      ["Found", "does not match"],
    );
  });

  it("lets a new turn replace one that was refused", async () => {
    await start(kimi([user()]), answers("Hi"), refuses(400, "content_filter", "High risk"), answers("Fine"));
    await session.say("Refused");
    await session.say("Reworded");
    assert.deepEqual(
      lastSent().map(({ content }) => content),
      ["Hello.", "Hi", "Reworded"],
    );
  });

  it("prices writes to the one-hour cache", () => {
    const usage = { prompt_tokens: 1e6, prompt_tokens_details: { cache_write_tokens: 1e6 } };
    assert.deepEqual(
      ["5m", "1h"].map((ttl) => spendingOf(usage, kimi([], { prompt_cache_options: { ttl } })).costUsd),
      [3, 6],
    );
  });

  it("joins a prefill to its reply", async () => {
    await start(kimi([user(), says("Dear ", { partial: true })]), answers("guest"));
    await session.say("More.");
    assert.deepEqual(lastSent(), [user(), says("Dear guest", { reasoning_content: "Done." }), user("More.")]);
  });

  it("keeps a prefill that is written in parts, and one to which the model adds nothing", async () => {
    await start(kimi([user(), says([{ type: "text", text: "Dear " }], { partial: true })]), answers("guest"));
    assert.equal(historyOf(session.timeline)[1].content, "Dear guest");
    const { kind } = await start(kimi([user(), says("Yes", { partial: true })]), answers(""));
    assert.deepEqual([kind, historyOf(session.timeline)[1].content], ["completed", "Yes"]);
  });

  it("reads a reply that was not streamed, whatever type it is labelled with", async () => {
    const completion = { choices: [{ message: says("Hi"), finish_reason: "stop" }] };
    const unlabelled = (response) => response.end(JSON.stringify(completion));
    assert.equal((await start(kimi([user()], { stream: false }), unlabelled)).kind, "completed");
  });

  it("does not retry a refusal that comes inside the stream", async () => {
    const error = { type: "invalid_authentication_error", message: "Invalid Authentication" };
    const { failure } = await start(request(), streams(`data: ${JSON.stringify({ error })}\n\n`));
    assert.deepEqual([failure.kind, api.requests.length], ["key", 1]);
  });

  it("holds a request with errors, and sends it once on request", async () => {
    const ending = await start(kimi([user(), result("a")]), answers("Hi"));
    assert.deepEqual([ending.kind, ending.findings[0].rule, api.requests.length], ["held", "orphan-tool-result", 0]);
    assert.equal((await session.goOn({ sendAnyway: true })).kind, "completed");
    assert.equal((await session.say("Again.")).kind, "held");
  });

  it("hangs up at once on Stop, and keeps no half message", async () => {
    const endless = hangs(frame({ content: "Half" }));
    const ending = start(request(), endless, answers("Whole"));
    await eventually(() => assert.equal(lastRound(session.timeline).content, "Half"));
    session.stop();
    await endless.closed;
    assert.deepEqual([(await ending).kind, historyOf(session.timeline)], ["aborted", [user()]]);
    await session.goOn();
    assert.equal(historyOf(session.timeline)[1].content, "Whole");
  });

  it("ends at [DONE] even if the server stays on the line", async () => {
    assert.equal((await start(request(), hangs(frame({ content: "Hi" }) + finish("stop")))).kind, "completed");
  });

  describe("under the guard", () => {
    const remindedRounds = () =>
      lastSent()
        .filter(({ role }) => role === "tool")
        .flatMap(({ content }, index) => (content.includes("<system-reminder>") ? index + 1 : []));

    it("reminds at 3, 5 and 8, sends nothing after 9, and can go on", async () => {
      const ending = await start(request(), calls(call("a")));
      assert.deepEqual([ending.kind, api.requests.length, remindedRounds()], ["repeat", 9, [3, 5, 8]]);
      assert.match(ending.reason, /search was called 9 times/);
      await session.goOn();
      assert.equal(api.requests.length, 18);
      assert.equal((await session.goOn({ exempt: ["search"] })).budget, "maxRounds");
      assert.equal(api.requests.length, 50);
    });

    it("keeps counting across answers by hand, and from the request's own history", async () => {
      await start(request({ tools: {} }, { messages: [user(), asks("x"), result("x")] }), calls(call("a")));
      await session.answer(0, "Found.");
      await session.answer(0, "Found.");
      assert.deepEqual(remindedRounds(), [3]);
    });

    it("never discards a final answer for a budget", async () => {
      assert.equal(
        (await start(request({ guard: { maxRounds: 2 } }), calls(call("a")), answers("Done"))).kind,
        "completed",
      );
      assert.equal((await start(request({ guard: { maxCostUsd: 0.001 } }), calls(call("a")))).budget, "maxCostUsd");
    });

    it("holds the cost budget for a model without a price, and renews only the budget that stopped", async () => {
      assert.equal(
        (await start(request({ guard: { maxCostUsd: 0.001 } }, { model: "moonshotai/kimi-k3" }), calls(call("a"))))
          .budget,
        "maxCostUsd",
      );
      assert.equal(
        (await start(request({ guard: { maxRounds: 1, maxTokens: 2000 } }), calls(call("a")))).budget,
        "maxRounds",
      );
      await session.goOn();
      assert.deepEqual([(await session.goOn()).budget, api.requests.length], ["maxTokens", 2]);
    });

    it("does not count the time spent waiting for the user", () => {
      const endpoint = { baseUrl: "", simulated: true };
      const timed = [
        { type: "started", at: 0, request: "{}", endpoint },
        { type: "ended", at: 10, ending: { kind: "questions" } },
        { type: "resumed", at: 9000, endpoint },
        { type: "response", at: 9005 },
      ];
      assert.equal(timed.reduce(reduce, EMPTY_TIMELINE).budgeted.milliseconds, 15);
    });
  });

  describe("with a fault", () => {
    it("retries a cut stream and a rate limit as one round", async () => {
      const cut = (response) =>
        response.writeHead(200).write(frame({ tool_calls: [{ index: 0, ...call("a") }] }), () => response.destroy());
      await start(
        request(),
        cut,
        refuses(429, "rate_limit_reached_error", "Slow down", { "retry-after": "1" }),
        answers("Done"),
      );
      assert.equal(new Set(api.requests.map(({ text }) => text)).size, 1);
      assert.deepEqual([waits[0] >= 500, waits[1]], [true, 1000]);
      assert.deepEqual(
        [
          session.timeline.entries.length,
          lastRound(session.timeline).attempts.length,
          lastRound(session.timeline).calls,
        ],
        [1, 2, []],
      );
    });

    it("explains an error inside a stream as it would a status", async () => {
      const error = { type: "exceeded_current_quota_error", message: "Account org-0123456789ab is suspended" };
      const { failure } = await start(request(), streams(`data: ${JSON.stringify({ error })}\n\n`));
      assert.deepEqual([failure.kind, failure.detail], ["quota", "Account org-… is suspended"]);
    });

    const final = {
      quota: refuses(429, "exceeded_current_quota_error", "No balance"),
      key: refuses(401, "incorrect_api_key_error", `Incorrect API key provided: ${KEY}`),
      reply: streams(frame({ tool_calls: [{ index: 0, ...call("a") }] }) + finish("length")),
      request: (response) => response.writeHead(307, { location: `${api.baseUrl}/elsewhere` }).end(),
    };
    for (const [kind, reply] of Object.entries(final)) {
      it(`fails at once, with no key in any event, on a fault of the ${kind}`, async () => {
        assert.equal((await start(request(), reply)).failure.kind, kind);
        assert.deepEqual([api.requests.length, historyOf(session.timeline)], [1, [user()]]);
        assert.doesNotMatch(JSON.stringify(events), /made-up/);
      });
    }
  });

  it("names what is wrong with lens", () => {
    assert.throws(() => readLens({ guard: { maxRound: 5 } }), /lens.guard has the unknown key "maxRound"/);
    assert.throws(() => readLens({ guard: { stopAt: "9" } }), /lens.guard.stopAt must be/);
    assert.throws(() => readLens({ tools: { a: { results: [] } } }), /lens.tools.a.results must be/);
    assert.throws(() => readLens({ tools: { a: { result: 1, command: ["x"] } } }), /exactly one/);
  });
});
