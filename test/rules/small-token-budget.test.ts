import assert from "node:assert/strict";
import { Unknown } from "../../src/lint/data";
import { kimi, tool, user } from "../support/messages";
import { accepts, ask, lintData, reports } from "./cases";

describe("small-token-budget", () => {
  const tools = [tool("search")];

  reports("small-token-budget", {
    "15,999 with tools": [
      ask({ tools, max_completion_tokens: 15999 }),
      "warning max_completion_tokens",
      ask({ tools, max_completion_tokens: 16000 }),
    ],
    "dynamic tools": [
      kimi([{ role: "system", tools }, user()], { max_completion_tokens: 4096 }),
      "warning max_completion_tokens",
    ],
    "1,023 without": [ask({ max_completion_tokens: 1023 }), "warning max_completion_tokens"],
  });
  accepts({
    "1,024 without tools": ask({ max_completion_tokens: 1024 }),
    "tools that may be none": ask({ tools: new Unknown("tools"), max_completion_tokens: 4096 }),
    "thinking that is off": ask({ model: "kimi-k2.6", thinking: { type: "disabled" }, max_completion_tokens: 10 }),
  });

  it("reads max_tokens, unless it is outranked", () => {
    const isSmall = (more) => lintData(ask(more)).some(({ rule }) => rule === "small-token-budget");
    assert.deepEqual(
      [isSmall({ max_tokens: 100 }), isSmall({ max_tokens: 100, max_completion_tokens: 2000 })],
      [true, false],
    );
  });
});
