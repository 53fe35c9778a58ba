import assert from "node:assert/strict";
import { refusalOf } from "../../src/session/schema-checks";
import { kimi, tool, user } from "../support/messages";

describe("checking a number against a schema", () => {
  const refusal = (schema, id) =>
    refusalOf(
      { name: "order", arguments: `{"id":${id}}` },
      kimi([user()], { tools: [tool("order", { type: "object", properties: { id: schema } })] }),
    );

  it("compares and quotes every digit above 2^53", () => {
    const schema = { type: "integer", enum: [9007199254740993n] };
    assert.equal(refusal(schema, 9007199254740993n), undefined);
    assert.match(refusal(schema, 9007199254740992n), /any of \[9007199254740993\]/);
  });

  it("reads a draft 4 exclusive bound as a flag", () => {
    const schema = { minimum: 0, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false };
    assert.deepEqual(
      [0, 0.5, 2, 3].map((id) => refusal(schema, id) === undefined),
      [false, true, true, false],
    );
  });

  it("keeps to bounds above 2^53", () => {
    const schema = { type: "integer", minimum: -(2n ** 63n), maximum: 2n ** 63n - 1n };
    const ids = [-(2n ** 63n) - 1n, -(2n ** 63n), 0, 2n ** 63n - 1n, 2n ** 63n];
    assert.deepEqual(
      ids.map((id) => refusal(schema, id) === undefined),
      [false, true, true, true, false],
    );
  });
});
