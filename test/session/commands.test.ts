import assert from "node:assert/strict";
import { Session } from "../../src/session/session";
import { launchId, launchesOf } from "../../src/timeline/events";
import { lastRound } from "../../src/timeline/state";
import { eventually } from "../support/eventually";
import { call, kimi, tool, user } from "../support/messages";
import { answers, calls } from "../support/mock-api";
import { KEY, isRunning, script, useSession } from "./harness";

const request = (tools, guard = {}) =>
  kimi([user()], { tools: Object.keys(tools).map((name) => tool(name)), lens: { tools, guard } });
const ORDER = `fs.appendFileSync("orders", input + "\\n"); console.log("order " + fs.readFileSync("orders", "utf8").trim().split("\\n").length);`;
const HANG = "setInterval(() => {}, 1000);";
const order = (id, args = '{"n":1}') => call(id, "order", args);
const ordering = (spec = {}) => request({ order: { command: script(ORDER), ...spec } });

describe("a command", () => {
  const h = useSession();

  it("waits for an approval of its exact command, folder and environment", async () => {
    const approved = new Set();
    h.options = { approves: (launch) => approved.has(launchId(launch)) };
    const ending = await h.start(ordering({ env: { SHOP: "a" } }), calls(order("a")), answers("Done"));
    const [launch] = launchesOf(ending);
    assert.deepEqual(launch, {
      kind: "command",
      name: "order",
      command: script(ORDER),
      folder: h.scratch.folder,
      env: { SHOP: "a" },
      simulated: false,
    });
    for (const change of [{ env: { SHOP: "b" } }, { folder: "/elsewhere" }, { command: ["x"] }, { simulated: true }])
      approved.add(launchId({ ...launch, ...change }));
    assert.deepEqual([(await h.session.decide(0, "run")).kind, h.lines("orders")], ["questions", []]);
    approved.add(launchId(launch));
    assert.deepEqual([(await h.session.goOn()).kind, h.lines("orders")], ["completed", ['{"n":1}']]);
  });

  it("gets its ids and variables, but not the key, and cannot hand the key on", async () => {
    h.scratch.write("sub/key", KEY);
    const print = `const e = process.env; console.log([e.KIMI_LENS_EXECUTION_ID, e.KIMI_LENS_IDEMPOTENCY_KEY, e.SHOP, e.AUTH, fs.readFileSync("key")].join());`;
    const spec = { command: script(print), cwd: "sub", env: { SHOP: "a", AUTH: `Bearer ${KEY}` } };
    await h.start(ordering(spec), calls(order("a")), answers("Done"));
    const [{ executionId, idempotencyKey }] = h.session.timeline.writes;
    assert.deepEqual(h.results(), [`${executionId},${idempotencyKey},a,,[API key]`]);
    assert.doesNotMatch(JSON.stringify(h.events), /made-up/);
  });

  it("has its output capped between characters, and its failure reported", async () => {
    const tools = {
      long: { command: script(`console.log("好".repeat(1e5))`), maxOutputBytes: 7 },
      fails: { command: script(`console.error("No stock"); process.exit(3)`) },
    };
    await h.start(request(tools), calls(call("a", "long"), call("b", "fails")), answers("Done"));
    assert.deepEqual(h.results(), [
      "好好\n[Cut after 7 of 300001 bytes.]",
      "Error: the command ended with exit code 3.\nNo stock",
    ]);
  });

  describe("leaves no process behind", () => {
    const family = (options) =>
      `const child = require("child_process").spawn(process.execPath, ["-e", "${HANG}"], ${options}); child.unref();
       fs.writeFileSync("pids", process.pid + "\\n" + child.pid);`;
    const allEnd = () => eventually(() => assert.deepEqual(h.lines("pids").map(isRunning), [false, false]));

    it("on Stop, not even one outside its process group", async () => {
      const ending = h.start(ordering({ command: script(family("{ detached: true }") + HANG) }), calls(order("a")));
      await eventually(() => assert.deepEqual(h.lines("pids").map(isRunning), [true, true]));
      assert.notEqual(lastRound(h.session.timeline).calls[0].runningSince, undefined);
      h.session.stop();
      assert.equal((await ending).kind, "aborted");
      assert.equal(lastRound(h.session.timeline).calls[0].runningSince, undefined);
      await allEnd();
    });

    it("when it ends while a child still holds its output", async () => {
      const command = script(`${family('{ stdio: "inherit" }')} console.log("Started");`);
      await h.start(ordering({ command }), calls(order("a")), answers("Done"));
      assert.deepEqual(h.results(), ["Started"]);
      await allEnd();
    });
  });

  it("tells the model of a read that timed out, and asks the user about a write that did", async () => {
    const slow = { command: script(HANG), timeoutSeconds: 0.05 };
    const tools = { read: { ...slow, repeatable: true }, order: slow };
    const { questions } = await h.start(request(tools), calls(call("a", "read"), order("b")), answers("Done"));
    assert.match(h.results()[0], /did not finish within 0.05 seconds/);
    assert.deepEqual(
      questions.map(({ call, needs, earlier }) => [call, needs, earlier.result]),
      [[1, "review", undefined]],
    );
  });
});

