import assert from "node:assert/strict";
import * as vscode from "vscode";
import { eventually } from "../../support/eventually";
import { asks, call, kimi, result, tool, user } from "../../support/messages";
import { closeEverything, example, expectRules, fixesFor, ours, run, saved } from "./editor";

const ORPHAN = ["orphan-tool-result"];
const open = async (name, content) => (await vscode.window.showTextDocument(await saved(name, content))).document;
const at = (document, text) => document.positionAt(document.getText().lastIndexOf(text) + 1);

describe("editor help in the extension host", () => {
  afterEach(closeEverything);

  it("explains a model id in a language that the server does not read", async () => {
    const document = await open("help/compose.yaml", "model: kimi-k3\n");
    await eventually(async () => {
      const [hover] = await run("vscode.executeHoverProvider", document.uri, at(document, "kimi"));
      assert.match(hover.contents[0].value, /1,048,576 tokens/);
    });
  });

  it("applies the schema to the lens key, and reports a fault of the request once", async () => {
    const request = kimi([{ role: "developer", content: "Hi" }, user()], { lens: { guard: { stopat: 4 } } });
    const document = await open("help/a.kimi.json", request);
    await eventually(() =>
      assert.deepEqual(
        vscode.languages
          .getDiagnostics(document.uri)
          .map(({ range }) => document.getText(range))
          .sort(),
        ['"developer"', '"stopat"'],
      ),
    );
    const { items } = await run("vscode.executeCompletionItemProvider", document.uri, at(document, "kimi-k3"));
    assert.equal(items.filter(({ label }) => (label.label ?? label).endsWith("kimi-k3")).length, 1);
  });

  it("goes from a result to its call, and applies the safe fixes on save", async () => {
    const document = await open(
      "help/b.json",
      kimi([user(), asks(call("a", "search", { q: 1 })), result("a")], { tools: [tool("search")] }),
    );
    await expectRules(document, ["invalid-tool-arguments"]);
    const [link] = await run("vscode.executeDefinitionProvider", document.uri, at(document, '"a"'));
    assert.match(document.lineAt(link.targetRange.start.line).text, /"id": "a"/);

    const settings = vscode.workspace.getConfiguration("editor");
    await settings.update("codeActionsOnSave", { "source.fixAll.kimi-lens": "explicit" }, true);
    try {
      await vscode.window.activeTextEditor.edit((edit) => edit.insert(document.positionAt(Infinity), "\n"));
      await run("workbench.action.files.save");
      await expectRules(document, []);
      assert.equal(JSON.parse(document.getText()).messages[1].tool_calls[0].function.arguments, '{"q":1}');
    } finally {
      await settings.update("codeActionsOnSave", undefined, true);
    }
  });

  it("turns a rule off in a new config, and follows that file on disk", async () => {
    const document = await open("help/c.json", [user(), result("a")]);
    await expectRules(document, ORPHAN);
    const turnOff = await eventually(async () => {
      const actions = await run("vscode.executeCodeActionProvider", document.uri, ours(document)[0].range, "quickfix");
      return actions.find(({ title }) => title.startsWith("Turn off")) ?? assert.fail("No such action");
    });
    await vscode.workspace.applyEdit(turnOff.edit);
    try {
      await run(turnOff.command.command, ...turnOff.command.arguments);
      await expectRules(document, []);
    } finally {
      await vscode.workspace.fs.delete(example("kimi-lens.config.json"));
    }
    await expectRules(document, ORPHAN);
  });

  it("checks a notebook as one program, fixes a cell, and follows a new one", async () => {
    const sources = [
      'messages = [{"role": "user", "content": "Hi"}]',
      'messages.append({"role": "tool", "tool_call_id": "search:0", "content": "ok"})',
      'client.chat.completions.create(model="kimi-k3", messages=messages)',
    ];
    const cells = [
      { cell_type: "markdown", metadata: {}, source: "# An agent" },
      ...sources.map((source) => ({ cell_type: "code", metadata: {}, outputs: [], execution_count: null, source })),
    ];
    const file = await saved("help/a.ipynb", { cells, metadata: { language_info: { name: "python" } }, nbformat: 4 });
    const notebook = await vscode.workspace.openNotebookDocument(file);
    await vscode.window.showNotebookDocument(notebook);
    const { document } = notebook.cellAt(2);
    await expectRules(document, ORPHAN);
    await vscode.workspace.applyEdit((await fixesFor(document))[0].edit);
    await expectRules(document, []);
    assert.match(document.getText(), /"role": "assistant"[^]*"role": "tool"/);

    const edit = new vscode.WorkspaceEdit();
    const added = new vscode.NotebookCellData(
      vscode.NotebookCellKind.Code,
      sources[1].replace("search", "other"),
      "python",
    );
    edit.set(file, [vscode.NotebookEdit.insertCells(2, [added])]);
    await vscode.workspace.applyEdit(edit);
    await expectRules(notebook.cellAt(2).document, ORPHAN);
  });

  it("marks a broken capture", async () => {
    const document = await open("help/cut.sse", 'data: {"choices":[{"index":0,"delta":{"content":"Hi"}}]}\n\n');
    await eventually(() =>
      assert.deepEqual(
        ours(document).map(({ code }) => code),
        ["missing-end"],
      ),
    );
  });

  it("finds problems in files that are not open", async () => {
    const uri = await saved("help/closed.py", `messages = ${JSON.stringify([user(), result("a")])}`);
    await run("kimiLens.checkWorkspace");
    await expectRules({ uri }, ORPHAN);
    await vscode.workspace.fs.delete(example("help"), { recursive: true });
    await expectRules({ uri }, []);
  });
});
