import assert from "node:assert/strict";
import { finds, fixed } from "../support/lint";
import { tool } from "../support/messages";
import { accepts, ask, reports, sending } from "./cases";

describe("retired-model", () => {
  const next = { model: "kimi-k3.1-pro" };
  const tools = [tool("search")];

  reports("retired-model", {
    "a retired model alone, though it has a logit_bias": [
      ask({ model: "kimi-latest", logit_bias: { 1: 1 } }),
      "error model",
      ask({ model: "kimi-k3.1-pro" }),
    ],
    "a retired id, and not its parameters": [
      ask({ model: "moonshot-v1-8k", temperature: 0.3, top_p: 0.95, n: 2 }),
      "error model",
      ask({ ...next, top_p: 0.95 }),
    ],
    "one with a forced call": [
      ask({ model: "kimi-k2-0905-preview", tools, tool_choice: { type: "function", function: { name: "search" } } }),
      "error model",
      ask({ ...next, tools, tool_choice: "required" }),
    ],
    "one that is due": [
      ask({ model: "kimi-k2.7-code-highspeed" }),
      "hint model",
      ask({ model: "kimi-k3.1-pro-highspeed" }),
    ],
  });
  accepts({ "another host's name": ask({ model: "moonshotai/kimi-k2.5" }) });
  accepts({ "any id at Kimi Code": ask({ model: "kimi-k2.5" }) }, { url: "https://api.kimi.com/coding/v1" });

  it("repairs a default where it is written", async () => {
    const code = (id) => sending(`model: process.env.MODEL ?? ${id}`);
    await finds(code('«"kimi-k2.5"»'), "error retired-model");
    assert.equal(await fixed(code('"kimi-k2.5"')), code('"kimi-k3.1-pro"'));
  });
});
