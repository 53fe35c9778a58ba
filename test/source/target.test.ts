import assert from "node:assert/strict";
import { findingsIn, finds, read, silent } from "../support/lint";
import { ORPHAN, RESULT, USER, result, says, user } from "../support/messages";

const kindOf = async (text, options?) => (await read(text, options)).requests[0].target.kind;
const messages = `messages: [${USER}]`;
const viaClient = (url, model) =>
  `const c = new OpenAI({ baseURL: ${url} }); c.chat.completions.create({ model: ${model}, ${messages} });`;

describe("the target of a request", () => {
  const cases = [
    ["kimi", viaClient('"https://api.moonshot.cn/v1"', "model")],
    ["kimi", viaClient('process.env.URL ?? "https://api.kimi.com/coding/v1"', '"gpt-4o"')],
    ["kimi", viaClient("process.env.URL", 'process.env.MODEL || "kimi-k3"')],
    ["kimi", `const BASE = "https://api.moonshot.ai/v1"; axios.post(\`\${BASE}/\${path}\`, { model, ${messages} });`],
    ["kimi", `send({ model: "kimi-k9-ultra", ${messages} });`],
    ["kimi", `const m = [{ role: "assistant", content: "", partial: true }];`],
    ["hosted", viaClient('"https://openrouter.ai/api/v1"', '"kimi-k3"')],
    ["hosted", `send({ model: "moonshotai/Kimi-K2-Instruct", ${messages} });`],
    [
      "hosted",
      `class A { constructor() { this.c = new OpenAI({ baseURL: "http://localhost:8000/v1" }); } f() { this.c.chat.completions.create({ model: "kimi-k3", ${messages} }); } }`,
    ],
    ["unknown", viaClient("url", "model")],
    [
      "unknown",
      `const weather = axios.create({ baseURL: "https://api.example.com/v2" }); client.chat.completions.create({ model, ${messages} });`,
    ],
    ["unknown", `import { tool } from "ai"; const m = [${USER}];`],
    [
      "kimi",
      `kimi.chat.completions.create({ model: "kimi-k3", messages: [${USER}, { role: "tool", toolCallId: "a" }] });`,
    ],
    ["foreign", `class Bot { model = "gpt-4o"; f() { send({ model: this.model, ${messages} }); } }`],
    ["foreign", `send({ model: \`gpt-4o-\${size}\`, ${messages} });`],
    [
      "foreign",
      `fetch(new URL("https://api.openai.com/v1/chat/completions"), { body: JSON.stringify({ ${messages} }) });`,
    ],
    [
      "foreign",
      `client.chat({ model: "kimi-k2.5", messages: [{ role: "assistant", tool_calls: [{ function: { name: "tide", arguments: {} } }] }] });`,
    ],
    [
      "foreign",
      `fetch("https://api.kimi.com/coding/v1/messages", { body: JSON.stringify({ model: "k3", ${messages} }) });`,
    ],
    ["unknown", `fetch("/api/chat", { body: JSON.stringify({ ${messages} }) });`],
    ["unknown", `send({ model: fast ? "kimi-k3" : "gpt-4o", ${messages} });`],
    ["foreign", viaClient('"https://api.deepseek.com"', "model")],
    ["foreign", viaClient('"https://api.moonshot.ai.example.com/v1"', "model")],
    ["foreign", `function ask(model = "gpt-4o") { return send({ model, ${messages} }); }`],
    ["foreign", `send({ model: "qwen-max", messages: [{ role: "assistant", content: "", partial: true }] });`],
    ["foreign", `anthropic.messages.create({ model: "kimi-k3", ${messages} });`],
    ["foreign", `// Kimi, Moonshot\nsend({ model: "gpt-4o", ${messages} });`],
  ];
  for (const [kind, code] of cases)
    it(`is ${kind} for ${code.slice(0, 110)}`, async () => assert.equal(await kindOf(code), kind));

  it("takes the file's name and the config as evidence, below a model", async () => {
    const bare = JSON.stringify([user()]);
    assert.equal(await kindOf(bare, { kimiFile: true }), "kimi");
    assert.equal(await kindOf(bare, { config: { rules: {}, defaultModel: "kimi-k3" } }), "kimi");
    assert.equal(await kindOf(JSON.stringify({ model: "gpt-4o", messages: [user()] }), { kimiFile: true }), "foreign");
  });

  it("leaves alone whatever goes into another vendor's request", async () => {
    const gpt = `openai.chat.completions.create({ model: "gpt-4o", messages, tools });`;
    const tools = `const tools = [{ type: "function", function: { name: "a.b" } }];`;
    await silent(`${tools} const messages = [${USER}, ${RESULT}]; ${gpt}`);
    await silent(
      `const head = [${USER}, ${RESULT}]; function f() { const messages = [...head]; ${gpt} } send({ model: "kimi-k3", ${messages} });`,
    );
    await silent(`ask([${USER}, ${RESULT}]); function ask(messages) { return ${gpt} }`);
    await silent(`import { StateGraph } from "@langchain/langgraph"; const node = () => ({ messages: [${RESULT}] });`);
    assert.deepEqual(await findingsIn({ modelId: "openai.gpt-oss-120b", messages: [user(), result("a")] }), []);
    assert.deepEqual(await findingsIn({ model: "claude-opus-4", runs: [{ messages: [user(), result("a")] }] }), []);
  });

  it("checks a list that goes to Kimi as well", () =>
    finds(
      `const messages = [${USER}, ${ORPHAN}]; a.chat.completions.create({ model: "gpt-4o", messages }); b.chat.completions.create({ model: "kimi-k3", messages });`,
      "error orphan-tool-result",
    ));

  it("leaves other libraries' shapes alone", async () => {
    const shapes = [
      says("", { tool_calls: [{ id: "a", name: "search", args: {} }] }),
      says("", { tool_calls: [{ function: { name: "search", arguments: {} } }] }),
      says("", { toolCalls: [{ id: "a" }] }),
      says([{ type: "tool_use", id: "a" }]),
      says([{ type: "tool-call", toolCallId: "a" }]),
    ];
    for (const shape of shapes) assert.deepEqual(await findingsIn([user(), shape, result("a"), user()]), []);
  });

  it("checks another vendor's request on request", () =>
    finds(`send({ model: "gpt-4o", messages: [${USER}, ${ORPHAN}] });`, "error orphan-tool-result", { forced: true }));
});
