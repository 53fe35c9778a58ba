import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { ROOT, useScratchFolder } from "../support/cli";
import { eventually } from "../support/eventually";
import { USER, call, kimi, result, tool, user } from "../support/messages";
import { answers, calls, refuses, startMockApi } from "../support/mock-api";

const env = { MOONSHOT_API_KEY: "sk-made-up-for-this-test", AUTH: "Bearer sk-made-up-for-this-test" };

describe("kimi-lens run", () => {
  const scratch = useScratchFolder();
  let api;
  before(async () => (api = await startMockApi()));
  after(() => api.close());
  const run = (...args) => scratch.cli(["run", "--format", "json", "--base-url", api.baseUrl, ...args], { env });
  const simulate = (...args) => scratch.cli(["run", "--format", "json", "--simulate", ...args]);

  const examples = {
    weather: [0, "completed", 2],
    paging: [0, "completed", 13],
    parallel: [1, "needs-review", 1],
    loop: [1, "stopped", 9],
    broken: [1, "failed", 0],
  };
  for (const [name, expected] of Object.entries(examples)) {
    it(`simulates the ${name} example, which ends ${expected[1]}`, async () => {
      const { code, json } = await simulate(path.join(ROOT, "examples", `${name}.kimi.json`));
      assert.deepEqual(Object.keys(json), ["outcome", "reason", "rounds", "messages", "usage"]);
      assert.deepEqual([code, json.outcome, json.rounds], expected);
    });
  }

  it("prints a transcript that names the simulator, the reminders and the way to go on", async () => {
    const { stdout } = await scratch.cli(["run", "--simulate", path.join(ROOT, "examples/loop.kimi.json")]);
    assert.match(stdout, /simulator, not Kimi[^]*<system-reminder>[^]*stopped: get_job_status was called 9 times/);
    const resumed = await scratch.cli([
      .../kimi-lens (run --resume .*)/.exec(stdout)[1].split(" "),
      "--format",
      "json",
    ]);
    assert.equal(resumed.json.rounds, 18);
    assert.equal(scratch.read(".kimi-lens/.gitignore"), "*\n");
  });

  it("runs the request in a file of code, with the key from the environment, and keeps the key out of the journal", async () => {
    api.script(answers("Hi"));
    scratch.write(
      "a.ts",
      `const messages = [];\nmessages.push(${USER});\nclient.chat.completions.create({ model: "kimi-k3", messages });`,
    );
    assert.equal((await run("a.ts", "--journal", "j.jsonl")).json.usage.total_tokens, 1100);
    assert.deepEqual(
      [api.requests[0].body.messages, api.requests[0].headers.authorization],
      [[user("Hi")], `Bearer ${env.MOONSHOT_API_KEY}`],
    );
    assert.doesNotMatch(scratch.read("j.jsonl"), /made-up/);
    if (process.platform !== "win32") assert.equal(fs.statSync(scratch.path("j.jsonl")).mode & 0o777, 0o600);
  });

  it("runs a request in Python whose model is imported, at the price in the config", async () => {
    api.script(answers("Hi"));
    const usd = { input: 1, cached: 1, output: 10 };
    scratch.write("kimi-lens.config.json", { models: { "kimi-k3": { usd } } });
    scratch.write("settings.py", `MODEL = "kimi-k3"`);
    scratch.write(
      "a.py",
      `from settings import MODEL\nclient.chat.completions.create(model=MODEL, messages=[{"role": "user", "content": "Hi"}])\n`,
    );
    const { json, stderr } = await run("a.py");
    assert.deepEqual([json?.usage.cost_usd, api.requests[0]?.body.messages], [0.002, [user("Hi")]], stderr);
  });

  it("is not held by a rule that the file ignores", async () => {
    api.script(answers("Hi"));
    scratch.write(
      "a.kimi.json",
      `// kimi-lens-ignore-file orphan-tool-result\n${JSON.stringify(kimi([user(), result("a")]))}`,
    );
    assert.equal((await run("a.kimi.json")).json.outcome, "completed");
  });

  it("names the status of a refusal, and the rule that explains it", async () => {
    api.script(refuses(400, "invalid_request_error", "Invalid request: tool_call_id  is not found"));
    scratch.write("a.kimi.json", kimi([user()]));
    assert.match((await run("a.kimi.json")).json.reason, /HTTP 400.*explain orphan-tool-result/);
  });

  const unusable = {
    'names no "model"': ["a.json", [user()]],
    "only known when the program runs: question": [
      "a.ts",
      `send({ model: "kimi-k3", messages: [{ role: "user", content: question }] });`,
    ],
    "more than one request": ["a.json", [kimi([user()]), kimi([result("a")])]],
    "not valid JSON at 1:": ["a.json", `{"model": "kimi-k3", "messages": [${JSON.stringify(user())}] "n": 1}`],
    'unknown key "mcpServer"': ["a.kimi.json", kimi([user()], { lens: { mcpServer: {} } })],
  };
  for (const [cause, [name, content]] of Object.entries(unusable)) {
    it(`sends nothing, and says "${cause}"`, async () => {
      api.script();
      scratch.write(name, content);
      const { code, stderr } = await run(name);
      assert.deepEqual([code, stderr.includes(cause), api.requests], [2, true, []], stderr);
    });
  }

  describe("with a journal", () => {
    const fixture = fs.readFileSync(path.join(ROOT, "test/fixtures/journal-v1.jsonl"), "utf8");

    it("goes on from format version 1, with a torn last line too", async () => {
      // Without its last line, the journal does not know that the user has seen the stop, and stops there again.
      const goesOn = async (file, text, rounds) => {
        scratch.write(file, text);
        const { json } = await simulate("--resume", file);
        assert.deepEqual([json.outcome, json.rounds, json.messages.length], ["stopped", rounds, 2 * rounds + 1]);
        assert.equal((await simulate("--resume", file)).json.rounds, rounds + 3);
      };
      await Promise.all([
        goesOn("whole.jsonl", fixture, 6),
        goesOn("unended.jsonl", fixture.trimEnd(), 6),
        goesOn("torn.jsonl", fixture.slice(0, -20), 3),
      ]);
    });

    it("goes on in another file only once, and never from the simulator to a server", async () => {
      api.script();
      scratch.write("j.jsonl", fixture);
      assert.match((await run("--resume", "j.jsonl")).stderr, /only go on with --simulate/);
      assert.equal((await simulate("--resume", "j.jsonl", "--journal", "k.jsonl")).json.rounds, 6);
      assert.match((await simulate("--resume", "j.jsonl")).stderr, /went on in .*k.jsonl/);
      assert.equal((await simulate("--resume", "k.jsonl")).json.rounds, 9);
    });

    it("neither overwrites one nor changes one that it cannot read", async () => {
      const unreadable = [
        fixture.replace('"version":1', '"version":2'),
        fixture.replace('{"type":"request"', "{oops"),
        fixture.replace('"type":"request"', '"type":"note"'),
        "Some notes",
      ];
      const isLeftAlone = async (text, index) => {
        const file = `${index}.jsonl`;
        scratch.write(file, text);
        assert.equal((await simulate("--resume", file)).code, 2);
        assert.equal((await simulate(path.join(ROOT, "examples/weather.kimi.json"), "--journal", file)).code, 2);
        assert.equal(scratch.read(file), text);
      };
      await Promise.all(unreadable.map(isLeftAlone));
    });
  });

  describe("with a command", () => {
    const ORDER = `const fs = require("fs"); fs.appendFileSync("orders", process.pid + "\\n");
      console.log(JSON.stringify([fs.readFileSync(0, "utf8"), process.env.KIMI_LENS_IDEMPOTENCY_KEY, process.env.MOONSHOT_API_KEY ?? process.env.AUTH]));`;
    const orders = () => (fs.existsSync(scratch.path("orders")) ? scratch.read("orders").trim().split("\n") : []);
    const order = (id, args = '{"n":1}') => call(id, "order", args);
    function prepare(spec = {}, script = ORDER, guard = {}) {
      scratch.write(
        "a.kimi.json",
        kimi([user()], {
          tools: [tool("order")],
          lens: { guard, tools: { order: { command: [process.execPath, "-e", script], ...spec } } },
        }),
      );
    }

    it("runs nothing without --allow-commands, and goes on with it", async () => {
      prepare();
      api.script(calls(order("a")), answers("Done"));
      assert.deepEqual(
        [(await run("a.kimi.json", "--journal", "j.jsonl")).json.outcome, orders()],
        ["needs-review", []],
      );
      const { json } = await run("--resume", "j.jsonl", "--allow-commands");
      assert.equal(json.outcome, "completed");
      assert.match(json.messages[2].content, /^\["\{\\"n\\":1\}","[0-9a-f]{32}",null\]$/);
    });

    it("hides the key in a simulated session too, which does not use it", async () => {
      prepare({}, `console.log(process.env.AUTH, "${env.MOONSHOT_API_KEY}")`);
      const args = ["run", "a.kimi.json", "--simulate", "--allow-commands", "--journal", "j.jsonl"];
      const { stdout } = await scratch.cli(args, { env });
      assert.match(stdout, /order: undefined \[API key\]/);
      assert.doesNotMatch(stdout + scratch.read("j.jsonl"), /made-up/);
    });

    it("writes once for twins, and does not write again in a later round", async () => {
      prepare();
      api.script(calls(order("a"), order("b", '{ "n": 1 }')), calls(order("c")));
      const { json } = await run("a.kimi.json", "--allow-commands");
      assert.deepEqual(
        [json.outcome, orders().length, json.messages[3].content],
        ["needs-review", 1, json.messages[2].content],
      );
    });

    it("does not count a command that could not start as a write", async () => {
      prepare({ command: ["./no-such-program"] });
      api.script(calls(order("a")), calls(order("b")), answers("Done"));
      const { json } = await run("a.kimi.json", "--allow-commands");
      assert.equal(json.outcome, "completed");
      assert.match(json.messages[4].content, /could not be started/);
    });

    it("runs a repeatable command every time, and stops a writing one at maxWrites", async () => {
      prepare({ repeatable: true }, ORDER, { maxWrites: 1 });
      api.script(calls(order("a")), calls(order("b")), answers("Done"));
      assert.deepEqual([(await run("a.kimi.json", "--allow-commands")).code, orders().length], [0, 2]);
      prepare({}, ORDER, { maxWrites: 1 });
      api.script(calls(order("a"), order("b", '{"n":2}')));
      assert.deepEqual([(await run("a.kimi.json", "--allow-commands")).json.outcome, orders().length], ["stopped", 3]);
    });

    it("keeps a second process out, ends the command on an interrupt, and never repeats a write of unknown outcome", async () => {
      prepare({}, `${ORDER} setInterval(() => {}, 1000);`);
      api.script(calls(order("a")));
      const child = scratch.start([
        "run",
        "a.kimi.json",
        "--base-url",
        api.baseUrl,
        "--journal",
        "j.jsonl",
        "--allow-commands",
      ]);
      await eventually(() => assert.match(orders()[0], /^\d+$/));
      assert.match((await run("--resume", "j.jsonl", "--allow-commands")).stderr, /is using it/);
      child.kill("SIGINT");
      await once(child, "close");
      await eventually(() => assert.throws(() => process.kill(Number(orders()[0]), 0)));
      const { json } = await run("--resume", "j.jsonl", "--allow-commands");
      assert.deepEqual([json.outcome, orders().length], ["needs-review", 1]);
    });
  });
});
