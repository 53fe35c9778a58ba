import assert from "node:assert/strict";
import fc from "fast-check";
import { readJsonTree } from "../../src/source/json/tree";
import { readNextVersion, readVersion } from "../../src/source/json/version";
import { originAt } from "../../src/source/origin";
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
  assert.deepEqual(placesIn(readVersion(text).originOf([])), placesIn(readJsonTree(text).origin));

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

  it("are the same objects by whichever way they are reached", () => {
    const { originOf } = readVersion('{"a": [1, {"b": 2}], "c": 3}');
    const member = originOf(["a", 1, "b"]);
    assert.equal(originAt(originOf([]), ["a", 1, "b"]), member);
    assert.equal(originOf(["a", 1]).literal.entries[0], member.entry);
    assert.equal(originOf(["a", 1]).literal, member.entry.container);
  });
});

describe("JSON after an edit", () => {
  // Only parts that are long enough are taken apart, so each § stands for a long run of letters.
  const padded = (text) => text.replaceAll("§", "p".repeat(2100));
  const strict =
    '{"a": [1, {"b": "x[y"}, [], null, [2, {"c": {}, "p": "§"}], {"p": "§"}, [[5], [6]]],\n"7": {"d": ["§"]},\n' +
    '"k": [0], "k": {"__proto__": [3, "§"], "n": 12345678901234567890},\n"z": [{"p": "§"},\n{"q": [1]},\n{"p": "§"}]}';
  const commented = `// top\n${strict.replaceAll('{"p"', '{ /* [ */ "p"').replace("[6]", "[6, // six }\n],")} // end`;
  const typed = fc.constantFrom(
    ...["", "1", " ", "x", '"', "\\", ",", ":", "[]", "],[", "{},", ',"n":[]', "🌦", "\n"],
    ...["{", "}", "[", "]", "//", "/*", "*/", "/**/"],
  );
  const edit = fc.record({ place: fc.nat(), removed: fc.nat(3), inserted: typed, isUndone: fc.boolean() });
  const readingOf = ({ data, originOf, comments, syntaxFaults }) => ({
    data,
    places: placesIn(originOf([])),
    comments,
    syntaxFaults,
  });

  it("is what a fresh reading gives, and leaves the earlier version as it was", () =>
    seeded(
      fc.property(
        fc.constantFrom(strict, commented),
        fc.array(edit, { minLength: 4, maxLength: 8 }),
        (start, edits) => {
          let last = readVersion(padded(start));
          const step = (text) => {
            const next = readNextVersion(last, text);
            assert.deepEqual(readingOf(next), readingOf(readVersion(text)));
            assert.deepEqual(last.data, readVersion(last.text).data);
            last = next;
          };
          for (const { place, removed, inserted, isUndone } of edits) {
            const { text } = last;
            const places = Array.from(text.matchAll(/[^p]|$/g), ({ index }) => index);
            const at = places[place % places.length];
            step(text.slice(0, at) + inserted + text.slice(at + removed));
            if (isUndone) step(text);
          }
        },
      ),
      150,
    ));

  for (const [what, start, edits] of [
    ["a string is edited", strict, ["xz"]],
    ["there are comments", commented, ["xz"]],
    ["an item is added", strict, ['x"}, {"b": "y']],
    ["an error comes and goes", commented, ['x" "', 'x"}]} "', "xz"]],
  ]) {
    it(`shares what was not touched when ${what}`, () => {
      const first = readVersion(padded(start));
      const last = edits.reduce((version, text) => readNextVersion(version, padded(start.replace("x[y", text))), first);
      assert.equal(last.data.z[0], first.data.z[0]);
    });
  }

  it("keeps the limit of nesting", () => {
    const nested = `${"[".repeat(500)}0${"]".repeat(500)}`;
    for (const text of [nested.replace("0", "[]"), `[${nested}`])
      assert.throws(() => readNextVersion(readVersion(nested), text), /500 levels/);
  });
});
