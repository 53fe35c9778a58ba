import assert from "node:assert/strict";
import fc from "fast-check";
import { lazyOriginOf } from "../../src/source/json/lazy-origin";
import { readJsonTree } from "../../src/source/json/tree";
import { seeded } from "../support/seeded";

const placesIn = ({ span, key, entry, literal, overrides, children }) => ({
  span,
  key,
  entry: entry && [entry.index, entry.span, entry.container.kind],
  members: literal?.entries.length,
  overrides: overrides && placesIn(overrides),
  children: children && Array.from(children.entries(), ([step, child]) => [step, placesIn(child)]),
});
const assertSame = (text) => assert.deepEqual(placesIn(lazyOriginOf(text)), placesIn(readJsonTree(text).origin));

describe("the origins of strict JSON, read on demand", () => {
  it("are those of the whole tree", () => {
    const stringUnit = fc.constantFrom("a", '"', "\\", "{", "}", "[", "]", "天", "🌦", "\n");
    const indent = fc.constantFrom("", "  ", "\t");
    return seeded(
      fc.property(fc.jsonValue({ stringUnit }), indent, (value, space) =>
        assertSame(` ${JSON.stringify(value, null, space)}\n`),
      ),
    );
  });

  it("keep a key that is written twice", () => assertSame('{"a": [1, {}], "b": "\\\\", "a": {"a": [[ ]]}}'));
});
