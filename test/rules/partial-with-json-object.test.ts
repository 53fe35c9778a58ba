import assert from "node:assert/strict";
import { findingsIn, finds, fixedData, silent } from "../support/lint";
import { kimi, says, user } from "../support/messages";

const prefill = says("{", { partial: true });
const format = (type) => ({ response_format: { type } });

describe("partial-with-json-object", () => {
  it("finds both in one request, and removes either", async () => {
    const request = kimi([user(), prefill], format("json_object"));
    assert.deepEqual(await findingsIn(request), ['error partial-with-json-object "json_object"']);
    assert.deepEqual(await fixedData(request), kimi([user(), prefill]));
    assert.deepEqual(await fixedData(request, /prefill/), kimi([user()], format("json_object")));
  });

  it("is silent with another format, or with partial switched off", async () => {
    assert.deepEqual(await findingsIn(kimi([user(), prefill], format("text"))), []);
    assert.deepEqual(await findingsIn(kimi([user(), says("{", { partial: false })], format("json_object"))), []);
  });

  it("is certain after an unknown history, and not where the format may be overridden", async () => {
    const request = `model, messages: [...history, ${JSON.stringify(prefill)}], response_format: { type: «"json_object"» }`;
    await finds(`send({ ...defaults, ${request} });`, "error partial-with-json-object");
    await silent(`send({ ${request.replace(/[«»]/g, "")}, ...overrides });`);
  });
});
