import { accepts, ask, object, reports, withField, withSchema } from "./cases";

describe("schema-not-enforced", () => {
  const string = { type: "string" };
  const union = [object({ a: string }), object({ b: string })];

  reports("schema-not-enforced", {
    "a bound in quotes": [
      withField({ type: "integer", minimum: "1" }),
      "hint a.minimum",
      withField({ type: "integer", minimum: 1 }),
    ],
    "a lone oneOf": [withField({ oneOf: union }), "warning oneOf", withField({ anyOf: union })],
    "oneOf on a bare object": [
      withField({ type: "object", oneOf: union }),
      "warning oneOf",
      withField({ anyOf: union }),
    ],
    "oneOf beside properties": [withField(string, { oneOf: [{ required: ["a"] }] }), "hint oneOf"],
    "a oneOf of constants, whose fix uncovers them": [
      withField({ oneOf: [{ const: "a" }, { const: "b" }] }),
      "warning oneOf",
      withField({
        anyOf: [
          { enum: ["a"], ...string },
          { enum: ["b"], ...string },
        ],
      }),
    ],
    "a lone allOf": [withField({ allOf: [string] }), "warning allOf", withField({ anyOf: [string] })],
    "a lone const": [withField({ const: 1 }), "warning const", withField({ enum: [1], type: "integer" })],
    "a typed const": [withField({ ...string, const: "a" }), "hint const", withField({ ...string, enum: ["a"] })],
    prefixItems: [withField({ type: "array", prefixItems: [string] }), "warning prefixItems"],
    "a nullable array": [
      withField({ type: ["array", "null"], description: "a", items: string }),
      "warning a.type",
      withField({ description: "a", anyOf: [{ type: "array", items: string }, { type: "null" }] }),
    ],
    "crossed bounds": [
      withField({ ...string, minLength: 9, maxLength: 1 }),
      "warning minLength",
      withField({ ...string, minLength: 1, maxLength: 9 }),
    ],
    "a reserved name": [withSchema(object({ required: { type: "boolean" } })), "warning properties.required"],
    "format, which stays": [
      withField({ ...string, format: "date" }),
      "hint format",
      withField({ ...string, format: "date" }),
    ],
    $schema: [
      withField(string, { $schema: "https://json-schema.org/draft/2020-12/schema" }),
      "hint $schema",
      withField(string),
    ],
    "an exclusive bound": [
      withField({ type: "integer", exclusiveMinimum: 0 }),
      "hint exclusiveMinimum",
      withField({ type: "integer", minimum: 1 }),
    ],
    "a condition, once": [withField(string, { if: {}, then: {}, else: {} }), "hint if"],
    "unused definitions": [withField(string, { definitions: { A: string } }), "hint definitions"],
    "a negative length": [withField({ ...string, minLength: -1 }), "hint minLength"],
    "$id and $defs below the root": [withField({ ...string, $id: "a", $defs: {} }), ["hint $id", "hint $defs"]],
    "a keyword of another type": [
      withField({ type: "integer", maxLength: 3 }),
      "hint maxLength",
      withField({ type: "integer" }),
    ],
    repeats: [withField({ type: ["string", "string"] }, { required: ["a", "a"] }), ["hint required.1", "hint type.1"]],
    "a response that is no object": [
      ask({ response_format: { type: "json_schema", json_schema: { name: "a", schema: string } } }),
      "hint schema.type",
    ],
    "a constraint beside anyOf": [withField({ maxLength: 3, anyOf: [string] }), "hint a.maxLength"],
  });
  accepts({
    "a nullable scalar": withField({ type: ["string", "null"], description: "a", default: null }),
    "bounds that meet": withField({ type: "number", minimum: -1.5, maximum: -1.5 }),
    "keywords inside a default": withField({ type: "object", default: { oneOf: 1, type: "int" } }),
  });
});
