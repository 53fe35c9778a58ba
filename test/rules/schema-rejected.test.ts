import assert from "node:assert/strict";
import { Gap, UNKNOWN_KEYS, Unknown } from "../../src/lint/data";
import { refusalsOfTool } from "../../src/lint/lint";
import { kimi, tool, user } from "../support/messages";
import { accepts, ask, lintData, object, reports, withField, withSchema } from "./cases";

describe("schema-rejected", () => {
  const string = { type: "string" };
  const nest = (levels, leaf = string) => Array.from({ length: levels }).reduce((inner) => object({ a: inner }), leaf);
  const ref = (name) => ({ $ref: `#/$defs/${name}` });
  const many = (count, each) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, each(index)]));
  const node = (next, more = { required: ["next"] }) => withField(ref("N"), { $defs: { N: object({ next }, more) } });
  const padded = (bytes) => withSchema({ type: "object", description: "é".repeat(50000) + "x".repeat(bytes - 100034) });

  reports("schema-rejected", {
    "a union at the root, once": [withSchema({ oneOf: [object({}), object({})] }), "error parameters"],
    "a Python type": [withField({ type: "int" }), "error a.type", withField({ type: "integer" })],
    "a bad type in an array": [
      withField({ type: ["string", null] }),
      "error type.1",
      withField({ type: ["string", "null"] }),
    ],
    "no types": [withField({ type: [] }), "error a.type"],
    "a type that is no string": [withField({ type: 1 }), "error a.type"],
    "properties as an array": [withSchema(object([])), "error properties", withSchema(object({}))],
    "a boolean schema": [withField(true), "error properties.a", withField({})],
    "a type in the place of a schema": [withField("string"), "error properties.a", withField(string)],
    "required inside properties": [
      withSchema(object({ a: string, required: ["a"] })),
      "error properties.required",
      withField(string, { required: ["a"] }),
    ],
    "required as a flag": [
      withField({ ...string, required: true }),
      "error a.required",
      withField(string, { required: ["a"] }),
    ],
    "required as null": [withField(string, { required: null }), "error required", withField(string)],
    "a number in required": [withField(string, { required: [1] }), "error required.0"],
    "a tuple": [
      withField({ type: "array", items: [string, string] }),
      "error items",
      withField({ type: "array", items: string }),
    ],
    "a closed tuple, once": [withField({ type: "array", prefixItems: [string], items: false }), "error items"],
    "an enum that is no array": [withField({ ...string, enum: "a" }), "error enum"],
    "an empty enum": [withField({ ...string, enum: [] }), "error enum"],
    "1,001 values": [withField({ ...string, enum: Object.keys(many(1001, String)) }), "error enum"],
    "an enum without a type": [
      withField({ enum: [1, 2.5, null] }),
      "error enum",
      withField({ enum: [1, 2.5, null], type: ["number", "null"] }),
    ],
    "an enum of two types": [
      withField({ type: ["string", "integer"], enum: ["a", 1] }),
      "error a.type",
      withField({
        anyOf: [
          { ...string, enum: ["a"] },
          { type: "integer", enum: [1] },
        ],
      }),
    ],
    "an enum of a nullable array": [
      withField({ type: ["array", "null"], items: string, enum: [null] }),
      "error a.type",
    ],
    "no branches": [withField({ anyOf: [] }), "error anyOf"],
    "501 branches": [withField({ anyOf: Array(501).fill(string) }), "error anyOf"],
    "a branch that is no schema": [
      withField({ anyOf: [string, "null"] }),
      "error anyOf.1",
      withField({ anyOf: [string, { type: "null" }] }),
    ],
    "each wrong value type": [
      withField({ description: null, pattern: 1, $id: 1, additionalProperties: "no" }),
      ["error description", "error pattern", "error $id", "error additionalProperties"],
    ],
    "a reference that is no string": [withField({ $ref: 1 }), "error $ref"],
    "an outside reference": [withField({ $ref: "https://example.com/a.json" }), "error $ref"],
    "a reference without a name": [withField(ref(""), { $defs: {} }), "error $ref"],
    "a reference to an inherited key": [withField(ref("constructor"), { $defs: {} }), "error $ref"],
    "a pointer that does not resolve": [
      withField({ $ref: "#/definitions/A" }, { $defs: { A: string } }),
      "error $ref",
      withField(ref("A"), { $defs: { A: string } }),
    ],
    "$defs that were left below the root, once": [
      withField({ type: "array", items: ref("A"), $defs: { A: string } }),
      "error $ref",
      withField({ type: "array", items: ref("A") }, { $defs: { A: string } }),
    ],
    "bad definitions": [
      withField(string, { $defs: { "": string, "a/b": string, c: true } }),
      ["error $defs.", "error a/b", "error c"],
    ],
    "a slash inside a definition": [withField(string, { $defs: { A: object({ "a/b": string }) } }), "error a/b"],
    "a definition that requires itself": [node(ref("N")), "error next.$ref", node(ref("N"), { required: [] })],
    "a cycle of two, once": [
      withField(ref("A"), {
        $defs: { A: object({ b: ref("B") }, { required: ["b"] }), B: object({ a: ref("A") }, { required: ["a"] }) },
      }),
      "error $ref",
    ],
    "a reference to itself": [withField(ref("A"), { $defs: { A: ref("A") } }), "error A.$ref"],
    "a root that requires itself": [withField({ $ref: "#" }, { required: ["a"] }), "error a.$ref"],
    "branches that all recur": [node({ anyOf: [ref("N"), ref("N")] }), "error $ref"],
    "an array of itself that cannot be empty": [
      node({ type: "array", items: ref("N"), minItems: 1 }),
      "error items.$ref",
    ],
    "120,001 bytes": [padded(120001), "error parameters"],
    "31 levels": [withSchema(nest(31)), "error a.properties"],
    "31 levels through a reference": [
      withSchema({ ...nest(16, ref("A")), $defs: { A: nest(15) } }),
      "error a.properties",
    ],
    "3,001 keys": [withSchema(object(many(3001, () => string))), "error parameters"],
    "a root without a type": [withSchema({ properties: {} }), "error parameters", withSchema(object({}))],
    "an empty root": [withSchema({}), "error parameters", withSchema(object({}))],
    "a bare map of parameters, once": [withSchema({ a: string }), "error parameters", withField(string)],
    "a root of a Python type, once": [
      withSchema({ type: "dict", properties: {} }),
      "error type",
      withSchema(object({})),
    ],
    "an array as the root": [withSchema({ type: "array", items: string }), "error type"],
    "a dynamic tool": [kimi([{ role: "system", tools: [tool("search", object({ a: true }))] }, user()]), "error a"],
    "a response schema": [
      ask({ response_format: { type: "json_schema", json_schema: { name: "a", schema: object({ a: true }) } } }),
      "error schema.properties.a",
    ],
  });
  accepts({
    "no parameters": ask({ tools: [{ type: "function", function: { name: "search" } }] }),
    "no type, and no items": withSchema(object({ a: {}, b: { type: "array" }, "c/d": { ...string, pattern: null } })),
    "properties named like keywords": withSchema(
      object({ type: string, enum: string, properties: string, format: string }),
    ),
    "a nullable enum": withField({ type: ["string", "null"], enum: ["a", null] }),
    "optional recursion": node(ref("N"), {}),
    "nullable recursion": node({ anyOf: [ref("N"), { type: "null" }] }),
    "recursion with an unknown way out": node({ anyOf: [ref("N"), new Gap("...more")] }),
    "120,000 bytes": padded(120000),
    "30 levels": withSchema(nest(30)),
    "3,000 keys": withSchema(object(many(3000, () => string))),
    unknowns: withSchema(
      object(
        { a: new Unknown("a"), b: { enum: [new Gap("...all")], [UNKNOWN_KEYS]: "...base" }, c: ref("C") },
        { $defs: new Unknown("defs"), required: ["a", new Unknown("b")] },
      ),
    ),
  });

  it("reports every fault, and names each tool", () => {
    const broken = object({ a: { type: "int" }, b: { enum: ["x"] } });
    const findings = lintData(ask({ tools: [tool("first", broken), tool("second", broken)] }));
    assert.deepEqual(
      findings.map(({ message }) => message.split(":")[0]),
      ["first", "first", "second", "second"].map((name) => `Tool "${name}"`),
    );
  });

  it("tells which MCP tools would be refused", () => {
    const rulesOf = (name, parameters) => refusalsOfTool({ name, parameters }).map(({ rule }) => rule);
    assert.deepEqual(rulesOf("a.b", object({ a: true })), ["invalid-tool-name", "schema-rejected"]);
    assert.deepEqual(rulesOf("ls", object({ a: { oneOf: [string] } })), []);
  });

  it("ends on long chains, shared objects and deep nesting, without overflowing the stack", () => {
    const messagesOf = (schema) =>
      lintData(withSchema(schema))
        .map(({ message }) => message)
        .join("\n");
    const ring = many(20000, (index) => ref(`k${(index + 1) % 20000}`));
    assert.match(messagesOf(object({ a: ref("k0") }, { $defs: ring })), /another of itself/);
    const doubled = Array.from({ length: 200 }).reduce((inner) => ({ anyOf: [inner, inner] }), string);
    assert.match(messagesOf(object({ a: doubled })), /120,000 bytes/);
    assert.match(messagesOf(nest(100000)), /levels deep/);
  });
});
