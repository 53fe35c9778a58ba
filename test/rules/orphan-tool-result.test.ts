import assert from "node:assert/strict";
import { findingsIn, finds, fixedData, offered, read, silent } from "../support/lint";
import { RESULT, USER, asks, call, kimi, result, says, tool, user } from "../support/messages";

const orphan = (id) => `error orphan-tool-result "${id}"`;

describe("orphan-tool-result", () => {
  it("finds a result after a message that makes no call, and links to that message", async () => {
    const text = `[{"role": "user", "content": "Hi"}, {"role": "tool", "tool_call_id": «"a"», "content": "ok"}]`;
    const [{ related, message }] = await finds(text, "error orphan-tool-result");
    assert.deepEqual(related[0].span, { start: 10, end: 16 });
    assert.match(message, /"a".*tool_call_id is not found/);
  });

  it("finds a result for a call of an earlier, finished turn", async () => {
    assert.deepEqual(await findingsIn(kimi([user(), asks("a"), result("a"), user(), result("a")])), [orphan("a")]);
  });

  it("reports a wrong id once, and uses the id of the unanswered call", async () => {
    const request = kimi([user(), asks("search:0", "search:1"), result("search_1", "B"), result("search_0", "A")]);
    assert.deepEqual(await findingsIn(request), [orphan("search_1"), orphan("search_0")]);
    assert.deepEqual(
      await fixedData(kimi([user(), asks("a", "b"), result("a"), result("x")])),
      kimi([user(), asks("a", "b"), result("a"), result("b")]),
    );
    assert.match((await offered(JSON.stringify(request)))[0], /"search:1"/);
  });

  it("pairs wrong ids by the tool's name before their order", async () => {
    const request = kimi([
      user(),
      asks(call("a", "tide"), call("b", "wind")),
      result("x", "9", { name: "wind" }),
      result("y"),
    ]);
    assert.match((await offered(JSON.stringify(request)))[0], /"b"/);
  });

  it("reports an early result once, and moves it after its call", async () => {
    const request = kimi([user(), result("a"), asks("a")]);
    assert.deepEqual(await findingsIn(request), [orphan("a")]);
    assert.deepEqual((await fixedData(request)).messages, [user(), asks("a"), result("a")]);
  });

  it("reports a missing id for Kimi only", async () => {
    const messages = [user(), asks("a"), { role: "tool", content: "ok" }];
    assert.deepEqual(await findingsIn(kimi(messages)), ['error orphan-tool-result "tool"']);
    assert.deepEqual(await findingsIn(messages), []);
    assert.deepEqual((await fixedData(kimi(messages))).messages[2], result("a", "ok"));
  });

  it("gives an id to a call and a result that are both blank", async () => {
    assert.deepEqual((await fixedData(kimi([user(), asks(""), result("")]))).messages, [
      user(),
      asks("search_0"),
      result("search_0"),
    ]);
  });

  it("removes the result on request", async () => {
    assert.deepEqual(await fixedData([user(), result("a")], /Remove/), [user()]);
  });

  it("counts results where ids are unknown", () =>
    finds(
      `const m = [{ role: "assistant", tool_calls: [call] }, { role: "tool", tool_call_id: x, content: "" }, { role: "tool", tool_call_id: «y», content: "" }];`,
      "error orphan-tool-result",
    ));

  for (const before of [
    "...history",
    "reply",
    `{ role: "assistant", tool_calls: calls }`,
    `{ role: "assistant", ...reply }`,
    `{ role, content: "x" }`,
  ]) {
    it(`is silent after ${before}`, () => silent(`const messages = [${USER}, ${before}, ${RESULT}];`));
  }

  describe("Insert assistant message", () => {
    const nameFor = async (message, ...tools) =>
      (await fixedData(kimi([user(), message], { tools: tools.map((name) => tool(name)) }))).messages[1].tool_calls[0]
        .function.name;

    it("adds one turn for the whole run", async () => {
      const { messages } = await fixedData(kimi([user(), result("search:0"), result("search:1")]));
      assert.deepEqual(messages[1], {
        role: "assistant",
        content: null,
        reasoning_content: "",
        tool_calls: [call("search:0"), call("search:1")],
      });
    });

    it("joins the turn that opens the run", async () => {
      const { messages } = await fixedData(kimi([user(), asks("search:0"), result("search:0"), result("search:1")]));
      assert.deepEqual(messages[1], asks("search:0", "search:1"));
    });

    it("fills an empty list of calls", async () => {
      assert.deepEqual(await fixedData([user(), asks(), result("search:0")]), [
        user(),
        asks("search:0"),
        result("search:0"),
      ]);
    });

    it("gives a second result with the same id a call of its own", async () => {
      const messages = await fixedData([user(), result("search:0", "A"), result("search:0", "B")]);
      assert.deepEqual(messages.slice(2), [result("search:0", "A"), result("search:1", "B")]);
    });

    it("takes the name from the result, a tool that the id names, the only tool, or the id", async () => {
      assert.equal(await nameFor(result("wind:0", "", { name: "tide" }), "wind", "tide"), "tide");
      for (const id of ["wind:0", "functions.wind:0", "wind_0", "wind_0_2fdaa899"])
        assert.equal(await nameFor(result(id), "tide", "wind"), "wind");
      assert.equal(await nameFor(result("top_10_3"), "top", "top_10"), "top_10");
      assert.equal(await nameFor(result("wind:0"), "tide"), "tide");
      assert.equal(await nameFor(result("get_rain:12"), "tide", "wind"), "get_rain");
      assert.equal(await nameFor(result("search_a1b2")), "search");
      for (const id of [
        "call_1",
        "call_Ab3dE",
        "tool_0",
        "toolu_01A",
        "tool_call_1",
        "42",
        "abc123",
        "toolu_vrtx_01Ab",
        "call_function_abc_1",
        "a1b2c3d4-1234-5678-9abc-123456789012",
      ])
        assert.equal(await nameFor(result(id), "tide", "wind"), "tool_name");
    });

    it("marks a made-up name as a placeholder", async () => {
      const { problems } = await read(JSON.stringify([user(), result("call_1")]));
      assert.deepEqual(problems[0].fixes()[0].placeholders, ["tool_name"]);
    });

    it("gives the calls back to an empty turn that has lost them, which is the one mistake", async () => {
      const request = kimi([user(), { role: "assistant", content: null }, result("search:0")]);
      assert.deepEqual(await findingsIn(request), ['error orphan-tool-result "search:0"']);
      assert.deepEqual((await fixedData(request)).messages[1], { ...asks("search:0"), content: null });
    });

    it("does so in a later round too", async () => {
      const request = kimi([user(), asks("a"), result("a"), says(""), result("b")]);
      assert.deepEqual(await findingsIn(request), ['error orphan-tool-result "b"']);
    });

    it("adds reasoning_content only where the model needs it", async () => {
      const added = async (more) =>
        "reasoning_content" in (await fixedData({ messages: [user(), result("a")], ...more })).messages[1];
      assert.equal(await added({ model: "kimi-k3.1-pro" }), true);
      assert.equal(await added({ model: "kimi-k2.6", thinking: { type: "disabled" } }), false);
      assert.equal(await added({ model: "kimi-k2.7-code" }), true);
      assert.equal(await added({ model: "moonshotai/kimi-k2-instruct" }), false);
      assert.equal(await added({}), false);
    });
  });
});
