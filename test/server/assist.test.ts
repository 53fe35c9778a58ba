import assert from "node:assert/strict";
import { usableModels } from "../../src/api/models";
import { ALL_RULES } from "../../src/source/catalogue";
import { ASKS, USER, asks, call, kimi, result, tool, user } from "../support/messages";
import { useEditor } from "./client";

describe("help in the editor", () => {
  const editor = useEditor();
  let files = 0;
  const ask = async (method, ending, marked) => {
    const at = await editor.open(`${files++}.${ending}`, marked);
    return { ...at.textDocument, answer: await editor.request(`textDocument/${method}`, at) };
  };
  const hover = async (ending, marked) => (await ask("hover", ending, marked)).answer?.contents.value;
  const labels = async (ending, marked) => (await ask("completion", ending, marked)).answer.map(({ label }) => label);
  async function completed(ending, marked) {
    const { uri, answer } = await ask("completion", ending, marked);
    await editor.apply({ edit: { changes: { [uri]: [answer[0].textEdit] } } });
    return editor.textOf(uri);
  }

  it("shows a model's context, price, fixed parameters and retirement", async () => {
    const card = await hover("py", 'MODEL = "kimi-‸k3"');
    for (const fact of [/1,048,576 tokens/, /\$3\.00 input, \$0\.30 cached, \$15\.00 output/, /`top_p`\s0\.95/])
      assert.match(card, fact);
    assert.match(await hover("ts", 'f("kimi-k2.‸6")'), /Due to retire\*\* \(2026-12\)\. Use `kimi-k3\.1-pro`/);
    assert.match(await hover("json", '{"m": "‸moonshot-v1-8k"}'), /Retired/);
    assert.match(await hover("ts", '"moonshotai/kimi-k‸3"'), /Another host has its own prices/);
    assert.match(await hover("ts", "// We use kimi-k‸3."), /^`kimi-k3`/);
    for (const text of ["const k‸3 = 1;", '"kimi-k‸33"', '"gpt-‸4o"']) assert.equal(await hover("ts", text), undefined);
  });

  it("knows the config's models, and shows their text as text", async () => {
    const row = { extends: "kimi-k3", contextTokens: 5000, efforts: ["`![x](http://127.0.0.1/x)"] };
    editor.scratch.write("kimi-lens.config.json", { models: { "kimi-next": row } });
    assert.match(await hover("ts", '"kimi-n‸ext"'), /5,000 tokens[^]*takes `'!\[x\][^`]*`\n[^]*config\.json/);
    assert.ok((await labels("kimi.json", '{"model": ‸}')).includes("kimi-next"));
  });

  it("completes model ids where a model is named, in a file about Kimi", async () => {
    const ids = usableModels().map(({ id }) => id);
    const about = 'URL = "https://api.moonshot.ai/v1"\n';
    for (const line of ['f(model="‸")', 'MODEL: str = "‸"', 'os.getenv("KIMI_MODEL", "‸")', 'body["model"] = "‸"'])
      assert.deepEqual(await labels("py", about + line), ids, line);
    assert.deepEqual(await labels("ts", 'const model = env.MODEL ?? "k‸";'), ids);
    assert.deepEqual(await labels("ts", 'openai.create({ model: "‸" });'), []);
    assert.deepEqual(await labels("py", `${about}f(name="‸")`), []);
    assert.equal(await completed("ts", "f({ model: 'ki‸mi-old', n })"), `f({ model: '${ids[0]}', n })`);
    assert.equal(await completed("kimi.json", '{"model": ‸}'), `{"model": "${ids[0]}"}`);
  });

  it("completes the ids of the calls that still wait", async () => {
    const opening = JSON.stringify([user(), asks("old"), result("old"), asks("a", "b", "c"), result("b")]).slice(0, -1);
    for (const typed of [
      '{"role": "tool", "tool_call_id": "‸", "content": ""}]',
      '{"role": "tool", "tool_call_id": "a‸", "content": ""}]',
      '{"role": "tool", "tool_call_id": ‸}]',
      '{"role": "tool", "tool_call_id": "‸"\n"content": ""}]',
      '{"tool_call_id": "‸"}]',
      '{"role": "tool", "tool_call_id": "‸\n]',
    ])
      assert.deepEqual(await labels("json", `${opening},\n${typed}`), ["a", "c"], typed);
    assert.deepEqual(await labels("py", `messages = ${opening}, dict(role="tool", tool_call_id="‸")]`), ["a", "c"]);
    assert.deepEqual(await labels("json", `${opening}, ${JSON.stringify(user())}, {"tool_call_id": "‸"}]`), []);
  });

  it("completes an id that only the program knows as its expression", async () => {
    const text = (id) =>
      `const id = next();\nconst messages = [${USER}, ${ASKS.replace('"a"', "id")}, { role: "tool", tool_call_id: ${id} }];`;
    assert.equal(await completed("ts", text('"‸"')), text("id"));
  });

  it("completes rule ids in an ignore comment", async () => {
    assert.equal((await labels("py", "# kimi-lens-ignore-file loop-unbounded, or‸")).length, ALL_RULES.length);
  });

  it("goes from a result to its own call, and from a call or a forced choice to its tool", async () => {
    const turn = (name) => [asks(call("a", name)), result("a")];
    const request = kimi([user(), ...turn("first"), ...turn("second"), user(), result("stray")], {
      tool_choice: { type: "function", function: { name: "first" } },
      tools: [tool("first"), tool("second")],
    });
    const text = JSON.stringify(request, null, 1);
    const places = (word) => Array.from(text.matchAll(new RegExp(`"${word}"`, "g")), ({ index }) => index);
    const marked = (offset) => `${text.slice(0, offset + 1)}‸${text.slice(offset + 1)}`;
    const target = async (offset) => {
      const [found] = (await ask("definition", "json", marked(offset))).answer ?? [];
      const lines = text.split("\n").slice(0, found?.range.start.line);
      return found && lines.join("\n").length + 1 + found.range.start.character;
    };
    assert.equal(await target(places("a")[3]), places("a")[2]);
    assert.equal(await target(places("second")[0]), places("second")[1]);
    assert.equal(await target(places("first")[1]), places("first")[2]);
    assert.equal(await target(places("stray")[0]), undefined);
    assert.equal(await hover("json", marked(places("a")[3])), "Answers `second({})`");
  });

  it("goes to a call that code appends earlier, or that is in a line of JSON Lines", async () => {
    const code = `const messages = [${USER}];\nconst reply = ${ASKS};\nmessages.push(reply);\nconst answer = { role: "tool", tool_call_id: "‸a", content: "ok" };\nmessages.push(answer);\nsend({ model: "kimi-k3", messages });`;
    assert.equal((await ask("definition", "ts", code)).answer[0].range.start.line, 1);
    const line = JSON.stringify(kimi([user(), asks("a"), result("a")]));
    const { answer } = await ask("definition", "jsonl", `${line}\n${line.replace('_id":"', "$&‸")}\n`);
    assert.deepEqual(answer[0].range.start, { line: 1, character: line.indexOf('"a"') });
  });
});
