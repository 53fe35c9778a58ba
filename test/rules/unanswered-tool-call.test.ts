import assert from "node:assert/strict";
import { findingsIn, finds, fixedData, offered, silent } from "../support/lint";
import { ASKS, USER, asks, kimi, result, says, user } from "../support/messages";

describe("unanswered-tool-call", () => {
  it("finds each call that the next message leaves unanswered", async () => {
    assert.deepEqual(await findingsIn([user(), asks("a", "b", "c"), result("b"), user()]), [
      'error unanswered-tool-call "a"',
      'error unanswered-tool-call "c"',
    ]);
  });

  it("is an error at the end of a request, and a warning at the end of a bare list", async () => {
    assert.deepEqual(await findingsIn(kimi([user(), asks("a")])), ['error unanswered-tool-call "a"']);
    assert.deepEqual(await findingsIn([user(), asks("a")]), ['warning unanswered-tool-call "a"']);
    assert.deepEqual(await findingsIn([user(), asks("a", "b"), result("a")]), ['error unanswered-tool-call "b"']);
  });

  it("inserts the missing results after those that are there", async () => {
    const messages = await fixedData([user(), asks("a", "b", "c"), result("a"), user()]);
    assert.deepEqual(
      messages.map((message) => message.tool_call_id ?? message.role),
      ["user", "assistant", "a", "b", "c", "user"],
    );
  });

  it("underlines the role of a result that is sent as assistant, and changes it", async () => {
    const messages = [user(), asks("a", "b"), { ...result("a"), role: "assistant" }, result("b")];
    assert.deepEqual(await findingsIn(messages), ['error unanswered-tool-call "assistant"']);
    assert.deepEqual(await fixedData(messages), [user(), asks("a", "b"), result("a"), result("b")]);
  });

  it("takes JSON from the assistant for a result, and prose for an answer", async () => {
    assert.deepEqual(
      (await fixedData([user(), asks("a"), { role: "assistant", content: '{"temp":4}' }]))[2],
      result("a", '{"temp":4}'),
    );
    assert.deepEqual(await offered(JSON.stringify([user(), asks("a"), says("It is cold.")])), ["Insert a tool result"]);
  });

  it("counts calls where ids are unknown", () =>
    finds(
      `const m = [{ role: "assistant", «tool_calls»: [one, two] }, { role: "tool", tool_call_id: id, content: "" }, ${USER}];`,
      "error unanswered-tool-call",
    ));

  for (const after of ["...results", "result", `{ role: "tool", tool_call_id: id, content: "ok" }`]) {
    it(`is silent before ${after}`, () => silent(`const messages = [${USER}, ${ASKS}, ${after}, ${USER}];`));
  }

  it("is silent on a piece of a conversation in a fixture", async () => {
    assert.deepEqual(await findingsIn({ expected: [asks("a")] }), []);
  });
});
