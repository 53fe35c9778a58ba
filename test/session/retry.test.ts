import assert from "node:assert/strict";
import { explainErrorResponse } from "../../src/api/errors";
import { retryAfterOf, retryDelay } from "../../src/session/retry";

const failure = (status, type, message = "", retryAfter = undefined) =>
  explainErrorResponse({ status, body: JSON.stringify({ error: { type, message } }), retryAfter, baseUrl: "" });
const LIMITED = failure(429, "rate_limit_reached_error", "max RPM: 3, please try again after 1 seconds", "1");

describe("retrying", () => {
  it("gets 50 requests through a limit of 3 a minute in which refused ones count", () => {
    const sentAt = [];
    let now = 0;
    const isRefused = () => sentAt.push(now) && sentAt.filter((at) => at > now - 60_000).length > 3;
    for (let request = 0; request < 50; request++, now += 1500) {
      for (const earlier = []; isRefused(); earlier.push(LIMITED)) {
        const delay = retryDelay(LIMITED, earlier);
        assert.ok(delay >= 1000, `Request ${request} was given up.`);
        now += delay;
      }
    }
  });

  it("gives a failing server four attempts, whatever a rate limit took", () => {
    const down = failure(503, "server_unavailable");
    const retries = (count) => retryDelay(down, [...Array(8).fill(LIMITED), ...Array(count).fill(down)]) !== undefined;
    assert.deepEqual([0, 2, 3].map(retries), [true, true, false]);
  });

  it("does not wait for a quota, a daily limit or a distant Retry-After", () => {
    const distant = retryAfterOf({ "retry-after": new Date(Date.now() + 3_600_000).toUTCString() });
    for (const final of [
      failure(429, "exceeded_current_quota_error"),
      failure(429, "rate_limit_reached_error", "reached organization TPD rate limit"),
      failure(403, "", "You have reached your usage limit"),
      failure(503, "server_unavailable", "", distant),
    ])
      assert.equal(retryDelay(final, []), undefined);
  });
});
