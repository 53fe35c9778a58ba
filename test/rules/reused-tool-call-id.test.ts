import assert from "node:assert/strict";
import { findingsIn } from "../support/lint";
import { asks, result, user } from "../support/messages";

describe("reused-tool-call-id", () => {
  it("is only a hint, since Kimi accepts it", async () => {
    assert.deepEqual(await findingsIn([user(), asks("a"), result("a"), user(), asks("a"), result("a")]), [
      'hint reused-tool-call-id "a"',
    ]);
  });
});
