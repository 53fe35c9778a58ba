import assert from "node:assert/strict";
import { findingsIn, finds, fixedData } from "../support/lint";
import { kimi, tool, user } from "../support/messages";

describe("duplicate-tool-name", () => {
  it("removes the later declaration", async () => {
    const tools = [tool("tide"), tool("wind"), tool("tide", {})];
    assert.deepEqual(await findingsIn(tools), ['error duplicate-tool-name "tide"']);
    assert.deepEqual(await fixedData(tools), tools.slice(0, 2));
  });

  it("looks across dynamic tool messages, and leaves no empty one behind", async () => {
    const request = kimi([user(), { role: "system", tools: [tool("tide")] }], { tools: [tool("tide")] });
    assert.deepEqual((await fixedData(request)).messages, [user()]);
  });

  it("underlines the second use of one constant", () =>
    finds(
      `const tide = { type: "function", function: { name: "tide" } };\nconst tools = [tide, ...more, «tide»];`,
      "error duplicate-tool-name",
    ));
});
