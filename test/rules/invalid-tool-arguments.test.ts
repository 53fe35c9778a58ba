import assert from "node:assert/strict";
import { findingsIn, fixed, fixedData, offered, silent } from "../support/lint";
import { ASKS, RESULT, asks, call, kimi, result } from "../support/messages";
import { reports } from "./cases";

const withArguments = (args) => [asks(call("a", "search", args)), result("a")];
const inCode = (args) => `const messages = [${ASKS.replace('"{}"', args)}, ${RESULT}];`;

describe("invalid-tool-arguments", () => {
  reports("invalid-tool-arguments", {
    null: [kimi(withArguments(null)), "error arguments", kimi(withArguments("{}"))],
    "a call without the key": [
      kimi([asks({ ...call("a"), function: { name: "search" } }), result("a")]),
      "error arguments",
      kimi(withArguments("{}")),
    ],
  });

  it("is an error on a value, and stringifies it", async () => {
    assert.deepEqual(await findingsIn(withArguments({ q: 1 })), ['error invalid-tool-arguments "arguments"']);
    assert.deepEqual(
      await fixedData(withArguments({ q: 'a "b"', n: [1.5] })),
      withArguments('{"q":"a \\"b\\"","n":[1.5]}'),
    );
  });

  it("keeps long integers and comments, and drops a trailing comma", async () => {
    const text = JSON.stringify(withArguments(0)).replace(":0", ':{"id": 12345678901234567891, /* order */ "x": 1.0,}');
    assert.match(await fixed(text), /"arguments":\/\* order \*\/ "\{\\"id\\":12345678901234567891,\\"x\\":1\.0\}"/);
  });

  it("wraps code in JSON.stringify", async () => {
    assert.equal(await fixed(inCode("{ city }")), inCode("JSON.stringify({ city })"));
  });

  it("warns of broken JSON, and never repairs it", async () => {
    assert.deepEqual(await findingsIn(withArguments('{"q": 1}{')), ['warning invalid-tool-arguments "{\\"q\\": 1}{"']);
    assert.deepEqual(await offered(JSON.stringify(withArguments('{"q": "cu'))), []);
  });

  it("is silent on text that is computed", async () => {
    for (const args of ["args", "JSON.stringify(args)", '`{"q": ${q}}`', `'{"q": ' + '1}'`]) await silent(inCode(args));
  });
});
