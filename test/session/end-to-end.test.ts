/** The built command line, over real sockets, with a real command and a journal. */
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { historyOf } from "../../src/session/history";
import { readJournal } from "../../src/session/journal-files";
import { call, kimi, tool, user } from "../support/messages";
import { answers, calls, frame } from "../support/mock-api";
import { script, useSession } from "./harness";

const KILLS = Number(process.env.CRASH_KILLS ?? 5);
const SEED = Number(process.env.PROPERTY_SEED ?? 20270102);
const ORDER = script(`if (input) fs.appendFileSync("orders", input + "\\n"); console.log("Placed");`);

describe("a whole session", () => {
  const h = useSession();
  const { scratch, lines } = h;
  const order = (n, id = "a") => call(id, "order", JSON.stringify({ n }));
  const command = (...args) => ["run", ...args, "--base-url", h.api.baseUrl, "--allow-commands", "--format", "json"];
  const prepare = (spec) =>
    scratch.write("a.kimi.json", kimi([user()], { tools: [tool("order")], lens: { tools: { order: spec } } }));

  /** Each outcome is also read back from the journal. */
  async function run(spec, ...replies) {
    prepare(spec);
    h.api.script(...replies);
    const { json } = await scratch.cli(command("a.kimi.json", "--journal", "j.jsonl"));
    const { header, timeline } = readJournal(scratch.path("j.jsonl"));
    assert.deepEqual([header.version, JSON.parse(JSON.stringify(historyOf(timeline)))], [1, json.messages]);
    const results = json.messages.filter(({ role }) => role === "tool");
    const reminded = results.flatMap(({ content }, index) => (content.includes("<system-reminder>") ? index + 1 : []));
    return { ...json, timeline, reminded };
  }

  it("completes a call", async () => {
    const { outcome, messages } = await run({ command: ORDER }, calls(order(1)), answers("Done"));
    assert.deepEqual([outcome, messages[2].content, lines("orders")], ["completed", "Placed", ['{"n":1}']]);
  });

  it("never flags arguments that keep changing", async () => {
    const pages = Array.from({ length: 20 }, (_, n) => calls(order(n)));
    const { outcome, rounds, reminded } = await run({ result: "Nothing." }, ...pages, answers("Done"));
    assert.deepEqual([outcome, rounds, reminded], ["completed", 21, []]);
  });

  it("reminds of the same call and result at 3, 5 and 8, and then stops", async () => {
    const { outcome, reminded } = await run({ result: "Nothing." }, calls(order(1)));
    assert.deepEqual([outcome, reminded, h.api.requests.length], ["stopped", [3, 5, 8], 9]);
  });

  it("writes exactly once when the connection is cut before the write and after it", async () => {
    const cut = (response) =>
      response.writeHead(200).write(frame({ tool_calls: [{ index: 0, ...order(1) }] }), () => response.destroy());
    const dropped = (response) => response.destroy();
    const { outcome, timeline } = await run({ command: ORDER }, cut, calls(order(1)), dropped, answers("Done"));
    assert.deepEqual([outcome, lines("orders").length], ["completed", 1]);
    assert.deepEqual(
      timeline.entries.map(({ attempts }) => attempts.length),
      [1, 1],
    );
    assert.equal(timeline.verdict.count, 1);
  });

  it("goes on from needs-review only by a flag that fits", async () => {
    await run({ command: ORDER }, calls(order(1)), calls(order(1)), calls(order(1)), answers("Done"));
    const resume = async (...flags) => {
      const { json, stderr } = await scratch.cli(command("--resume", "j.jsonl", ...flags));
      return `${json?.outcome ?? stderr.trim()} ${lines("orders").length}`;
    };
    assert.equal(await resume(), "needs-review 1");
    assert.match(await resume("--reuse", "--run-again"), /Give either --run-again or --reuse. 1/);
    assert.equal(await resume("--run-again"), "needs-review 2");
    assert.equal(await resume("--reuse"), "completed 2");
    assert.match(await resume("--run-again"), /No call is waiting.* 2/);
  });

  it("lets only one of several processes go on from a crashed one's journal", async () => {
    prepare({ command: ORDER });
    h.api.script(calls(order(1)), answers("Done"));
    await scratch.cli(command("a.kimi.json", "--journal", "j.jsonl").filter((arg) => arg !== "--allow-commands"));
    scratch.write("j.jsonl.2147483646.lock", "");
    const runs = await Promise.all([1, 2, 3].map(() => scratch.cli(command("--resume", "j.jsonl"))));
    assert.deepEqual([runs.some(({ code }) => code === 0), lines("orders").length], [true, 1]);
  });

  it(`makes no write twice, and leaves a journal that opens, over ${KILLS} kills`, async function () {
    this.timeout(60_000 + KILLS * 10_000);
    const ORDERS = 4;
    const points = fc.sample(fc.noBias(fc.record({ lines: fc.nat(14), milliseconds: fc.nat(60) })), {
      seed: SEED,
      numRuns: 20 * KILLS,
    });
    const tally = { kills: 0, sessions: 0, reviews: 0 };
    const certain = [];
    prepare({ command: ORDER, idempotencyKey: ["n"] });
    // Like a real model, it goes by the request alone. Each reply holds its order twice.
    h.api.script((response) => {
      const done = h.api.requests.pop().body.messages.filter(({ tool_calls: made }) => made).length;
      const n = `${tally.sessions}-${done}`;
      (done < ORDERS ? calls(order(n, "a"), order(n, "b")) : answers("Done"))(response);
    });

    for (; tally.kills < KILLS; tally.sessions++) {
      const journal = scratch.path(`${tally.sessions}.jsonl`);
      const length = () => (fs.existsSync(journal) ? fs.readFileSync(journal, "utf8").split("\n").length : 0);
      for (let timeline; timeline?.ending.kind !== "completed";) {
        const needsReview = timeline?.ending.kind === "questions";
        const args = timeline
          ? ["--resume", journal, ...(needsReview ? ["--result", "Checked"] : [])]
          : ["a.kimi.json", "--journal", journal];
        const point = points.pop();
        const target = length() + point.lines;
        const child = scratch.start(command(...args));
        const closed = once(child, "exit");
        const isDue = () => fs.existsSync(`${journal}.${child.pid}.lock`) && length() >= target;
        while (child.exitCode === null && !isDue()) await sleep(2);
        // Half of the kills come at once, since most steps between two lines take under a millisecond.
        if (point.milliseconds > 30) await sleep(2 * (point.milliseconds - 30));
        if (tally.kills < KILLS) child.kill("SIGKILL");
        const [code, signal] = await closed;
        assert.notEqual(code, 2, "The journal did not open.");
        if (signal) tally.kills++;
        timeline = fs.existsSync(journal) ? readJournal(journal).timeline : undefined;
      }
      const { entries, writes } = readJournal(journal).timeline;
      const made = entries.flatMap(({ calls: [first] }) => (first?.result ? first : []));
      assert.deepEqual([made.length, writes.length], [ORDERS, ORDERS]);
      certain.push(...made.filter(({ result }) => result.source === "command").map((each) => each.arguments));
      tally.reviews += made.filter(({ result }) => result.source === "hand").length;
    }
    const orders = lines("orders");
    assert.deepEqual(orders, [...new Set(orders)]);
    assert.deepEqual(
      certain.filter((each) => !orders.includes(each)),
      [],
    );
    if (process.env.CRASH_KILLS) console.log({ ...tally, orders: orders.length });
  });
});
