import assert from "node:assert/strict";
import { findingsIn, finds, fixedData, offered } from "../support/lint";
import { ASKS, RESULT, asks, result, user } from "../support/messages";

describe("interrupted-tool-results", () => {
  it("reports the message in between, once, and moves it after the results", async () => {
    const messages = [user(), asks("a", "b"), result("a"), user("Notice"), result("b")];
    assert.deepEqual(await findingsIn(messages), ['error interrupted-tool-results "user"']);
    assert.deepEqual(await fixedData(messages), [user(), asks("a", "b"), result("a"), result("b"), user("Notice")]);
  });

  it("gathers results that several messages have scattered", async () => {
    const messages = [asks("a", "b"), user("1"), result("a"), user("2"), result("b")];
    assert.deepEqual(await fixedData(messages), [asks("a", "b"), result("a"), result("b"), user("1"), user("2")]);
  });

  it("reports a split turn once, and gives each part its results", async () => {
    const messages = [user(), asks("a"), asks("b"), asks("c"), result("a", "A"), result("b", "B"), result("c", "C")];
    assert.deepEqual(await findingsIn(messages), ['error interrupted-tool-results "assistant"']);
    assert.deepEqual(await fixedData(messages), [
      user(),
      asks("a"),
      result("a", "A"),
      asks("b"),
      result("b", "B"),
      asks("c"),
      result("c", "C"),
    ]);
  });

  it("merges a split turn without losing its text", async () => {
    const messages = [
      user(),
      { ...asks("a"), reasoning_content: "One." },
      { ...asks("b"), reasoning_content: "Two.", content: "Both." },
      result("a"),
      result("b"),
    ];
    assert.deepEqual((await fixedData(messages, /Merge/))[1], {
      ...asks("a", "b"),
      reasoning_content: "One.\nTwo.",
      content: "Both.",
    });
  });

  it("does not merge turns whose ids would collide", async () => {
    assert.deepEqual(await offered(JSON.stringify([user(), asks("a"), asks("a"), result("a"), result("a")])), [
      "Move the results up to their calls",
    ]);
  });

  it("underlines a shared message where it is used", () =>
    finds(
      `const notice = { role: "system", content: "Be brief." };\nconst messages = [notice, ${ASKS}, «notice», ${RESULT}];`,
      "error interrupted-tool-results",
    ));
});
