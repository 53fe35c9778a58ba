import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../support/cli";
import { read } from "../support/lint";
import { call } from "../support/messages";
import { answers, calls, frame, startMockApi, streams } from "../support/mock-api";

describe("the agent in docs/library.md", () => {
  const source = /```js\n([^]*?)```/.exec(fs.readFileSync(path.join(ROOT, "docs/library.md"), "utf8"))[1];
  let api;
  beforeEach(async () => (api = await startMockApi()));
  afterEach(() => api.close());

  /** From the project's own folder, "kimi-lens" resolves through its `exports`. */
  const run = () =>
    new Promise((resolve) => {
      const env = { ...process.env, MOONSHOT_API_KEY: "none", MOONSHOT_BASE_URL: api.baseUrl };
      execFile(
        process.execPath,
        ["--input-type=module", "--eval", source],
        { cwd: ROOT, env },
        (error, stdout, stderr) => resolve({ failed: error !== null, stdout, stderr }),
      );
    });

  it("lints clean", async () => assert.deepEqual((await read(source, { language: "javascript" })).problems, []));

  it("runs a tool, and sends the reply back with its reasoning", async () => {
    api.script(calls(call("a", "get_time")), answers("Monday."));
    assert.deepEqual(await run(), { failed: false, stdout: "Monday.\n", stderr: "" });
    const [, reply, result] = api.requests[1].body.messages;
    assert.deepEqual([reply.reasoning_content, result.tool_call_id], ["Look it up.", "a"]);
  });

  it("reminds a model that repeats itself, and stops it", async () => {
    api.script(calls(call("a", "missing")));
    assert.match((await run()).stderr, /Error: missing was called 9 times in a row/);
    const results = api.requests.at(-1).body.messages.filter(({ role }) => role === "tool");
    assert.deepEqual(
      results.flatMap(({ content }, index) => (content.includes("<system-reminder>") ? index + 1 : [])),
      [3, 5, 8],
    );
  });

  it("runs no tool of a reply that is cut", async () => {
    api.script(streams(frame({ tool_calls: [{ index: 0, ...call("a", "get_time") }] })));
    assert.deepEqual([(await run()).failed, api.requests.length], [true, 1]);
  });
});
