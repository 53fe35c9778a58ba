import assert from "node:assert/strict";
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { TextDocument } from "vscode-languageserver-textdocument";
import { StreamMessageReader, StreamMessageWriter, createMessageConnection } from "vscode-languageserver/node";
import { useScratchFolder } from "../support/cli";
import { eventually } from "../support/eventually";
import { RESULT, USER } from "../support/messages";

describe("kimi-lens lsp --stdio", () => {
  const scratch = useScratchFolder();
  let child, connection, published, uri;

  async function open(text, initializationOptions = {}) {
    child = scratch.start(["lsp", "--stdio"]);
    connection = createMessageConnection(new StreamMessageReader(child.stdout), new StreamMessageWriter(child.stdin));
    published = [];
    connection.onNotification("textDocument/publishDiagnostics", (params) => published.push(params));
    connection.listen();
    await connection.sendRequest("initialize", {
      processId: process.pid,
      rootUri: null,
      capabilities: {},
      initializationOptions,
    });
    uri = pathToFileURL(scratch.path("agent.ts")).href;
    await connection.sendNotification("textDocument/didOpen", {
      textDocument: { uri, languageId: "typescript", version: 1, text },
    });
    return diagnosticsOf(1);
  }
  const diagnosticsOf = (version) =>
    eventually(() => published.findLast((params) => params.version === version).diagnostics);
  const change = (version, text) =>
    connection.sendNotification("textDocument/didChange", {
      textDocument: { uri, version },
      contentChanges: [{ text }],
    });

  afterEach(() => {
    connection.dispose();
    child.kill();
  });

  it("pushes a diagnostic with its links, and clears it once its fix is applied", async () => {
    const text = `\uFEFFconst messages = [\r\n  ${USER},\r\n  ${RESULT},\r\n];`;
    const [diagnostic] = await open(text);
    assert.deepEqual(
      [diagnostic.source, diagnostic.code, diagnostic.range],
      ["kimi-lens", "orphan-tool-result", { start: { line: 2, character: 32 }, end: { line: 2, character: 35 } }],
    );
    assert.equal(diagnostic.relatedInformation[0].location.range.start.line, 1);
    assert.match(fs.readFileSync(new URL(diagnostic.codeDescription.href), "utf8"), /^# orphan-tool-result/);

    const lineStart = { line: 2, character: 0 };
    const [insert, remove] = await connection.sendRequest("textDocument/codeAction", {
      textDocument: { uri },
      range: { start: lineStart, end: lineStart },
      context: { diagnostics: [] },
    });
    assert.deepEqual(
      [insert.title, insert.isPreferred, insert.command, remove.isPreferred],
      ["Insert assistant message", true, undefined, false],
    );
    await change(2, TextDocument.applyEdits(TextDocument.create(uri, "", 1, text), insert.edit.changes[uri]));
    assert.deepEqual(await diagnosticsOf(2), []);
  });

  it("ends a burst of edits on the last one", async () => {
    await open("");
    for (let version = 2; version <= 200; version++)
      change(version, `const messages = [${USER}, ${RESULT.replace('"a"', `"v${version}"`)}];`);
    assert.match((await diagnosticsOf(200))[0].message, /"v200"/);
  });

  it("follows the config when it changes", async () => {
    await open(`const messages = [${RESULT}];`);
    scratch.write("kimi-lens.config.json", { rules: { "orphan-tool-result": "off" } });
    await connection.sendNotification("workspace/didChangeWatchedFiles", { changes: [] });
    await eventually(() => assert.deepEqual(published.at(-1).diagnostics, []));
  });

  it("speaks the language of its client", async () => {
    const english =
      'This tool result has no tool_call_id, so Kimi answers 400 "tool_call_id is not found". Give it the id of its call.';
    const [{ message }] = await open(`send({ model: "kimi-k3", messages: [{ role: "tool", content: "" }] });`, {
      translations: { [english]: "缺少 tool_call_id" },
    });
    assert.equal(message, "缺少 tool_call_id");
  });

  it("puts one lens on each request, and tells Run which is under the cursor and what it does not know", async () => {
    const text = [
      `const messages = [];`,
      `messages.push(${USER});`,
      `await client.chat.completions.create({ model: "kimi-k3", messages });`,
      `send({ model: env.MODEL ?? "kimi-k2.6", messages: [...history], seed: 9007199254740993 });`,
    ].join("\n");
    await open(text, { editorCommands: true });
    const lenses = await connection.sendRequest("textDocument/codeLens", { textDocument: { uri } });
    assert.deepEqual(
      lenses.filter(({ command }) => command.command === "kimiLens.runSession").map(({ range }) => range.start.line),
      [2, 3],
    );

    const at = async (line, character) =>
      (await connection.sendRequest("kimiLens/requestsAt", { uri, position: { line, character } })).requests;
    assert.deepEqual(JSON.parse((await at(0, 18))[0].body).messages, [{ role: "user", content: "Hi" }]);
    const [partial] = await at(3, 10);
    assert.deepEqual([partial.model, partial.unknowns], ["kimi-k2.6", ["...history"]]);
    assert.match(partial.body, /9007199254740993/);
    assert.equal((await at(1, 0)).length, 2);
  });
});
