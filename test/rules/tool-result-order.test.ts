import assert from "node:assert/strict";
import { findingsIn, fixedData, read } from "../support/lint";
import { asks, result } from "../support/messages";

describe("tool-result-order", () => {
  const messages = [asks("a", "b", "c"), result("c"), result("a"), result("b")];

  it("gives one hint, and puts the results in call order", async () => {
    assert.deepEqual(await findingsIn(messages), ['hint tool-result-order "c"']);
    assert.deepEqual(await fixedData(messages), [asks("a", "b", "c"), result("a"), result("b"), result("c")]);
  });

  it("is safe unless it would change the order in which code runs", async () => {
    const isSafe = async (text) => (await read(`const messages = ${text};`)).problems[0].fixes()[0].safe;
    assert.equal(await isSafe(JSON.stringify(messages)), true);
    assert.equal(await isSafe(JSON.stringify(messages).replaceAll('"Found."', "await run()")), false);
  });
});
