import assert from "node:assert/strict";
import { findingsIn, finds, fixedData, silent } from "../support/lint";
import { asks, result, user } from "../support/messages";

describe("duplicate-tool-result", () => {
  it("reports the second result, and by default keeps it over an earlier stub", async () => {
    const messages = [user(), asks("a"), result("a", "Timed out."), result("a", "At depot")];
    assert.deepEqual(await findingsIn(messages), ['error duplicate-tool-result "a"']);
    assert.deepEqual((await fixedData(messages)).slice(2), [result("a", "At depot")]);
    assert.deepEqual((await fixedData(messages, /this/)).slice(2), [result("a", "Timed out.")]);
  });

  it("takes a copied id for one mistake", async () => {
    const messages = [user(), asks("a", "b"), result("a", "A"), result("a", "B")];
    assert.deepEqual(await findingsIn(messages), ['error duplicate-tool-result "a"']);
    assert.deepEqual((await fixedData(messages))[3], result("b", "B"));
  });

  it("does not let an exact copy pass for the other call's result", async () => {
    assert.match((await fixedData([user(), asks("a", "b"), result("a"), result("a")]))[3].content, /^TODO/);
  });

  it("knows that one unchanged binding equals itself", () =>
    finds(
      `const f = (id) => [...history, { role: "tool", tool_call_id: id, content: "1" }, { role: "tool", tool_call_id: «id», content: "2" }];`,
      "error duplicate-tool-result",
    ));

  it("is silent where the id may have changed in between", async () => {
    const answer = (id) => `{ role: "tool", tool_call_id: ${id}, content: "" }`;
    await silent(`const m = [...history, ${answer("next()")}, ${answer("next()")}];`);
    await silent(`let id = first(); const m = [...history, ${answer("id")}]; id = second(); m.push(${answer("id")});`);
    await silent(`const m = [...history, ${answer("state.id")}]; advance(); m.push(${answer("state.id")});`);
  });
});
