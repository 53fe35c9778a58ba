import assert from "node:assert/strict";
import { findingsIn, fixedData, offered, silent } from "../support/lint";
import { kimi, says, user } from "../support/messages";

const misplaced = ['warning misplaced-partial "partial"'];

describe("misplaced-partial", () => {
  it("moves a top-level flag to the last assistant message", async () => {
    const request = kimi([user(), says("Dear")], { partial: true });
    assert.deepEqual(await findingsIn(request), misplaced);
    assert.deepEqual(await fixedData(request), kimi([user(), says("Dear", { partial: true })]));
  });

  it("does not move it into a conflict with JSON mode", async () => {
    const request = kimi([user(), says("{")], { partial: true, response_format: { type: "json_object" } });
    assert.deepEqual(await offered(JSON.stringify(request)), ["Remove partial"]);
  });

  it("finds it on a user's message, and on one that is not last", async () => {
    assert.deepEqual(await findingsIn(kimi([{ ...user(), partial: true }])), misplaced);
    assert.deepEqual(
      await fixedData(kimi([user(), says("Dear", { partial: true }), user()])),
      kimi([user(), says("Dear"), user()]),
    );
  });

  it("is silent where nothing may follow, and on an app's own state", async () => {
    await silent(`const messages = [{ role: "assistant", content: "Dear", partial: true }, ...rest];`);
    assert.deepEqual(await findingsIn({ partial: true, messages: [user()] }), []);
  });
});
