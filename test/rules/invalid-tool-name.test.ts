import assert from "node:assert/strict";
import { findingsIn, finds, fixed, fixedData, silent } from "../support/lint";
import { asks, call, kimi, result, tool, user } from "../support/messages";

describe("invalid-tool-name", () => {
  const cases = [
    ["files.read", "error", "files_read"],
    ["get the  time", "error", "get_the_time"],
    ["2fa", "error", "tool_2fa"],
    ["météo", "error", "meteo"],
    ["查询天气", "error", "tool_name"],
    ["", "error", "tool_name"],
    ["$web_search", "error", "web_search"],
    ["x".repeat(129), "error", "x".repeat(64)],
    ["x".repeat(128), "warning", "x".repeat(64)],
    ["ls", "warning", "ls_tool"],
  ];
  for (const [name, severity, renamed] of cases) {
    it(`gives "${name.slice(0, 20)}" (${name.length}) the level ${severity}, and a valid name`, async () => {
      assert.deepEqual(await findingsIn([tool(name)]), [`${severity} invalid-tool-name "${name}"`]);
      assert.deepEqual(await fixedData([tool(name)]), [tool(renamed)]);
    });
  }

  it("accepts what the pattern allows, and Kimi's built-in tool", async () => {
    const builtIn = { type: "builtin_function", function: { name: "$web_search" } };
    assert.deepEqual(await findingsIn([tool("_private"), tool("a-b"), tool("x".repeat(64)), builtIn]), [
      'warning deprecated-parameter "$web_search"',
    ]);
  });

  it("renames everywhere in the request, and not onto another tool", async () => {
    const request = (name) =>
      kimi([user(), asks(call("c", name)), result("c", "ok", { name })], {
        model: "kimi-k9",
        tools: [tool(name), tool("a_b")],
        tool_choice: { type: "function", function: { name } },
        lens: { tools: { [name]: { result: 1 } }, guard: { exempt: [name] } },
      });
    assert.deepEqual(await fixedData(request("a.b")), request("a_b_2"));
  });

  it("renames a constant where it is defined", async () => {
    const code = (name) => `const NAME = '${name}';\nconst tools = [{ type: "function", function: { name: NAME } }];`;
    assert.equal(await fixed(code("a.b")), code("a_b"));
  });

  it("checks a lone definition and a dynamic tool message", async () => {
    await finds(
      `export const read = { type: "function", function: { name: «"files.read"», description } };`,
      "error invalid-tool-name",
    );
    assert.deepEqual(await findingsIn([{ id: "t1", ...tool("a.b") }]), ['error invalid-tool-name "a.b"']);
    assert.deepEqual(await findingsIn([{ role: "system", tools: [tool("a.b")] }]), ['error invalid-tool-name "a.b"']);
  });

  it("finds a character that a computed name certainly holds, behind a filter too", async () => {
    await finds(
      'const tool = { type: "function", function: { name: «`${server}.${name}`» } };',
      "error invalid-tool-name",
    );
    await silent('const tool = { type: "function", function: { name: `${server}__${name}` } };');
    await finds(
      `use([other, { type: "function", function: { name: «"a.b"» } }].filter(isEnabled));`,
      "error invalid-tool-name",
    );
  });

  it("leaves calls and stream buckets alone", () =>
    silent(
      `calls[i] = { id: "", type: "function", function: { name: "", arguments: "" } }; const open = { type: "function", function: { name: "" } };`,
    ));
});
