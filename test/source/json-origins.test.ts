import assert from "node:assert/strict";
import fc from "fast-check";
import { StrictJson } from "../../src/source/json/strict";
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
const assertSame = (text) =>
  assert.deepEqual(placesIn(StrictJson.parse(text).origin), placesIn(readJsonTree(text).origin));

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

describe("strict JSON after an edit", () => {
  const start =
    '{"a": [1, {"b": "x[y"}, [], null, [2, {"c": {}}]], "7": {"d": ["e"]}, "k": [0], "k": {"__proto__": [3]}}';
  const typed = fc.constantFrom("", "1", " ", "x", '"', "\\", ",", "[]", "],[", "{}", ',"n":[]', "}", "🌦");

  it("is what a fresh parse gives, and leaves the earlier version as it was", () =>
    seeded(
      fc.property(fc.array(fc.tuple(fc.nat(), fc.nat(3), typed), { minLength: 8, maxLength: 12 }), (edits) => {
        let last = StrictJson.parse(start);
        for (const [place, removed, inserted] of edits) {
          const at = place % last.text.length;
          const text = last.text.slice(0, at) + inserted + last.text.slice(at + removed);
          const [next, fresh] = [last.edited(text), StrictJson.parse(text)];
          assert.deepEqual(
            next && [next.data, placesIn(next.origin)],
            fresh && [fresh.data, placesIn(fresh.origin)],
            text,
          );
          assert.deepEqual(last.data, JSON.parse(last.text));
          last = next ?? last;
        }
      }),
    ));

  it("shares what the edit did not touch", () => {
    const before = StrictJson.parse(start);
    const { data } = before.edited(start.replace("x[y", "xz"));
    assert.deepEqual([data.a[1].b, data.a[4] === before.data.a[4]], ["xz", true]);
  });

  it("keeps the limit of nesting", () => {
    const nested = (levels) => `${"[".repeat(levels)}0${"]".repeat(levels)}`;
    assert.throws(() => StrictJson.parse(nested(500)).edited(nested(500).replace("0", "[]")), /500 levels/);
  });
});
