import assert from "node:assert/strict";
import { findingsIn, fixedData } from "../support/lint";
import { asks, call, result, user } from "../support/messages";

describe("duplicate-tool-call-id", () => {
  it("reports only the doubled id, and renumbers the call and its result to an unused one", async () => {
    const messages = [
      user(),
      asks("tide:0", "tide:0", "tide:1"),
      result("tide:0", "A"),
      result("tide:0", "B"),
      result("tide:1"),
    ];
    assert.deepEqual(await findingsIn(messages), ['error duplicate-tool-call-id "tide:0"']);
    assert.deepEqual((await fixedData(messages)).slice(1), [
      asks("tide:0", "tide:2", "tide:1"),
      result("tide:0", "A"),
      result("tide:2", "B"),
      result("tide:1"),
    ]);
  });

  it("removes a call that is merely doubled", async () => {
    assert.deepEqual(await fixedData([user(), asks("a", "a"), result("a")]), [user(), asks("a"), result("a")]);
  });

  it("gives a renumbered call the result that it then lacks", async () => {
    const messages = await fixedData([user(), asks(call("a", "tide"), call("a", "wind")), result("a")]);
    assert.deepEqual(
      messages.slice(2).map((message) => message.tool_call_id),
      ["a", "a_0"],
    );
  });
});
