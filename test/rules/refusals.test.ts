import assert from "node:assert/strict";
import { explainRefusal } from "../../src/api/refusals";

describe("the server's error texts", () => {
  const inSchema = (details) =>
    `Invalid request: tools.function.parameters is not a valid moonshot flavored json schema, details: <At path 'properties.a': ${details}>`;
  const texts = {
    "Invalid request: tool_call_id  is not found": "orphan-tool-result",
    "Invalid request: role 'developer' is not allowed": "invalid-role",
    "tool_choice 'required' is incompatible with thinking enabled": "invalid-tool-choice",
    "Invalid request: missing required parameter: 'response_format.json_schema.name'": "invalid-response-format",
    "Invalid request: message tools at position 1 is invalid: function name is invalid, must start with a letter":
      "invalid-tool-name",
    "Invalid request: duplicate tool name a between message tools at positions 1 and 2": "duplicate-tool-name",
    "Invalid request: the `messages.tools` field in the request (expected type []object) is illegal":
      "invalid-dynamic-tools",
    "Invalid request: the `n` field in the request (expected type int) is illegal": "invalid-parameter",
    "Not found the model kimi-k2.5 or Permission denied": "retired-model",
    [inSchema("required property 'b' is not defined in properties")]: "schema-risky",
    [inSchema("when using $ref, type should be defined in the referenced schema")]: "schema-risky",
    [inSchema("unsupported keywords: oneOf")]: "schema-not-enforced",
    [inSchema("a text of a later version")]: "schema-rejected",
  };
  const body = (message) => JSON.stringify({ error: { message, type: "invalid_request_error" } });
  const wrappers = {
    alone: (text) => text,
    "in the openai SDK's error": (text) => `BadRequestError: 400 ${text}\n    at APIError.generate`,
    "in a body that Go has escaped": (text) =>
      body(text).replace(/[<>']/g, (each) => `\\u00${each.charCodeAt(0).toString(16)}`),
    "in a body inside a log's JSON": (text) => JSON.stringify({ level: "error", body: body(text) }),
    "in a Python repr": (text) => `Error code: 400 - {'error': {'message': '${text.replaceAll("'", "\\'")}'}}`,
    "folded by a terminal": (text) => text.replaceAll(" ", "\r\n  "),
  };

  for (const [name, wrap] of Object.entries(wrappers)) {
    it(`finds the rule for a text ${name}`, () => {
      assert.deepEqual(
        Object.keys(texts).map((text) => explainRefusal(wrap(text))?.rules[0]),
        Object.values(texts),
      );
    });
  }

  it("explains a conversation that is too long without a rule, and guesses at nothing else", () => {
    assert.deepEqual(explainRefusal("Your request exceeded model token limit : 8192").rules, []);
    assert.equal(explainRefusal("The engine is currently overloaded, please try again later"), undefined);
  });
});
