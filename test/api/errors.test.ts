import assert from "node:assert/strict";
import { CHINA_BASE_URL, INTERNATIONAL_BASE_URL, normalizeBaseUrl } from "../../src/api/endpoints";
import { explainErrorResponse } from "../../src/api/errors";

const explain = (status, type, message, more = {}) =>
  explainErrorResponse({
    status,
    body: JSON.stringify({ error: { type, message } }),
    baseUrl: INTERNATIONAL_BASE_URL,
    ...more,
  });

describe("explaining an error response", () => {
  it("tells the three meanings of 429 apart", () => {
    const meanings = ["engine_overloaded_error", "rate_limit_reached_error", "exceeded_current_quota_error"].map(
      (type) => explain(429, type, ""),
    );
    assert.deepEqual(
      meanings.map(({ kind, retryable }) => [kind, retryable]),
      [
        ["server", true],
        ["rate-limit", true],
        ["quota", false],
      ],
    );
  });

  it("waits as long as the header or the message asks, and hides account ids", () => {
    const failure = explain(
      429,
      "rate_limit_reached_error",
      "Your account org-0123456789ab<ak-0123456789ab> reached max RPM: 3, please try again after 7 seconds",
      { retryAfter: "1" },
    );
    assert.equal(failure.retryAfterSeconds, 7);
    assert.doesNotMatch(failure.detail, /0123456789/);
  });

  it("suggests the other region for a 401", () =>
    assert.ok(explain(401, "invalid_authentication_error", "").nextStep.includes(CHINA_BASE_URL)));
  it("matches a 400 to its rule", () =>
    assert.equal(
      explain(400, "invalid_request_error", "Invalid request: tool_call_id  is not found").rule,
      "orphan-tool-result",
    ));

  it("turns an HTML 504 into a sentence", () => {
    const { cause, detail } = explain(504, "", "", { body: "<html><body>Gateway Time-out</body></html>" });
    assert.deepEqual([cause, detail], ["The gateway gave up waiting for the model.", undefined]);
  });
});

describe("a base URL", () => {
  it("has one spelling", () => {
    for (const typed of [
      " https://API.moonshot.ai/v1/ ",
      "https://api.moonshot.ai",
      "https://api.moonshot.ai:443/v1/chat/completions",
    ])
      assert.equal(normalizeBaseUrl(typed), INTERNATIONAL_BASE_URL);
  });

  it("is refused if it is none, holds a secret, or would send Moonshot's key in the clear", () => {
    assert.throws(() => normalizeBaseUrl("api.moonshot.ai/v1"), /must start with/);
    assert.throws(() => normalizeBaseUrl("https://me:secret@example.com/v1"), /password/);
    assert.throws(() => normalizeBaseUrl("http://api.moonshot.cn/v1"), /unencrypted/);
  });
});
