import assert from "node:assert/strict";
import * as vscode from "vscode";
import { eventually } from "../../support/eventually";
import { RESULT, USER, result, user } from "../../support/messages";
import { closeEverything, example, expectRules, fixesFor, ours, run, untitled } from "./editor";

describe("in the extension host", () => {
  afterEach(closeEverything);

  const json = JSON.stringify([user(), result("a")]);
  const code = `const messages = [${USER}, ${RESULT}];`;
  const buffers = {
    json,
    jsonc: `// log\n${json}`,
    typescript: code,
    javascript: code,
    typescriptreact: `${code} <b />;`,
    javascriptreact: `${code} <b />;`,
    plaintext: json,
    python: `messages = ${json}`,
    jsonl: `{"messages": ${json}}\n`,
  };
  for (const [language, content] of Object.entries(buffers)) {
    it(`underlines an orphan in an untitled ${language} buffer`, async () => {
      const { document } = await untitled(language, content);
      await expectRules(document, ["orphan-tool-result"]);
      const [{ range, severity, relatedInformation }] = ours(document);
      assert.deepEqual(
        [document.getText(range), severity, document.getText(relatedInformation[0].location.range)],
        ['"a"', vscode.DiagnosticSeverity.Error, '"user"'],
      );
    });
  }

  it("follows typing, through text that does not parse", async () => {
    const editor = await untitled("typescript", `const messages = [${USER}, `);
    const type = (text) => editor.edit((edit) => edit.insert(editor.document.positionAt(Infinity), text));
    for (const piece of `${RESULT}];`.match(/.{1,5}/g)) await type(piece);
    await expectRules(editor.document, ["orphan-tool-result"]);
    await editor.edit((edit) =>
      edit.insert(editor.document.positionAt(editor.document.getText().indexOf(RESULT)), "...history, "),
    );
    await expectRules(editor.document, []);
  });

  it("applies a fix with several edits as one undo step", async () => {
    const before = `{"model": "kimi-k3", "messages": [\r\n  ${JSON.stringify(user())},\r\n  {"role": "tool", "content": "ok"}\r\n]}`;
    const { document } = await untitled("json", before);
    await expectRules(document, ["orphan-tool-result"]);
    const [fix] = await fixesFor(document);
    assert.deepEqual(
      [fix.title, fix.isPreferred, fix.edit.get(document.uri).length],
      ["Insert assistant message", true, 2],
    );
    await vscode.workspace.applyEdit(fix.edit);
    await expectRules(document, []);
    assert.equal(JSON.parse(document.getText()).messages[1].role, "assistant");
    await run("undo");
    await eventually(() => assert.equal(document.getText(), before));
  });

  it("repairs the example agent, fix by fix", async () => {
    const { document } = await vscode.window.showTextDocument(example("broken-agent.ts"));
    for (
      let rules = ["invalid-tool-name", "orphan-tool-result", "partial-with-json-object"];
      rules.length > 0;
      rules = rules.slice(1)
    ) {
      await expectRules(document, rules);
      await vscode.workspace.applyEdit((await fixesFor(document))[0].edit);
    }
    await expectRules(document, []);
    assert.match(document.getText(), /\{ id: CALL_ID, type: "function", function: \{ name: "track_parcel"/);
  });

  it("checks another vendor's request only as long as it is asked to", async () => {
    const { document } = await vscode.window.showTextDocument(example("porting.ts"));
    await run("kimiLens.checkAsKimi");
    await expectRules(document, ["interrupted-tool-results"]);
    await run("kimiLens.stopCheckingAsKimi");
    await expectRules(document, []);
  });

  it("opens a panel beside the editor from the lens above a request", async () => {
    const { document } = await vscode.window.showTextDocument(example("weather.kimi.json"));
    const [runLens, simulate] = await eventually(async () => {
      const lenses = await run("vscode.executeCodeLensProvider", document.uri);
      assert.equal(lenses.length, 2);
      return lenses;
    });
    assert.deepEqual([runLens.command.command, runLens.range.start.line], ["kimiLens.runSession", 1]);
    await run(simulate.command.command, ...simulate.command.arguments);
    await eventually(() =>
      assert.deepEqual(
        vscode.window.tabGroups.all.map(({ activeTab }) => activeTab?.label),
        ["weather.kimi.json", "Simulated: weather.kimi.json"],
      ),
    );
  });

  it("opens a request with unknowns as a draft, and drops nothing", async () => {
    const { document } = await untitled(
      "typescript",
      `send({ model: "kimi-k3", messages: [...history, { role: "user", content: question }], ...(more && { seed }) });`,
    );
    await run("kimiLens.simulateSession");
    const draft = vscode.window.activeTextEditor.document;
    assert.notEqual(draft, document);
    assert.deepEqual(draft.getText().match(/"TODO: [^"]*"/g), [
      '"TODO: ...history"',
      '"TODO: question"',
      '"TODO: seed"',
    ]);
    assert.match(draft.uri.toString(), /^untitled:.*\.kimi\.json$/);

    const editor = vscode.window.activeTextEditor;
    editor.selection = new vscode.Selection(0, 0, 0, 0);
    await run("kimiLens.simulateSession");
    assert.equal(draft.getText(editor.selection), "TODO: ...history");
    assert.ok(
      vscode.window.tabGroups.all
        .flatMap(({ tabs }) => tabs)
        .every(({ input }) => input instanceof vscode.TabInputText),
    );
  });

  it("keeps Check as Kimi through a change of language, and not for the next buffer of that name", async () => {
    const foreign = `{"model": "gpt-4o", "messages": ${json}}`;
    const { document } = await untitled("json", foreign);
    await run("kimiLens.checkAsKimi");
    await expectRules(document, ["orphan-tool-result"]);
    await expectRules(await vscode.languages.setTextDocumentLanguage(document, "jsonc"), ["orphan-tool-result"]);
    await closeEverything();
    const next = await untitled("json", `[${foreign}, {"model": "kimi-k3", "messages": ${json}}]`);
    assert.equal(next.document.uri.toString(), document.uri.toString());
    await expectRules(next.document, ["orphan-tool-result"]);
  });
});
