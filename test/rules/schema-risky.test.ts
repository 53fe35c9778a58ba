import { UNKNOWN_KEYS } from "../../src/lint/data";
import { accepts, object, reports, withField, withSchema } from "./cases";

describe("schema-risky", () => {
  const string = { type: "string" };
  const ref = { $ref: "#/$defs/A" };
  const defined = (field, definition = string) => withField(field, { $defs: { A: definition } });
  const diamonds = (count) => {
    const layer = (index) => ({ anyOf: [{ $ref: `#/$defs/d${index + 1}` }, { $ref: `#/$defs/d${index + 1}` }] });
    const $defs = Object.fromEntries(
      Array.from({ length: count + 1 }, (_, index) => [`d${index}`, index < count ? layer(index) : string]),
    );
    return withField({ $ref: "#/$defs/d0" }, { $defs });
  };
  const tree = (required) => defined(ref, object({ children: { type: "array", items: ref } }, { required }));

  reports("schema-risky", {
    "type beside anyOf": [
      withField({ ...string, anyOf: [{ maxLength: 1 }, string] }),
      "warning a.type",
      withField({ anyOf: [{ ...string, maxLength: 1 }, string] }),
    ],
    "anyOf at the root": [withSchema({ type: "object", anyOf: [object({})] }), "warning parameters.type"],
    "type beside $ref": [defined({ ...string, ...ref }), "warning a.type", defined(ref)],
    "a keyword on parent and branch": [
      withField({ maxLength: 4, anyOf: [{ ...string, maxLength: 2 }] }),
      "warning a.maxLength",
    ],
    "a keyword beside $ref and in its target": [
      defined({ ...ref, default: "a" }, { ...string, default: "b" }),
      "warning a.default",
    ],
    "a keyword beside $ref and in a branch of its target": [
      defined({ ...ref, maxLength: 9 }, { anyOf: [{ ...string, maxLength: 5 }, { type: "null" }] }),
      "warning a.maxLength",
    ],
    "required on an array, where it was meant for the items": [
      withField({ type: "array", items: object({ b: string }), required: ["b"] }),
      "warning a.required.0",
    ],
    "a pointer at a sibling, as zod-to-json-schema writes it": [
      withSchema(object({ a: object({ c: string }), b: { $ref: "#/properties/a" } })),
      "warning b.$ref",
      withSchema(object({ a: object({ c: string }), b: object({ c: string }) })),
    ],
    "an undeclared name": [
      withField(string, { required: ["a", "city"] }),
      "warning required.1",
      withField(string, { required: ["a"] }),
    ],
    "a mistyped name": [
      withSchema(object({ city: string }, { required: ["City"] })),
      "warning required.0",
      withSchema(object({ city: string }, { required: ["city"] })),
    ],
    "numbers in quotes, once": [
      withField({ type: "integer", enum: ["1", "2"] }),
      "warning enum.0",
      withField({ type: "integer", enum: [1, 2] }),
    ],
    "null in an enum": [
      withField({ ...string, enum: ["a", null] }),
      "warning enum.1",
      withField({ type: ["string", "null"], enum: ["a", null] }),
    ],
    "a fraction among integers": [withField({ type: "integer", enum: [1, 1.5] }), "warning enum.1"],
    "a pointer to a property": [withSchema(object({ a: string, b: { $ref: "#/properties/a" } })), "warning b.$ref"],
    definitions: [
      withField(
        { $ref: "#/definitions/B" },
        { definitions: { A: string, B: { type: "array", items: { $ref: "#/definitions/A" } } } },
      ),
      ["warning a.$ref", "warning items.$ref"],
      withField({ $ref: "#/$defs/B" }, { $defs: { A: string, B: { type: "array", items: ref } } }),
    ],
    "a property named $ref": [withSchema(object({ $ref: string })), "warning properties.$ref"],
    "a required array of itself": [tree(["children"]), "warning items.$ref", tree([])],
    "a null bound": [withField({ ...string, maxLength: null }), "warning maxLength", withField(string)],
    "references that double 200 times": [diamonds(200), "warning $defs"],
  });
  accepts({
    "a field and its model that both have a description, as pydantic writes them": defined(
      { ...ref, description: "a", title: "a" },
      { ...string, description: "b", title: "b" },
    ),
    "annotations on parent and branch": withField({
      title: "A",
      description: "a",
      default: null,
      anyOf: [{ ...string, title: "B", description: "b" }],
    }),
    "a description beside $ref": defined({ ...ref, description: "a" }),
    "names that may be declared": withSchema(object({ [UNKNOWN_KEYS]: "...fields" }, { required: ["a"] })),
    "references that double 10 times": diamonds(10),
  });
});
