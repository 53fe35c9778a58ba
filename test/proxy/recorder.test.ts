import assert from "node:assert/strict";
import fc from "fast-check";
import { NO_BODY, diffBodies, patchBody, textOf } from "../../src/timeline/watch/body";
import { describeCacheBreak, describeDoubles } from "../../src/timeline/watch/describe";
import { reduceWatch } from "../../src/timeline/watch/reducer";
import { EMPTY_WATCH, bodyOf } from "../../src/timeline/watch/state";
import { withoutSplices } from "../../src/timeline/watch/whole-texts";
import { seeded } from "../support/seeded";
import { call, calling, recording, request, result, saying, system, user } from "./support";

const ASK = user("When is high tide?");
const SEARCH = calling(call("search:0"));
const FOUND = result("search:0");
const withoutReasoning = (message) => ({ ...message, reasoning_content: undefined });

describe("the proxy's recorder", () => {
  describe("groups requests into conversations", () => {
    it("through tool rounds and user turns, into a timeline like a session's", async () => {
      const record = recording();
      await record.round(request([ASK]), SEARCH);
      await record.round(request([ASK, SEARCH, result("search:0", "At noon")]), saying("At noon."));
      await record.round(
        request([ASK, SEARCH, result("search:0", "At noon"), saying("At noon."), user("Thanks")]),
        saying("Welcome."),
      );
      assert.deepEqual(record.grouping, [[1, 2, 3]]);
      const { entries, ending } = record.conversations[0].timeline;
      assert.deepEqual(
        entries.map(({ content }) => content),
        ["", "At noon.", "Thanks", "Welcome."],
      );
      assert.deepEqual(entries[0].calls[0].result, { content: "At noon", source: "agent" });
      assert.equal(ending.kind, "completed");
      assert.ok(
        record.conversations[0].exchanges.every(
          ({ sent }) => !sent.altered && !sent.resend && sent.findings.length === 0,
        ),
      );
    });

    it("and keeps apart those that share only a system prompt, or only the ids of their calls", async () => {
      const record = recording();
      const start = [system("Be brief."), ASK];
      await record.round(request(start), SEARCH);
      await record.round(request([system("Be brief."), user("Another question")]), saying("Yes."));
      await record.round(
        request([system("Be brief."), user("A third"), calling(call("search:0", "search", "{}")), FOUND]),
        saying("No."),
      );
      await record.round(request([...start, SEARCH, FOUND]), saying("At noon."));
      assert.deepEqual(record.grouping, [[1, 4], [2], [3]]);
    });

    it("through a corrected request after a 400, and through a change of model after a 429", async () => {
      const record = recording();
      await (await record.send(request([ASK]))).refuse(429, "overloaded", "engine_overloaded_error");
      await record.round(request([ASK], { model: "kimi-k3.1-pro" }), SEARCH);
      await (await record.send(request([ASK, FOUND]))).refuse(400, "Invalid request: tool_call_id  is not found");
      await record.round(request([ASK, SEARCH, FOUND]), saying("At noon."));
      assert.deepEqual(record.grouping, [[1, 2, 3, 4]]);
      assert.equal(record.exchange(4).sent.altered, undefined);
    });

    it("through a prefill, which the client joins to the reply", async () => {
      const record = recording();
      await record.round(request([ASK, { role: "assistant", content: "At ", partial: true }]), saying("noon."));
      await record.round(request([ASK, saying("At noon."), user("Thanks")]), saying("Welcome."));
      assert.deepEqual([record.grouping, record.exchange(2).sent.altered], [[[1, 2]], undefined]);
    });

    const habits = {
      "keeps all": (messages) => messages,
      "loses the reasoning": (messages) => messages.map(withoutReasoning),
      "drops the replies": (messages) => messages.filter(({ role }) => role !== "assistant"),
      "puts the time in its system prompt": (messages, step) => [
        system(`It is ${step} o'clock.`),
        ...messages.slice(1),
      ],
      "keeps the prompt and the last two rounds": (messages) => [
        ...messages.slice(0, 2),
        ...messages.slice(2).slice(-4),
      ],
      "drops the replies and changes its system prompt": (messages, step) => [
        system(`It is ${step} o'clock.`),
        ...messages.slice(1).filter(({ role }) => role !== "assistant"),
      ],
      "ends each request with a note of its own": (messages) => [...messages, user("Remember to be brief.")],
      "keeps only the last round": (messages) => [messages[0], ...messages.slice(1).slice(-2)],
    };
    for (const [habit, prepare] of Object.entries(habits)) {
      it(`when agents with one prompt take turns in any order, and each ${habit}`, () =>
        seeded(
          fc.asyncProperty(fc.array(fc.nat(4), { minLength: 20, maxLength: 60 }), async (turns) => {
            const record = recording();
            const agents = Array.from({ length: 5 }, () => ({
              messages: [system("Be brief."), ASK],
              numbers: [],
              pending: undefined,
            }));
            let sent = 0;
            for (const [step, index] of turns.entries()) {
              const agent = agents[index];
              if (agent.pending) {
                const id = habit.startsWith("drops the replies") ? `search_${step}` : "search:0";
                const reply = {
                  ...calling(call(id, "search", `{"q":"tides ${step}"}`)),
                  reasoning_content: `Thought ${step} of mine.`,
                };
                await agent.pending.answer(reply);
                agent.messages.push(reply, result(id, `Page ${step}`));
                agent.pending = undefined;
              } else {
                agent.pending = await record.send(request(prepare(agent.messages, step)));
                agent.numbers.push(++sent);
              }
            }
            const expected = agents.map(({ numbers }) => numbers).filter(({ length }) => length > 0);
            assert.deepEqual(
              record.grouping,
              expected.sort((a, b) => a[0] - b[0]),
            );
          }),
          8,
        ));
    }

    it("and starts a new one for a branch from an earlier point, although another's call has the same id", async () => {
      const record = recording();
      const [mine, theirs] = ["My thought.", "Their thought."].map((reasoning_content) => ({
        ...SEARCH,
        reasoning_content,
      }));
      await record.round(request([ASK]), mine);
      await record.round(request([ASK]), theirs);
      await record.round(request([ASK, mine, FOUND]), saying("At noon."));
      await record.round(request([ASK, mine, result("search:0", "Another page")]), saying("At one."));
      await record.round(request([ASK, theirs, FOUND]), saying("At two."));
      assert.deepEqual(record.grouping, [[1, 3], [2, 5], [4]]);
    });

    it("when every agent gets the very same replies", async () => {
      const record = recording();
      const histories = [[ASK], [ASK, SEARCH, FOUND], [ASK, SEARCH, FOUND, SEARCH, FOUND]];
      for (const round of [0, 1, 0, 2, 0, 1, 1, 2, 2])
        await record.round(request(histories[round]), round < 2 ? SEARCH : saying("Done."));
      assert.deepEqual(
        record.grouping.map(({ length }) => length),
        [3, 3, 3],
      );
    });
  });

  describe("says what the client did to the reply", () => {
    const [first, second] = [call("a:0"), call("b:1", "fetch", '{"url":"x"}')];
    const reply = { ...calling(first, second), content: "Let me see." };
    const results = [result("a:0"), result("b:1")];
    async function alterations(added, received = reply, more = {}) {
      const record = recording();
      await record.round(request([ASK], more), received);
      await record.send(request([ASK, ...added], more));
      assert.deepEqual(record.grouping, [[1, 2]]);
      return record.exchange(2).sent.altered?.alterations ?? [];
    }
    const kinds = async (...args) => (await alterations(...args)).map(({ kind }) => kind);
    const withCalls = (...calls) => ({ ...reply, tool_calls: calls });

    for (const [what, added, expected] of [
      ["dropped the message", results, ["dropped-message"]],
      ["dropped the reasoning", [{ ...reply, reasoning_content: undefined }, ...results], ["dropped-reasoning"]],
      [
        "renamed the reasoning",
        [{ ...reply, reasoning_content: undefined, reasoning: reply.reasoning_content }, ...results],
        ["dropped-reasoning"],
      ],
      ["cut the reasoning", [{ ...reply, reasoning_content: "I should…" }, ...results], ["cut-reasoning"]],
      ["replaced the reasoning", [{ ...reply, reasoning_content: "(omitted)" }, ...results], ["changed-reasoning"]],
      ["dropped the text", [{ ...reply, content: null }, ...results], ["changed-content"]],
      [
        "changed an id on both sides",
        [withCalls({ ...first, id: "x" }, second), result("x"), results[1]],
        ["changed-id"],
      ],
      ["changed an id in the result", [reply, result("x"), results[1]], ["changed-id"]],
      [
        "joined two calls' arguments",
        [withCalls(call("b:1", "fetch", '{"q":"tides"}{"url":"x"}')), results[1]],
        ["mismerged"],
      ],
      ["kept only the last fragment", [withCalls(call("a:0", "search", '"}'), second), ...results], ["mismerged"]],
      ["dropped a call", [withCalls(first), results[0]], ["changed-calls"]],
      [
        "edited the arguments",
        [withCalls(call("a:0", "search", '{"q":"moon"}'), second), ...results],
        ["changed-calls"],
      ],
      [
        "respelt the arguments and wrapped the text",
        [
          {
            ...withCalls(second, call("a:0", "search", '{ "q": "tides" }')),
            content: [{ type: "text", text: "Let me see.\n" }],
          },
          ...results,
        ],
        [],
      ],
      [
        "gave each call a message of its own",
        [withCalls(first), results[0], { role: "assistant", tool_calls: [second] }, results[1]],
        [],
      ],
      [
        "put the text in a message before the calls",
        [{ role: "assistant", content: reply.content }, { ...reply, content: null }, ...results],
        [],
      ],
    ]) {
      it(`${what}: ${expected.join() || "nothing"}`, async () => assert.deepEqual(await kinds(added), expected));
    }

    it("with both versions, cut down to where they differ", async () => {
      const thought = `${"Think. ".repeat(1000)}Conclude.`;
      const [{ before, after, message }] = await alterations(
        [{ ...reply, reasoning_content: thought.slice(0, -9) }, ...results],
        { ...reply, reasoning_content: thought },
      );
      assert.match(before, /^….{100,200}Conclude\.$/);
      assert.equal(after, before.slice(0, -9));
      assert.match(message, /7000 of 7009 characters/);
    });

    it("but not of reasoning that the model would ignore, nor of ids that the server left out", async () => {
      const plain = [{ role: "assistant", content: "At noon." }, user("Thanks")];
      assert.deepEqual(await kinds(plain, saying("At noon."), { model: "kimi-k2.6" }), []);
      assert.deepEqual(await kinds(plain, saying("At noon.")), ["dropped-reasoning"]);
      assert.deepEqual(await kinds([calling(call("mine")), result("mine")], calling(call(""))), []);
    });

    it("nor of a turn that may be another reply than the one we read", async () => {
      assert.deepEqual(await kinds([{ role: "assistant", content: "Six." }, user("Thanks")], saying("At noon.")), []);
      const other = { ...SEARCH, reasoning_content: "Another thought." };
      assert.deepEqual(await kinds([other, FOUND, other, FOUND], SEARCH), []);
      assert.deepEqual(await kinds([other, FOUND], SEARCH, { n: 2 }), []);
    });

    it("nor of another host's reasoning that comes back in another form", async () => {
      const bare = { ...SEARCH, reasoning_content: undefined };
      for (const [form, expected] of [
        [{ reasoning_content: "Hm." }, undefined],
        [{ reasoning_details: [{ type: "reasoning.text", text: "Hm." }] }, undefined],
        [{}, "dropped-reasoning"],
      ]) {
        const record = recording();
        const choices = [{ message: { ...bare, reasoning: "Hm." }, finish_reason: "tool_calls" }];
        await (await record.send(request([ASK]))).respond(200, "application/json", JSON.stringify({ choices }));
        await record.send(request([ASK, { ...bare, ...form }, FOUND]));
        assert.deepEqual([record.grouping, record.exchange(2).sent.altered?.alterations[0].kind], [[[1, 2]], expected]);
      }
    });
  });

  describe("tells apart the three things that look like a loop", () => {
    const doubles = (record) => describeDoubles(record.conversations[0].exchanges).join(" ");

    it("a request that was sent again, which never counts for the guard", async () => {
      const record = recording({ enforce: true, limits: { stopAt: 2 } });
      await record.round(request([ASK]), SEARCH);
      const again = request([ASK, SEARCH, FOUND]);
      await (await record.send(again)).hangUp();
      await (await record.send(again, { retry: 1 })).refuse(500, "Oops", "server_error");
      await record.round(again, calling(call("late:0", "fetch")));
      await record.round(again, calling(call("later:0", "fetch")));
      await record.round(
        request([...again.messages, calling(call("late:0", "fetch")), result("late:0")]),
        saying("Done."),
      );
      assert.deepEqual(record.grouping, [[1, 2, 3, 4, 5, 6]]);
      const resends = [3, 4, 5].map((number) => record.exchange(number).sent.resend);
      assert.deepEqual(
        resends.map(({ of, after, retry }) => [of, after, retry]),
        [
          [2, "failed", 1],
          [3, "failed", undefined],
          [4, "answered", undefined],
        ],
      );
      assert.equal(record.exchange(6).sent.altered, undefined);
      assert.match(doubles(record), /^The client sent request #4 again[^#]*$/);
    });

    it("a model that repeats itself", async () => {
      const record = recording();
      await record.round(request([ASK]), SEARCH);
      await record.round(request([ASK, SEARCH, FOUND]), calling(call("search:1", "search", '{ "q": "tides" }')));
      assert.match(doubles(record), /^The model repeated itself.*search 2 times, first in reply #1/);
    });

    it("and one call, so that a double is the user's own", async () => {
      const record = recording();
      await record.round(request([ASK]), SEARCH);
      await record.round(request([ASK, SEARCH, FOUND]), calling(call("search:1", "search", '{"q":"moon"}')));
      assert.match(doubles(record), /in your own display/);
    });
  });

  describe("lints every request", () => {
    const explanationOf = async (body, text, options = {}) => {
      const record = recording(options);
      await (await record.send(body)).refuse(400, text);
      return record.exchange(1).settled.explanation;
    };

    it("and puts a 400 beside the finding that explains it", async () => {
      const finding = await explanationOf(
        request([ASK, FOUND], { temperature: 0 }),
        "Invalid request: tool_call_id  is not found",
      );
      assert.deepEqual([finding.rule, finding.path], ["orphan-tool-result", ["messages", 1, "tool_call_id"]]);
      const viaGateway = { upstream: "http://127.0.0.1:2/v1" };
      assert.equal(
        (
          await explanationOf(
            request([ASK], { temperature: 0 }),
            "invalid temperature: only 1 is allowed for this model",
            viaGateway,
          )
        ).rule,
        "fixed-sampling",
      );
    });

    it("or marks it as unexplained, whatever else the request has", async () => {
      assert.equal(await explanationOf(request([ASK, FOUND]), "Invalid request: the moon is full"), "none");
      assert.equal(await explanationOf(request([ASK]), "Invalid request: tool_call_id  is not found"), "none");
      assert.equal(await explanationOf(request([ASK]), "Input token length too long"), "known");
    });

    it("at the user's levels, and lists a warning only when it is new", async () => {
      const record = recording({ rules: { "deprecated-parameter": "warning", "fixed-sampling": "off" } });
      const more = { max_tokens: 20_000, temperature: 0 };
      await record.round(request([ASK], more), SEARCH);
      await record.send(request([ASK, SEARCH, FOUND], more));
      assert.deepEqual(
        record.exchange(1).sent.findings.map(({ rule, severity }) => [rule, severity]),
        [["deprecated-parameter", "warning"]],
      );
      assert.deepEqual(record.exchange(2).sent.findings, []);
    });

    it("and records the exchange although the linter fails", async () => {
      const record = recording({ rules: new Proxy({}, { get: () => assert.fail("A fault.") }) });
      await record.round(request([ASK, FOUND]), saying("Hm."));
      assert.equal(record.exchange(1).settled.outcome, "answered");
      assert.match(record.recorder.watch.asides[0].reason, /#1 could not be checked: A fault/);
    });

    it("and is not upset by any JSON at all", () =>
      seeded(
        fc.asyncProperty(
          fc.array(
            fc.oneof(
              fc.jsonValue(),
              fc.record({
                role: fc.constantFrom("assistant", "tool", "user"),
                content: fc.jsonValue(),
                tool_calls: fc.jsonValue(),
              }),
            ),
          ),
          fc.jsonValue(),
          async (messages, model) => {
            const record = recording();
            await record.round(request([ASK]), SEARCH);
            await record.round(request([ASK, ...messages], { model }), saying("Hm."));
            assert.deepEqual(record.recorder.watch.asides, []);
          },
        ),
        100,
      ));
  });

  describe("finds where the cached prefix broke", () => {
    const usage = (prompt_tokens, cached_tokens) => ({ prompt_tokens, completion_tokens: 10, cached_tokens });
    async function breakAfter(next, cached, before = 9000) {
      const record = recording();
      await record.round(request([system("Today is Monday."), ASK], { tools: [] }), SEARCH, usage(10_000, before));
      record.now += 400_000;
      await record.round(
        request([system("Today is Monday."), ASK, SEARCH, FOUND], { tools: [], ...next }),
        saying("At noon."),
        usage(10_100, cached),
      );
      return record.exchange(2).settled.cacheBreak;
    }

    it("and what that cost", async () => {
      const found = await breakAfter({ messages: [system("Today is Tuesday."), ASK, SEARCH, FOUND] }, 0);
      assert.deepEqual(found.difference, {
        place: "messages[0].content",
        before: "Today is Monday.",
        after: "Today is Tuesday.",
      });
      assert.equal(
        describeCacheBreak(found),
        "The cache missed 10,000 tokens, which cost $0.0270 more. The prefix first differs from request #1 at messages[0].content.",
      );
    });

    it("in the tools or the effort, also if nothing was ever cached", async () => {
      assert.equal(
        (await breakAfter({ tools: [{ type: "function", function: { name: "new" } }] }, 0, 0)).difference.place,
        "tools[0]",
      );
      assert.equal((await breakAfter({ reasoning_effort: "low" }, 0)).difference.place, "reasoning_effort");
    });

    it("or says that it did not, and is silent while the cache holds or was never seen", async () => {
      assert.match(describeCacheBreak(await breakAfter({}, 0)), /sent 400 s earlier, so the server let it go/);
      assert.equal(await breakAfter({}, 9984), undefined);
      assert.equal(await breakAfter({}, 0, 0), undefined);
    });
  });

  describe("guards each conversation", () => {
    /** The number of the first request that is refused. */
    async function refusedAt(options, resultOf, prepare = (messages) => messages) {
      const record = recording({ enforce: true, ...options });
      const messages = [ASK];
      for (let number = 1; number <= 60; number++) {
        const sending = await record.send(request(prepare(messages)));
        if (sending.refusal) {
          assert.ok((await record.send(request(prepare(messages)))).refusal, "a second try is refused too");
          assert.equal((await record.send(request([...messages, user("Try another way")]))).refusal, undefined);
          return [number, sending.refusal];
        }
        const reply = calling(call(`search:${number}`));
        await sending.answer(reply, { prompt_tokens: 100_000, completion_tokens: 0 });
        record.now += 60_000;
        messages.push(reply, result(`search:${number}`, resultOf(number)));
      }
      return [];
    }

    it("and stops a repeat at stopAt, also if the history is trimmed", async () => {
      assert.equal((await refusedAt({}, () => "same"))[0], 10);
      assert.equal(
        (
          await refusedAt(
            {},
            () => "same",
            (messages) => [ASK, ...messages.slice(1).slice(-2)],
          )
        )[0],
        10,
      );
      assert.equal(
        (
          await refusedAt(
            {},
            () => "same",
            (messages) => [...messages, user("Be brief.")],
          )
        )[0],
        10,
        "a note that moves along is no new turn",
      );
      assert.deepEqual(await refusedAt({ limits: { exempt: ["search"] } }, () => "same"), []);
    });

    it("and applies only the budgets that the user has set", async () => {
      assert.deepEqual(await refusedAt({}, String), []);
      for (const [budget, limit, number] of [
        ["maxRounds", 3, 4],
        ["maxSeconds", 100, 3],
        ["maxTokens", 400_000, 5],
        ["maxCostUsd", 1.4, 6],
      ]) {
        const [at, reason] = await refusedAt({ limits: { [budget]: limit } }, String);
        assert.deepEqual([at, reason.includes(budget)], [number, true], budget);
      }
    });

    const looped = (rounds, ask = ASK) =>
      request([ask, ...Array.from({ length: rounds }, () => [SEARCH, FOUND]).flat()]);

    it("from the history of one that is deep in a loop when it is first seen", async () => {
      assert.match((await recording({ enforce: true }).send(looped(9))).refusal, /9 times/);
    });

    it("and from its history again after rounds that did not pass through us", async () => {
      for (const end of [(sending) => sending.answer(SEARCH), (sending) => sending.refuse(500, "Oops")]) {
        const record = recording({ enforce: true });
        for (const rounds of [0, 3, 8]) {
          const sending = await record.send(looped(rounds));
          assert.equal(sending.refusal, undefined);
          await end(sending);
        }
        assert.match((await record.send(looped(12))).refusal, /12 times/);
      }
    });

    it("and holds no agent to another's repeats", async () => {
      const record = recording({ enforce: true });
      for (let rounds = 0; rounds < 9; rounds++) await record.round(looped(rounds), SEARCH);
      assert.ok((await record.send(looped(9))).refusal);
      for (const body of [looped(2, user("Another task")), looped(3)])
        assert.equal((await record.send(body)).refusal, undefined);
      assert.deepEqual(record.grouping.slice(1), [[11], [12]]);
    });
  });

  describe("stores each body as a difference", () => {
    it("from which it comes back exactly", () => {
      const text = fc
        .tuple(
          fc.constantFrom("", "😀".repeat(60), "x".repeat(200)),
          fc.string({ unit: fc.constantFrom("a", "😀", "😁"), maxLength: 3 }),
          fc.constantFrom("", "y".repeat(200)),
        )
        .map((parts) => parts.join(""));
      const body = fc.record(
        { fields: fc.array(fc.tuple(fc.string(), text)), messages: fc.array(text) },
        { noNullPrototype: true },
      );
      seeded(
        fc.property(body, body, (base, next) =>
          assert.deepEqual(patchBody(base, JSON.parse(JSON.stringify(diffBodies(base, next)))), next),
        ),
      );
      assert.equal(textOf(NO_BODY), "{}");
    });

    it("with its key order and long integers", async () => {
      const record = recording();
      const text = '{"seed":12345678901234567890,"messages":[{"content":"Hi","role":"user"}],"model":"kimi-k3"}';
      await record.send(text);
      assert.equal(textOf(bodyOf(record.conversations[0], 1)), text);
    });

    const page = (number) => `Page ${number}. `.repeat(100);
    const rules = "Follow the rules. ".repeat(500);
    const agents = {
      "appends to its history": (history) => [system(rules), ...history],
      "puts the time in its system prompt": (history) => [system(`${history.length} o'clock. ${rules}`), ...history],
      "slides a window over its history": (history) => [system(rules), ASK, ...history.slice(1).slice(-20)],
      "loses its reasoning": (history) => history.map(withoutReasoning),
      "writes its history into one message": (history) => [
        user(rules + history.map(({ content }) => content).join("")),
      ],
    };
    for (const [habit, prepare] of Object.entries(agents)) {
      it(`so that the record grows with the new content of an agent that ${habit}`, async () => {
        const record = recording();
        const [history, bodies, sizes] = [[ASK], [], []];
        for (let number = 1; number <= 80; number++) {
          const reply = calling(call(`read:${number}`, "read", `{"page":${number}}`));
          bodies.push(request(prepare([...history])));
          await record.round(bodies.at(-1), reply);
          history.push(reply, result(`read:${number}`, page(number)));
          if (number % 20 === 0) sizes.push(JSON.stringify(record.events).length);
        }
        assert.ok(sizes[3] - sizes[2] < 1.1 * (sizes[1] - sizes[0]) && sizes[3] < 80 * 6000, sizes.join());
        for (const { conversations } of [record, withoutSplices(record.events).reduce(reduceWatch, EMPTY_WATCH)])
          assert.equal(textOf(bodyOf(conversations.at(-1), 80)), JSON.stringify(bodies[79]));
      });
    }
  });

  describe("keeps to its capacity", () => {
    const capacity = { conversations: 10, characters: 200_000, requestsInOnePart: 5 };

    it("and lets go of conversations that have ended before one that waits for a tool", async () => {
      const record = recording({ capacity });
      await record.round(request([ASK]), SEARCH);
      for (let number = 0; number < 60; number++)
        await record.round(request([user(`${number} `.repeat(number < 30 ? 1 : 20_000))]), saying("Yes."));
      await record.round(request([ASK, SEARCH, FOUND]), saying("At noon."));
      assert.deepEqual(record.grouping[0], [1, 62]);
      assert.ok(record.conversations.length <= 5, `${record.conversations.length} conversations`);
      const journalled = record.events.filter(({ type }) => type !== "kept").reduce(reduceWatch, EMPTY_WATCH);
      assert.equal(journalled.conversations.length, 61);
    });

    it("and carries an endless conversation on in parts, with its budget", async () => {
      const record = recording({ capacity, enforce: true, limits: { maxRounds: 80 } });
      let [last, number] = [[], 0];
      for (let sending; !(sending = await record.send(request([ASK, ...last]))).refusal && number < 100;) {
        last = [calling(call(`read:${++number}`, "read", `{"page":${number}}`)), result(`read:${number}`)];
        await sending.answer(last[0]);
      }
      assert.equal(number, 80);
      assert.ok(record.grouping.flat().length <= 50);
      assert.ok(record.conversations.every(({ continues }) => continues !== undefined));
    });
  });
});