describe("a write", () => {
  const h = useSession();
  const unfinished = async (...later) => {
    const ending = h.start(
      ordering({ command: script(ORDER + HANG), idempotencyKey: ["n"] }),
      calls(order("a")),
      ...later,
    );
    await eventually(() => assert.equal(h.lines("orders").length, 1));
    h.session.stop();
    await ending;
    return h.session.goOn();
  };

  for (const [decision, orders, result] of [
    ["run", 2, /^order 2$/],
    ["reuse", 1, /^order 1$/],
    ["skip", 1, /did not run/],
  ]) {
    it(`with a used key asks, and takes "${decision}" for an answer`, async () => {
      const { questions } = await h.start(
        ordering(),
        calls(order("a")),
        calls(order("b", '{ "n": 1 }')),
        answers("Done"),
      );
      assert.deepEqual(questions[0].earlier, { round: 1, callId: "a", result: "order 1" });
      assert.deepEqual([(await h.session.decide(0, decision)).kind, h.lines("orders").length], ["completed", orders]);
      assert.match(h.results()[1], result);
    });
  }

  it("is made once for a double click", async () => {
    await h.start(ordering(), calls(order("a")), calls(order("b")), calls(order("c")));
    await Promise.all([h.session.decide(0, "run"), h.session.decide(0, "run")]);
    assert.equal(h.lines("orders").length, 2);
  });

  it("is keyed by the user's turn, or else by the named fields alone", async () => {
    const replies = [calls(order("a")), answers("Done"), calls(order("b")), answers("Done")];
    await h.start(ordering(), ...replies);
    assert.equal((await h.session.say("Another.")).kind, "completed");
    await h.start(ordering({ idempotencyKey: ["n"] }), ...replies.with(2, calls(order("b", '{"n":1,"note":"x"}'))));
    assert.deepEqual([(await h.session.say("Another.")).kind, h.lines("orders").length], ["questions", 3]);
  });

  it("tells apart ids that differ only beyond 2^53", async () => {
    const orders = [order("a", '{"n":9007199254740992}'), order("b", '{"n":9007199254740993}')];
    await h.start(ordering({ idempotencyKey: ["n"] }), calls(...orders), answers("Done"));
    assert.deepEqual(h.results(), ["order 1", "order 2"]);
  });

  it("shares its result with a twin, past other writes of the same tool", async () => {
    await h.start(ordering(), calls(order("a"), order("b", '{"n":2}'), order("c")), answers("Done"));
    assert.deepEqual(h.results(), ["order 1", "order 2", "order 1"]);
  });

  it("shares its result with a twin past another tool's write, if its fields name it", async () => {
    const tools = { order: { command: script(ORDER), idempotencyKey: ["n"] }, gift: { command: script(ORDER) } };
    await h.start(request(tools), calls(order("a"), call("b", "gift"), order("c")), answers("Done"));
    assert.deepEqual(h.results(), ["order 1", "order 2", "order 1"]);
  });

  describe("between two tests", () => {
    const tools = (repeatable) => ({
      test: { command: script(`console.log(fs.existsSync("fixed") ? "pass" : "fail")`), repeatable },
      edit: { command: script(`fs.writeFileSync("fixed", ""); console.log("edited")`) },
    });
    const sequence = calls(call("a", "test"), call("b", "edit"), call("c", "test"));

    it("does not let the second get a stale result", async () => {
      const { questions } = await h.start(request(tools(false)), sequence, answers("Done"));
      await h.session.decide(questions[0].call, "run");
      assert.deepEqual(h.results(), ["fail", "edited", "pass"]);
    });

    it("keeps the second waiting while it is held", async () => {
      const started = h.start(request(tools(true)), sequence, answers("Done"));
      h.session.holdWrites(true);
      const { questions } = await started;
      assert.deepEqual([questions.map(({ call, needs }) => [call, needs]), h.results()], [[[1, "held"]], ["fail"]]);
      await h.session.decide(1, "run");
      assert.deepEqual(h.results(), ["fail", "edited", "pass"]);
    });
  });

  it("of unknown outcome takes that outcome by hand, and offers it for reuse later", async () => {
    assert.match((await unfinished(calls(order("b")))).reason, /not known what it did/);
    assert.equal((await h.session.decide(0, "reuse")).kind, "questions");
    const { questions } = await h.session.answer(0, "It went through.");
    assert.deepEqual([questions[0].earlier.result, h.lines("orders").length], ["It went through.", 1]);
  });

  it("of unknown outcome stays so when the user talks past it", async () => {
    await unfinished(calls(order("b")));
    const { questions } = await h.session.say("Try again.");
    assert.match(h.results()[0], /may or may not have taken effect/);
    assert.deepEqual([questions[0].needs, h.lines("orders").length], ["review", 1]);
  });

  it("is remembered when the session is run again from an earlier round, or from the top", async () => {
    await h.start(ordering(), calls(order("a")), answers("Done"), calls(order("b")));
    await h.session.edit(0, { kind: "result", call: 0, content: "Forged" });
    for (const again of [() => h.session.edit(0, { kind: "again" }), () => h.session.restart(ordering())]) {
      const { questions } = await again();
      assert.deepEqual(
        [questions[0].earlier.result, h.session.timeline.rounds, h.lines("orders").length],
        ["order 1", 1, 1],
      );
    }
  });

  it("is held by a switch that was thrown before the start", async () => {
    h.api.script(calls(order("a")));
    const types = [];
    const connection = { baseUrl: h.api.baseUrl, simulated: false };
    const session = new Session({ connection, approves: () => true, onEvent: ({ type }) => types.push(type) });
    session.holdWrites(true);
    const { questions } = await session.start(ordering(), { title: "", folder: h.scratch.folder });
    assert.deepEqual([types[0], questions[0].needs, h.lines("orders")], ["started", "held", []]);
  });

  it("that could not start is not counted", async () => {
    const spec = { order: { command: script(ORDER), cwd: "gone" } };
    const { kind } = await h.start(
      request(spec, { maxWrites: 1 }),
      calls(order("a")),
      calls(order("b")),
      answers("Done"),
    );
    assert.deepEqual([kind, h.session.timeline.writes], ["completed", []]);
    assert.match(h.results()[1], /could not be started: The folder/);
  });

  it("does not start if its record cannot be stored", async () => {
    h.options = { onEvent: ({ type }) => assert.notEqual(type, "write", "The disk is full") };
    await assert.rejects(h.start(ordering(), calls(order("a"))), /disk is full/);
    assert.deepEqual([h.lines("orders"), h.session.isRunning], [[], false]);
  });
});
