import assert from "node:assert/strict";
import { ALL_RULES } from "../../src/source/catalogue";
import { useScratchFolder } from "../support/cli";

describe("kimi-lens explain", () => {
  const scratch = useScratchFolder();
  const explain = (...args) => scratch.cli(["explain", ...args]);

  it("lists every rule when it is given nothing", async () => {
    const { code, stdout } = await explain();
    assert.deepEqual([code, stdout.match(/^\S+/gm)], [0, ALL_RULES.map(({ id }) => id)]);
  });

  it("prints a rule's page, without the marks of Markdown's blocks", async () => {
    const { stdout } = await explain("orphan-tool-result");
    assert.match(stdout, /^orphan-tool-result\n[^]*is not found/);
    assert.doesNotMatch(stdout, /```|^#/m);
  });

  it("names the rule behind an error, given in words or on standard input", async () => {
    const error = "Error code: 400 - {'error': {'message': 'Invalid request: tool_call_id  is not found'}}";
    assert.match(
      (await explain(...error.split(" ").filter((word) => word !== "-"))).stdout,
      /explain orphan-tool-result/,
    );
    const { json } = await scratch.cli(["explain", "--format", "json", "-"], { input: error });
    assert.equal(json.rules[0], "orphan-tool-result");
  });

  it("tells the three kinds of 429 apart, and knows an error without its status", async () => {
    const causes = {
      "429 You exceeded your current token quota: 0": /balance or quota/,
      "Error code: 429 - engine_overloaded_error": /overloaded/,
      "request reached organization max RPM: 3": /rate limit/,
      "Invalid Authentication": /API key/,
    };
    for (const [error, cause] of Object.entries(causes)) assert.match((await explain(error)).stdout, cause);
  });

  it("does not guess", async () => {
    const [rule, error] = await Promise.all([explain("orphan-result"), explain("400 The moon is full")]);
    assert.deepEqual([rule.code, rule.stdout, error.code, error.stdout], [2, "", 1, ""]);
    assert.match(rule.stderr, /near it: orphan-tool-result/);
  });
});
