import assert from "node:assert/strict";
import fs from "node:fs";
import { eventually } from "../support/eventually";
import { RESULT, USER, kimi, result, user } from "../support/messages";
import { useEditor } from "./client";

const ORPHANED = `const messages = [${USER}, ${RESULT}];`;
const ORPHAN = ["orphan-tool-result"];

describe("the language server's diagnostics", () => {
  const editor = useEditor();

  it("pushes a diagnostic with its links, and clears it once its fix is applied", async () => {
    await editor.open("agent.ts", `\uFEFFconst messages = [\r\n  ${USER},\r\n  ${RESULT},\r\n];`);
    const [diagnostic] = await editor.diagnostics("agent.ts");
    assert.deepEqual(
      [diagnostic.source, diagnostic.code, diagnostic.range],
      ["kimi-lens", "orphan-tool-result", { start: { line: 2, character: 32 }, end: { line: 2, character: 35 } }],
    );
    assert.equal(diagnostic.relatedInformation[0].location.range.start.line, 1);
    assert.match(fs.readFileSync(new URL(diagnostic.codeDescription.href), "utf8"), /^# orphan-tool-result/);

    const lineStart = { line: 2, character: 0 };
    const [insert, remove] = await editor.request("textDocument/codeAction", {
      textDocument: { uri: editor.uri("agent.ts") },
      range: { start: lineStart, end: lineStart },
      context: { diagnostics: [] },
    });
    assert.deepEqual(
      [insert.title, insert.isPreferred, insert.command, remove.isPreferred],
      ["Insert assistant message", true, undefined, false],
    );
    await editor.apply(insert);
    await editor.expectRules("agent.ts", []);
  });

  it("moves the findings, lenses and fixes of a long file with an edit far above them", async () => {
    await editor.start({ editorCommands: true });
    const textDocument = { uri: editor.uri("a.ts") };
    const top = { line: 0, character: 0 };
    await editor.open("a.ts", `${"function idle() {}\n".repeat(100)}const messages = [${USER}, ${RESULT}];\n`);
    await editor.expectRules("a.ts", ["orphan-tool-result"]);
    await editor.change("a.ts", "const unrelated = 1;\n", { start: top, end: top });
    const [{ range }] = await editor.diagnostics("a.ts");
    const [lens] = await editor.request("textDocument/codeLens", { textDocument });
    assert.deepEqual([range.start.line, lens.range.start.line], [101, 101]);
    await editor.apply((await editor.actions("a.ts"))[0]);
    await editor.expectRules("a.ts", []);
  });

  it("checks edits that arrive together once, also with requests between them", async () => {
    const child = await editor.start();
    const { textDocument } = await editor.open("agent.ts", ORPHANED);
    await editor.diagnostics("agent.ts");
    const messages = Array.from({ length: 50 }, (_, index) => [
      {
        method: "textDocument/didChange",
        params: {
          textDocument: { ...textDocument, version: index + 2 },
          contentChanges: [{ text: ORPHANED.replace('"a"', `"v${index}"`) }],
        },
      },
      { id: `lens${index}`, method: "textDocument/codeLens", params: { textDocument } },
      { method: "$/cancelRequest", params: { id: `lens${index}` } },
    ]).flat();
    const bodies = messages.map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }));
    child.stdin.write(bodies.map((body) => `Content-Length: ${body.length}\r\n\r\n${body}`).join(""));
    await eventually(() => assert.match(editor.published.at(-1).diagnostics[0].message, /"v49"/));
    assert.deepEqual(
      editor.published.map(({ version }) => version),
      [1, 51],
    );
  });

  it("leaves nothing behind for a document that is closed while it is being checked", async () => {
    await editor.open("agent.ts", ORPHANED);
    await editor.close("agent.ts");
    await editor.open("other.ts", ORPHANED);
    await editor.expectRules("other.ts", ORPHAN);
    await editor.expectRules("agent.ts", []);
  });

  it("follows the config's levels, and says so in the file when the config is broken", async () => {
    const configure = (config) => {
      editor.scratch.write("kimi-lens.config.json", config);
      return editor.changedOnDisk("kimi-lens.config.json");
    };
    const expect = (pick, expected) =>
      eventually(async () => assert.match(JSON.stringify((await editor.diagnostics("agent.ts")).map(pick)), expected));
    await editor.open("agent.ts", ORPHANED);
    await expect(({ severity }) => severity, /^\[1\]$/);
    await configure({ rules: { "orphan-tool-result": "hint" } });
    await expect(({ severity }) => severity, /^\[4\]$/);
    await configure({ rules: { "orphan-result": "off" } });
    await expect(({ message }) => message, /Not checked: .*kimi-lens.config.json.*orphan-result/);
    await configure({ ignore: ["agent.ts"] });
    await editor.expectRules("agent.ts", []);
  });

  it("speaks the language of its client", async () => {
    await editor.start({ translations: { "Not checked: {0}": "未检查：{0}" } });
    await editor.open("deep.kimi.json", "[".repeat(600) + "]".repeat(600));
    assert.match((await editor.diagnostics("deep.kimi.json"))[0].message, /^未检查：.*500/);
  });

  it("strikes out what is deprecated, and fades what is ignored", async () => {
    await editor.open("a.json", JSON.stringify(kimi([user()], { max_tokens: 32000, parallel_tool_calls: false })));
    assert.deepEqual(
      (await editor.diagnostics("a.json")).map(({ code, tags }) => [code, tags]),
      [
        ["deprecated-parameter", [2]],
        ["ignored-parameter", [1]],
      ],
    );
  });

  it("reports a broken line of JSON Lines, and checks the others", async () => {
    const lines = [JSON.stringify(kimi([user()])), '{"messages": [', JSON.stringify(kimi([user(), result("a")]))];
    await editor.open("batch.jsonl", lines.join("\r\n"));
    const found = await editor.diagnostics("batch.jsonl");
    assert.deepEqual(found.map(({ code, range }) => [range.start.line, code]).sort(), [
      [1, undefined],
      [2, "orphan-tool-result"],
    ]);
    assert.match(found.find(({ code }) => !code).message, /not valid JSON/);
  });

  it("follows an import: its open text first, then what is saved", async () => {
    editor.scratch.write("settings.py", 'MODEL = "gpt-4o"\n');
    const call = `client.chat.completions.create(model=MODEL, messages=${JSON.stringify([user(), result("a")])})`;
    await editor.open("agent.py", `from settings import MODEL\n${call}\n`);
    await editor.expectRules("agent.py", []);
    await editor.open("settings.py", 'MODEL = "kimi-k3"\n');
    await editor.expectRules("agent.py", ORPHAN);
    await editor.close("settings.py");
    await editor.expectRules("agent.py", []);
    editor.scratch.write("settings.py", 'MODEL = "kimi-k3"\n');
    await editor.changedOnDisk("settings.py");
    await editor.expectRules("agent.py", ORPHAN);
  });

  it("marks the frame at fault in a capture, offers to inspect it, and leaves other streams alone", async () => {
    await editor.start({ editorCommands: true });
    const frame = (choice) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`;
    const broken = frame({ delta: { tool_calls: [{ index: 0, id: "a", function: { name: "f", arguments: '{"a' } }] } });
    const text = `${frame({ delta: { content: "" } })}${broken}${frame({ delta: {}, finish_reason: "tool_calls" })}`;
    const at = await editor.open("reply.sse", `${text}data: [DONE]\n\n`);
    const [{ code, range }, other] = await editor.diagnostics("reply.sse");
    assert.deepEqual(
      [code, editor.textAt({ ...at.textDocument, range }), other],
      ["broken-arguments", broken.trim(), undefined],
    );
    const [{ command }] = await editor.request("textDocument/codeLens", at);
    assert.deepEqual([command.command, command.arguments], ["kimiLens.inspectCapture", [at.textDocument.uri]]);

    await editor.open("prices.sse", 'event: tick\ndata: {"price": 3}\n\n');
    await editor.expectRules("prices.sse", []);
  });

  it("puts one lens on each request, and tells Run which is under the cursor and what it does not know", async () => {
    const text = [
      `const messages = [];`,
      `messages.push(${USER});`,
      `await client.chat.completions.create({ model: "kimi-k3", messages });`,
      `send({ model: env.MODEL ?? "kimi-k2.6", messages: [...history], seed: 9007199254740993 });`,
    ].join("\n");
    await editor.start({ editorCommands: true });
    const { textDocument } = await editor.open("agent.ts", text);
    const lenses = await editor.request("textDocument/codeLens", { textDocument });
    assert.deepEqual(
      lenses.filter(({ command }) => command.command === "kimiLens.runSession").map(({ range }) => range.start.line),
      [2, 3],
    );

    const at = async (line, character) =>
      (await editor.request("kimiLens/requestsAt", { ...textDocument, position: { line, character } })).requests;
    assert.deepEqual(JSON.parse((await at(0, 18))[0].body).messages, [{ role: "user", content: "Hi" }]);
    const [partial] = await at(3, 10);
    assert.deepEqual([partial.model, partial.unknowns], ["kimi-k2.6", ["...history"]]);
    assert.match(partial.body, /9007199254740993/);
    assert.equal((await at(1, 0)).length, 2);
  });

  it("finds the client's URL, the variable that it is read from, and the edit that changes it", async () => {
    const text = 'client = OpenAI(base_url=os.getenv("KIMI_URL", "https://gateway.test/v1"))\n';
    const { textDocument } = await editor.open("client.py", `import os\nfrom openai import OpenAI\n${text}`);
    const [{ url, variable, range, edit }] = await editor.request("kimiLens/clientUrls", textDocument);
    assert.deepEqual([url, variable, range.start.line], ["https://gateway.test/v1", "KIMI_URL", 2]);
    assert.match(edit.before + editor.textAt(edit) + edit.after, /https:\/\/gateway\.test\/v1/);
  });

  it("runs a request in a file that the config ignores, and a sound line beside a broken one", async () => {
    editor.scratch.write("kimi-lens.config.json", { ignore: ["*.jsonl"] });
    const { textDocument } = await editor.open("a.jsonl", `${JSON.stringify(kimi([user()]))}\n{"messages": [\n`);
    const at = (line) => editor.request("kimiLens/requestsAt", { ...textDocument, position: { line, character: 3 } });
    assert.deepEqual(JSON.parse((await at(0)).requests[0].body), kimi([user()]));
    assert.equal((await at(1)).syntaxError.line, 2);
  });
});

describe("the language server in a notebook", () => {
  const editor = useEditor();
  const cell = (index) => `cell:agent.ipynb#${index}`;
  const CELLS = [
    '%pip install openai\nMODEL = "kimi-k3"',
    'messages = [{"role": "user", "content": "Hi"}]',
    'messages.append({"role": "tool", "tool_call_id": "call_1", "content": "ok"})',
    "client.chat.completions.create(model=MODEL, messages=messages)",
  ];

  it("reads the cells as one program, and fixes the cell at fault", async () => {
    await editor.start({ editorCommands: true });
    const cells = await editor.openNotebook("agent.ipynb", CELLS);
    const [{ range, relatedInformation }] = await editor.diagnostics(cell(2));
    assert.deepEqual(
      [editor.textAt({ uri: cell(2), range }), relatedInformation[0].location.uri],
      ['"call_1"', cell(1)],
    );
    const lenses = await Promise.all(cells.map((at) => editor.request("textDocument/codeLens", at)));
    assert.deepEqual(
      lenses.map(({ length }) => length),
      [0, 0, 0, 2],
    );

    const [insert] = await editor.actions(cell(2));
    await editor.apply(insert);
    await editor.expectRules(cell(2), []);
    const [uri, [placeholder]] = insert.command.arguments;
    assert.equal(editor.textAt({ uri, range: placeholder }), "tool_name");
    assert.equal(editor.textOf(cell(0)), CELLS[0]);
  });

  it("follows an edit in another cell, and the removal of a cell", async () => {
    await editor.openNotebook("agent.ipynb", CELLS);
    await editor.expectRules(cell(2), ORPHAN);
    await editor.change(cell(0), 'MODEL = "gpt-4o"');
    await editor.expectRules(cell(2), []);
    await editor.change(cell(0), CELLS[0]);
    await editor.expectRules(cell(2), ORPHAN);
    await editor.notify("notebookDocument/didChange", {
      notebookDocument: { uri: editor.uri("agent.ipynb"), version: 9 },
      change: { cells: { structure: { array: { start: 2, deleteCount: 1 }, didClose: [{ uri: cell(2) }] } } },
    });
    await eventually(() => assert.deepEqual(editor.published.findLast(({ uri }) => uri === cell(2)).diagnostics, []));
  });

  it("ignores a finding with a comment in its own cell", async () => {
    await editor.openNotebook("agent.ipynb", CELLS);
    await editor.apply((await editor.actions(cell(2))).find(({ title }) => title.endsWith("on this line")));
    await editor.expectRules(cell(2), []);
    assert.equal(editor.textOf(cell(2)), `# kimi-lens-ignore orphan-tool-result\n${CELLS[2]}`);
  });
});
