import { UNKNOWN_KEYS } from "../../src/lint/data";
import { accepts, ask, reports } from "./cases";

describe("invalid-response-format", () => {
  const schema = { type: "object" };
  const format = (value) => ask({ response_format: value });
  const wrapped = (value) => format({ type: "json_schema", json_schema: value });
  const right = wrapped({ name: "response", schema });

  reports("invalid-response-format", {
    json: [format({ type: "json" }), "error type", format({ type: "json_object" })],
    "a bare string": [format("json_object"), "error response_format", format({ type: "json_object" })],
    "a schema in its place": [format(schema), "error type", format(schema)],
    "no json_schema": [format({ type: "json_schema" }), "error type"],
    "the Responses API's form": [format({ type: "json_schema", name: "response", schema }), "error type", right],
    "the schema as json_schema": [wrapped(schema), "error json_schema", right],
    "no name": [wrapped({ schema }), "error name", right],
    "no schema": [wrapped({ name: "a" }), "error schema"],
    "an empty schema": [wrapped({ name: "a", schema: {} }), "error schema"],
    "a schema in a string": [wrapped({ name: "a", schema: "{}" }), "error schema"],
    "a strict that is no boolean": [wrapped({ name: "a", schema, strict: "true" }), "error strict"],
  });
  accepts({
    text: format({ type: "text" }),
    null: format(null),
    "a whole one": right,
    "a spread": wrapped({ [UNKNOWN_KEYS]: "...spec" }),
  });
});
