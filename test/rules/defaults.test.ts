import assert from "node:assert/strict";
import { finds, fixed, silent } from "../support/lint";
import { sending } from "./cases";

describe("a default", () => {
  const model = 'model: process.env.MODEL ?? "kimi-k3"';

  it("warns, and says why, where only the default model makes it wrong", async () => {
    const [{ message }] = await finds(sending(`${model}, temperature: «0»`), "warning fixed-sampling");
    assert.match(message, /This holds if the model is its default, "kimi-k3"\.$/);
  });

  it("keeps an error that any model at that URL would give", async () => {
    const [{ message }] = await finds(sending(`${model}, «logit_bias»: { 1: 5 }`), "error invalid-parameter");
    assert.doesNotMatch(message, /default/);
  });

  it("warns where only the default shows that it is Kimi, and keeps the errors of any vendor", () =>
    finds(
      `client.chat.completions.create({ ${model}, messages: [{ role: «"developer"», content: "Hi" }, { role: "tool", tool_call_id: «"a"», content: "ok" }] });`,
      ["warning invalid-role", "error orphan-tool-result"],
    ));

  it("judges the default of a parameter, and changes only that", async () => {
    const code = (value) => sending(`model: "kimi-k3", reasoning_effort: ${value}`);
    const [{ message }] = await finds(code('«process.env.EFFORT ?? "xhigh"»'), "warning invalid-thinking");
    assert.match(message, /reasoning_effort keeps its default, "xhigh"/);
    assert.equal(await fixed(code('process.env.EFFORT ?? "xhigh"')), code('process.env.EFFORT ?? "max"'));
  });

  it("takes no side of a condition for a default", () =>
    silent(sending('model: "kimi-k3", temperature: isKimi ? undefined : 0.3')));
});
