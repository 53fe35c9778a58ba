import assert from "node:assert/strict";
import { LimitError } from "../../src/source/limits";
import { findingsIn, finds, read, silent } from "../support/lint";
import { kimi, result, tool, user } from "../support/messages";

const orphan = ['error orphan-tool-result "a"'];
const USER = JSON.stringify(user());
const ORPHAN = '{"role": "tool", "tool_call_id": «"a"», "content": ""}';

describe("reading JSON", () => {
  it("finds requests and bare lists at any depth", async () => {
    assert.deepEqual(await findingsIn({ cases: [{ input: { body: kimi([user(), result("a")]) } }] }), orphan);
    assert.deepEqual(await findingsIn({ log: [[user(), result("a")]] }), orphan);
    assert.deepEqual(await findingsIn({ catalogue: { files: [tool("a.b")] } }), ['error invalid-tool-name "a.b"']);
  });

  it("takes the start of a list for the start of a conversation only in a document or under messages", async () => {
    assert.deepEqual(await findingsIn([result("a")]), orphan);
    assert.deepEqual(await findingsIn({ messages: [result("a")] }), orphan);
    assert.deepEqual(await findingsIn({ results: [result("a")] }), []);
    assert.deepEqual(await findingsIn(result("a")), []);
  });

  it("gives the same finding with comments, trailing commas, CRLF and wide characters", () =>
    finds(`// 天气 🌦️\r\n{\r\n\r\n"messages": [/* 𠮷 */ ${USER},\r\n${ORPHAN},\r\n],}`, "error orphan-tool-result"));

  it("goes by the last of two equal keys, as the server does", async () => {
    await finds(`[${USER}, {"role": "tool", "tool_call_id": "b", "tool_call_id": «"a"»}]`, "error orphan-tool-result");
    await silent(`{"messages": [${JSON.stringify(result("a"))}], "messages": [${USER}]}`);
  });

  it("treats __proto__ as any other key", () =>
    finds(`{"__proto__": {"messages": [${ORPHAN}]}, /**/}`, "error orphan-tool-result"));

  it("keeps a finding while another part is half-typed", async () => {
    await finds(`{"model": "kimi-k3", "messages": [${USER}, ${ORPHAN}], "temperature": }`, "error orphan-tool-result");
    await finds(`{"messages": [${USER}, ${ORPHAN}, {"role": "assis`, "error orphan-tool-result");
  });

  it("starts a request at its brace, whatever stands around it", async () => {
    const body = JSON.stringify(kimi([user()]));
    for (const text of [` ${body}\n`, `// Above.\n${body} // After.`])
      assert.deepEqual((await read(text)).requests[0].span(), {
        start: text.indexOf("{"),
        end: text.lastIndexOf("}") + 1,
      });
  });

  it("names what is wrong in a syntax error", async () => {
    const causes = {
      "[NaN]": /^NaN is no/,
      "[\u00a01]": /U\+00A0/,
      '["\t"]': /control character/,
      '["C:\\x"]': /backslash/,
    };
    for (const [text, cause] of Object.entries(causes))
      assert.match((await read(text, { language: "json" })).syntaxFaults[0].message, cause);
  });

  it("refuses nesting past the limit, valid or not, and reads it below", async () => {
    for (const tail of ["]".repeat(100_000), ""]) await assert.rejects(read("[".repeat(100_000) + tail), LimitError);
    await finds(`${"[".repeat(490)}${USER}, ${ORPHAN}${"]".repeat(490)}`, "error orphan-tool-result", {
      language: "json",
    });
  });
});
