import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import path from "node:path";
import { lintRequest } from "../../src/index";
import { answers, refuses, startMockApi } from "../support/mock-api";

describe("npm run test:live, on loopback", () => {
  let api;
  beforeEach(async () => (api = await startMockApi()));
  afterEach(() => api.close());

  const live = (args, key = "sk-made-up-for-this-test") =>
    new Promise((resolve) => {
      const command = ["--require", "tsx/cjs", path.join(__dirname, "run.ts"), "--base-url", api.baseUrl, ...args];
      execFile(process.execPath, command, { env: { ...process.env, MOONSHOT_API_KEY: key } }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  const badRequest = (message) => refuses(400, "invalid_request_error", `Invalid request: ${message}`);

  it("sends a whole wrong and right request for every error rule", async () => {
    api.script(answers("Hi"));
    const { code, stdout } = await live(["--per-minute", "600000"]);
    const hasError = api.requests.map(({ body }) => lintRequest(body).some(({ severity }) => severity === "error"));
    assert.deepEqual(
      hasError,
      hasError.map((_, index) => index % 2 === 0),
    );
    assert.ok(api.requests.every(({ body }) => typeof body.model === "string" && Array.isArray(body.messages)));
    assert.equal(code, 1);
    assert.match(stdout, /DISAGREES orphan-tool-result\n {2}the wrong example was accepted/);
  });

  it("keeps to the rate, retries included, and agrees where the service does", async () => {
    const times = [];
    const replies = [
      refuses(429, "rate_limit_reached_error", "max RPM: 3"),
      badRequest("tool_call_id  is not found"),
      answers("Hi"),
    ];
    api.script(...replies.map((reply) => (response) => (times.push(Date.now()), reply(response))));
    const { code, stdout } = await live(["orphan-tool-result", "--per-minute", "600"]);
    assert.deepEqual([code, times.length], [0, 3]);
    assert.ok(times[1] - times[0] >= 99 && times[2] - times[1] >= 99, String(times));
    assert.match(stdout, /disagrees on 0 of 1 rules/);
  });

  it("lists a refusal in other words, and one of the right example", async () => {
    api.script(badRequest("something new"));
    const { stdout } = await live(["orphan-tool-result", "--per-minute", "600000"]);
    assert.match(stdout, /do not tie to this rule: .*something new\n {2}the right example was refused/);
  });

  it("gives no verdict without a key that works", async () => {
    assert.deepEqual([(await live([], "")).code, api.requests.length], [2, 0]);
    api.script(refuses(401, "invalid_authentication_error", "Invalid Authentication"));
    assert.deepEqual([(await live([])).code, api.requests.length], [2, 1]);
  });
});
