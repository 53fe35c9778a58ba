import assert from "node:assert/strict";
import { UNKNOWN_KEYS } from "../../src/lint/data";
import { findingsIn } from "../support/lint";
import { asks, call, kimi, result, says, user } from "../support/messages";
import { accepts, lintData, reports } from "./cases";

describe("missing-reasoning-content", () => {
  const bare = { role: "assistant", tool_calls: [call("a")] };
  const loop = (turn, more = {}) => kimi([user(), turn, result("a")], more);
  const chat = (more = {}, turn = { role: "assistant", content: "Hello." }) => kimi([user(), turn, user()], more);
  const keepAll = { model: "kimi-k2.6", thinking: { type: "enabled", keep: "all" } };

  reports("missing-reasoning-content", {
    "a tool-call turn": [loop(bare), "warning 1.role", loop(asks("a"))],
    null: [loop({ ...bare, reasoning_content: null }), "warning reasoning_content", loop(asks("a"))],
    "another host's key": [
      loop({ ...bare, reasoning: "Look." }),
      "warning 1.role",
      loop({ ...bare, reasoning_content: "Look." }),
    ],
    "a turn for Kimi Code": [loop(bare, { model: "kimi-for-coding" }), "warning 1.role"],
    "a turn for another host": [loop(bare, { model: "moonshotai/Kimi-K2-Thinking" }), "warning 1.role"],
    "a plain turn on K3": [chat(), "hint 1.role", chat({}, says())],
    "a plain turn under keep": [chat(keepAll), "hint 1.role"],
  });
  accepts({
    "thinking that is off": loop(bare, { model: "kimi-k2.6", thinking: { type: "disabled" } }),
    "thinking that may be off": loop(bare, { [UNKNOWN_KEYS]: "...options" }),
    "a turn that may have it": loop({ ...bare, [UNKNOWN_KEYS]: "...reply" }),
    "a plain turn on K2.6": chat({ model: "kimi-k2.6" }),
    "a prefill": kimi([user(), { role: "assistant", content: "Dear", partial: true }]),
    "a model that the table lacks": loop(bare, { model: "kimi-k9" }),
    "a hosted model that never thinks": loop(bare, { model: "moonshotai/kimi-k2" }),
    "a host's own key": loop({ ...bare, reasoning: "Look." }, { model: "moonshotai/kimi-k2.6" }),
    "a host's own switch": loop(bare, { model: "moonshotai/Kimi-K2.6", chat_template_kwargs: { thinking: false } }),
  });

  it("runs for any thinking model's id at Kimi Code", () => {
    const findings = lintData(loop(bare, { model: "kimi-k2.5", temperature: 0 }), {
      url: "https://api.kimi.com/coding/v1",
    });
    assert.deepEqual(
      findings.map(({ rule }) => rule),
      ["missing-reasoning-content"],
    );
  });

  it("leaves the second half of a split turn to the rule about that", () => {
    const findings = lintData(kimi([user(), asks("b"), bare, result("b"), result("a")]));
    assert.deepEqual(
      findings.map(({ rule }) => rule),
      ["interrupted-tool-results"],
    );
  });

  it("leaves a bare list alone, since its request may switch thinking off", async () => {
    assert.deepEqual(await findingsIn({ model: "kimi-k2.6", history: [user(), bare, result("a")] }), []);
  });
});
