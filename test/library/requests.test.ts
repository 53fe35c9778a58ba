import assert from "node:assert/strict";

import { fixRequest, lintRequest } from "../../src/index";
import { RULES } from "../../src/lint/rules";
import { fixAll } from "../../src/source/apply-fixes";

import { read } from "../support/lint";
import { call } from "../support/messages";
import { examplesOf } from "../support/rule-examples";

const user = { role: "user", content: "Hi" };
const result = (id) => ({ role: "tool", tool_call_id: id, content: "ok" });
const rulesOf = (findings) => findings.map(({ rule }) => rule);

describe("lintRequest", () => {
  const orphaned = { model: "kimi-k3", messages: [user, result("search:0")], tools: undefined };

  it("gives the path and the fixes", () => {
    const [{ rule, severity, path: at, fixes }, other] = lintRequest(orphaned);
    assert.deepEqual(
      [rule, severity, at, other],
      ["orphan-tool-result", "error", ["messages", 1, "tool_call_id"], undefined],
    );
    assert.deepEqual(fixes[0], { title: "Insert assistant message", safe: false });
  });

  it("follows the model, the host and the user's own settings", () => {
    const warm = { model: "kimi-k3", messages: [user], temperature: 0.3 };
    assert.deepEqual(rulesOf(lintRequest(warm)), ["fixed-sampling"]);
    assert.deepEqual(lintRequest(warm, { baseUrl: "https://llm.example.com/v1" }), []);
    assert.deepEqual(lintRequest(warm, { rules: { "fixed-sampling": "off" } }), []);
    assert.deepEqual(lintRequest({ ...orphaned, model: "gpt-4o" }), []);
    const next = { ...warm, model: "kimi-k4" };
    assert.deepEqual(lintRequest(next), []);
    assert.deepEqual(rulesOf(lintRequest(next, { models: { "kimi-k4": { extends: "kimi-k3" } } })), ["fixed-sampling"]);
  });

  it("refuses what is no request", () => {
    for (const value of [null, "{}", [user]]) assert.throws(() => lintRequest(value), /must be an object/);
  });
});

describe("fixRequest", () => {
  it("makes only safe fixes unless asked, and leaves its argument alone", () => {
    const turn = { role: "assistant", reasoning_content: "", tool_calls: [call("a", "search", { id: 2n ** 60n })] };
    const request = { model: "kimi-k3", messages: [user, turn, result("a"), user, result("b")] };
    const before = structuredClone(request);
    const safe = fixRequest(request);
    assert.equal(safe.request.messages[1].tool_calls[0].function.arguments, '{"id":1152921504606846976}');
    assert.deepEqual(
      [rulesOf(safe.applied), rulesOf(safe.findings)],
      [["invalid-tool-arguments"], ["orphan-tool-result"]],
    );
    assert.equal(safe.request.messages[0], user);
    assert.deepEqual([fixRequest(request, { unsafe: true }).findings, request], [[], before]);
  });

  it("makes a fix that uncovers more findings of its rule", () => {
    const parameters = { type: "object", properties: { unit: { oneOf: [{ const: "C" }, { const: "F" }] } } };
    const request = {
      model: "kimi-k3",
      messages: [user],
      tools: [{ type: "function", function: { name: "convert", parameters } }],
    };
    assert.deepEqual(fixRequest(request, { unsafe: true }).findings, []);
  });

  for (const { id } of RULES) {
    it(`repairs the example of ${id} as the editor does`, async () => {
      const { wrong } = examplesOf(id);
      const inEditor = fixAll(await read(JSON.stringify(wrong)), { unsafe: true }).analysis.text;
      assert.deepEqual(fixRequest(wrong, { unsafe: true }).request, JSON.parse(inEditor));
    });
  }
});
