import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { readRecording } from "../../src/proxy/recording";
import { useScratchFolder } from "../support/cli";
import { eventually } from "../support/eventually";
import { KEY, ask, call, calling, open, replyWith, request, result, startUpstream, useCleanup, user } from "./support";

const ASK = user("When is high tide?");
const SEARCH = calling(call("search:0"));

describe("kimi-lens proxy", () => {
  const scratch = useScratchFolder();
  const keep = useCleanup();
  let upstream;
  beforeEach(async () => {
    upstream = keep(
      await startUpstream((response, seen) => {
        const body = seen.json();
        if (body.hang) return response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
        const refusal =
          body.refuse ?? (body.messages[1]?.role === "tool" && "Invalid request: tool_call_id  is not found");
        if (!refusal) return replyWith(response, body, SEARCH);
        response.writeHead(400).end(JSON.stringify({ error: { message: refusal, type: "invalid_request_error" } }));
      }),
    );
  });

  async function start(...flags) {
    const child = scratch.start(["proxy", "--upstream", upstream.baseUrl, ...flags], { MOONSHOT_API_KEY: KEY });
    const closed = once(child, "close");
    const proxy = { stdout: "", close: (signal = "SIGTERM") => (child.kill(signal), closed) };
    child.stdout.setEncoding("utf8").on("data", (text) => (proxy.stdout += text));
    keep(proxy);
    const [url] = await eventually(
      () => /http:\/\/127\.0\.0\.1:\d+\/v1/.exec(proxy.stdout) ?? assert.fail("No URL was printed."),
    );
    const chat = `${url}/chat/completions`;
    const shows = (pattern) => eventually(() => assert.match(proxy.stdout, pattern));
    return Object.assign(proxy, { url, chat, shows, send: (body) => ask(chat, { body }) });
  }

  it("prints its base URL, then a line for each exchange with what was found, and adds no key", async () => {
    const proxy = await start();
    await proxy.send(request([ASK]));
    await proxy.send(request([ASK, result("search:0")]));
    await proxy.send(request([user("Hello")], { refuse: "The moon is full \u001b[2J" }));
    await proxy.shows(/cannot explain/);
    const lines = proxy.stdout.split("\n");
    assert.equal(lines[0], proxy.url);
    assert.match(lines[1], /^#1 conversation 1 · kimi-k3 · 200 · tool_calls: search · \d+ in/);
    assert.match(lines[2], /^#2 conversation 1 · kimi-k3 · 400 · /);
    assert.match(
      proxy.stdout,
      /dropped the assistant message.*\n +received: .*\n +sent back: \(nothing\)\n.*tool_call_id +is not found\n +Explained by: error orphan-tool-result messages\[1\]/,
    );
    assert.ok(!proxy.stdout.includes("\u001b"));
    assert.ok(
      upstream.requests.every(
        ({ rawHeaders }) => !rawHeaders.join().includes(KEY) && !/authorization/i.test(rawHeaders.join()),
      ),
    );
  });

  it("prints a JSON object on each line, at the config's levels, and enforces a budget", async () => {
    scratch.write("kimi-lens.config.json", { rules: { "orphan-tool-result": "warning" } });
    const proxy = await start("--format", "json", "--enforce", "--max-rounds", "1");
    await proxy.send(request([ASK]));
    assert.equal((await proxy.send(request([ASK, result("search:0")]))).json().error.code, "loop_guard");
    await proxy.shows(/"blocked".*\n/);
    const [listening, first, second] = proxy.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.deepEqual(listening, { type: "listening", url: proxy.url, upstream: upstream.baseUrl, enforce: true });
    assert.deepEqual([first.type, first.conversation, first.status, first.calls], ["exchange", 1, 200, ["search"]]);
    assert.deepEqual([second.status, second.findings[0].severity], [400, "warning"]);
    assert.equal(upstream.requests.length, 1);
  });

  it("lets no text from the wire drive the terminal or pass for a line, in either format", async () => {
    const text = "a\u001b[2J\u009b2J\u007f\n#9 forged";
    for (const format of ["text", "json"]) {
      const proxy = await start("--format", format);
      await proxy.send(
        request([ASK], { model: text, refuse: text, tools: [{ type: "function", function: { name: text } }] }),
      );
      await proxy.shows(/forged[^]*\n$/);
      assert.doesNotMatch(proxy.stdout, /[^\P{Cc}\n]|^#9/mu);
      if (format === "json") assert.equal(JSON.parse(proxy.stdout.split("\n")[1]).model, text);
    }
  });

  it("keeps a journal that opens, also after a crash in the middle of a reply", async () => {
    for (const signal of ["SIGINT", "SIGKILL"]) {
      const journal = scratch.path(`${signal}.jsonl`);
      const proxy = await start("--journal", journal);
      await proxy.send(request([ASK]));
      (await open(proxy.chat, { body: request([ASK, SEARCH, result("search:0")], { hang: true }) })).on(
        "error",
        () => {},
      );
      await eventually(() => assert.equal(readRecording(journal).watch.requests, 2));
      const [code] = await proxy.close(signal);
      // Windows has no signal that a process could catch from another.
      if (process.platform !== "win32")
        assert.deepEqual([code, fs.statSync(journal).mode & 0o777], [signal === "SIGINT" ? 0 : null, 0o600]);
      const [{ exchanges, timeline }] = readRecording(journal).watch.conversations;
      assert.deepEqual(
        exchanges.map(({ settled }) => settled.outcome),
        ["answered", "unread"],
      );
      assert.deepEqual(
        timeline.entries.map(({ status }) => status),
        ["replied", "dropped"],
      );
    }
    fs.appendFileSync(scratch.path("SIGINT.jsonl"), '{"type":"sent","conversation":1}\n');
    assert.throws(() => readRecording(scratch.path("SIGINT.jsonl")), /Line \d+ is damaged/);
  });

  it("names what is wrong with its arguments, and leaves no journal behind", async () => {
    scratch.write("taken.jsonl", "Something else");
    const valid = ["--upstream", upstream.baseUrl];
    const cases = [
      [[], /needs --upstream/],
      [["--upstream", "127.0.0.1/v1"], /--upstream: .*https:\/\//],
      [[...valid, "--port", "http"], /--port takes a number/],
      [
        ["--upstream", "http://127.0.0.1:1/v1", "--port", String(upstream.port), "--journal", "new.jsonl"],
        new RegExp(`Port ${upstream.port} is already in use`),
      ],
      [[...valid, "--allow-origin", "*"], /--allow-origin: "\*" is not an origin/],
      [[...valid, "--stop-at", "1"], /--stop-at: .*from 2 up/],
      [[...valid, "--max-cost-usd", "$5"], /--max-cost-usd: .*a number/],
      [[...valid, "--journal", "taken.jsonl"], /taken\.jsonl: It already exists/],
    ];
    for (const [flags, complaint] of cases) {
      const { code, stdout, stderr } = await scratch.cli(["proxy", ...flags]);
      assert.deepEqual([code, stdout], [2, ""], flags.join(" "));
      assert.match(stderr, complaint);
      assert.equal(stderr.trim().split("\n").length, 1, stderr);
    }
    assert.deepEqual(fs.readdirSync(scratch.folder), ["taken.jsonl"]);
  });
});
