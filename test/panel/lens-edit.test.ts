import assert from "node:assert/strict";
import { editsToSaveResult } from "../../src/extension/session/lens-edit";

function saved(text, content = "4 °C", tool = "get_weather") {
  const edits = editsToSaveResult(text, tool, content).toSorted((a, b) => a.start - b.start);
  return edits.reduceRight((edited, edit) => edited.slice(0, edit.start) + edit.text + edited.slice(edit.end), text);
}
const withLens = (lens) => `{ "messages": [], "lens": ${lens} }`;
const withTool = (spec) => withLens(`{ "tools": { "get_weather": ${spec} } }`);

describe("saving a result into lens.tools", () => {
  it("adds the key, and keeps comments and line ends", () => {
    assert.equal(
      saved('// Weather\r\n{\r\n\t"messages": [] // none yet\r\n}\r\n'),
      '// Weather\r\n{\r\n\t"messages": [], // none yet\r\n\t"lens": { "tools": { "get_weather": { "result": "4 °C" } } }\r\n}\r\n',
    );
  });

  it("goes beside other tools, or into an empty object", () => {
    assert.equal(
      saved('{\n  "messages": [],\n  "lens": {\n    "tools": {\n      "a": { "result": 1 }, // one\n    }\n  }\n}'),
      '{\n  "messages": [],\n  "lens": {\n    "tools": {\n      "a": { "result": 1 }, // one\n      "get_weather": { "result": "4 °C" },\n    }\n  }\n}',
    );
    assert.equal(
      saved(withLens('{ "tools": {/* soon */} }')),
      withLens('{ "tools": { "get_weather": { "result": "4 °C" } /* soon */} }'),
    );
  });

  it("adds to the results that are there", () => {
    assert.equal(saved(withTool('{ "result": /* Oslo */ 1 }')), withTool('{ "results": /* Oslo */ [1, "4 °C"] }'));
    assert.equal(saved(withTool('{ "results": [1, 2] }')), withTool('{ "results": [1, 2, "4 °C"] }'));
  });

  it("keeps an object as JSON with every digit, and anything else as text", () => {
    assert.equal(
      saved(withTool("{}"), '{\n  "id": 12345678901234567890\n}'),
      withTool('{ "result": { "id": 12345678901234567890 } }'),
    );
    assert.equal(saved(withTool("{}"), "1.50"), withTool('{ "result": "1.50" }'));
  });

  it("refuses a file that has no place for it", () => {
    assert.throws(() => saved('{ "messages": ['), /not valid JSON/);
    assert.throws(() => saved("[]"), /one whole request/);
    assert.throws(() => saved(withLens('{ "tools": [] }')), /lens\.tools must be an object/);
    assert.throws(() => saved(withTool('{ "command": ["x"] }')), /already has a command/);
  });
});
