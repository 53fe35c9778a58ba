import assert from "node:assert/strict";
import * as vscode from "vscode";
import { eventually } from "../../support/eventually";

export const run = vscode.commands.executeCommand;
export const example = (name) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, name);
export const ours = (document) =>
  vscode.languages.getDiagnostics(document.uri).filter(({ source }) => source === "kimi-lens");
export const expectRules = (document, rules) =>
  eventually(() =>
    assert.deepEqual(
      ours(document).map(({ code }) => code.value),
      rules,
    ),
  );
/** Commands act on the active editor, which the extension host may learn of a moment after it is shown. */
export async function untitled(language, content) {
  const editor = await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language, content }));
  await eventually(() => assert.ok(vscode.window.activeTextEditor?.document === editor.document));
  // VS Code prefers a backup to the given content, and may not yet have deleted that of the last buffer of this name.
  const { document } = editor;
  if (document.getText() !== content)
    await editor.edit((edit) => edit.replace(new vscode.Range(0, 0, document.lineCount, 0), content));
  return editor;
}

/** The request is cancelled if another provider is still starting. */
export function fixesFor(document) {
  return eventually(async () => {
    const actions = await run("vscode.executeCodeActionProvider", document.uri, ours(document)[0].range, "quickfix");
    const fixes = actions.filter((action) => action.isPreferred);
    assert.notEqual(fixes.length, 0);
    return fixes;
  });
}

export async function closeEverything() {
  while (vscode.window.activeTextEditor ?? vscode.window.activeNotebookEditor)
    await run("workbench.action.revertAndCloseActiveEditor");
  await run("workbench.action.closeAllEditors");
}

/** Writes a file into the workspace. */
export async function saved(name, content) {
  const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
  await vscode.workspace.fs.writeFile(example(name), new TextEncoder().encode(text));
  return example(name);
}
