import assert from "node:assert/strict";
import path from "node:path";
import { ROOT, useScratchFolder } from "../support/cli";
import { frame } from "../support/mock-api";

describe("kimi-lens replay", () => {
  const scratch = useScratchFolder();

  it("assembles the example capture", async () => {
    const { code, json } = await scratch.cli(["replay", path.join(ROOT, "examples/parallel.sse"), "--format", "json"]);
    assert.deepEqual(Object.keys(json), ["message", "finishReason", "usage", "complete", "problems"]);
    assert.deepEqual(
      [code, json.finishReason, json.message.tool_calls.map((call) => call.function.arguments)],
      [0, "tool_calls", ['{"city": "Oslo"}', '{"city": "Rome"}']],
    );
  });

  it("exits with 1 on a stream that is cut, and with 2 on what is no stream", async () => {
    const cut = await scratch.cli(["replay", "-"], { input: frame({ content: "Half" }) });
    assert.equal(cut.code, 1);
    assert.match(cut.stdout, /^Half\n.*without data: \[DONE\].*\nNot complete/);
    assert.equal((await scratch.cli(["replay", "-"], { input: "Hello" })).code, 2);
  });
});
