/** Requests that have no file of their own yet: pasted ones, recorded ones, and drafts from code. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { select } from "./selection";

export interface RequestDocumentOptions {
  /** The file's name, without `.kimi.json`. */
  name?: string;
  column?: vscode.ViewColumn;
  /** Where saving puts it. By default, the first folder of the workspace. */
  folder?: string;
}

/** Opens the text as an unsaved `*.kimi.json`, which the linter and the schema both know by its name. */
export async function openRequest(
  text: string,
  { name = "request", column, folder }: RequestDocumentOptions = {},
): Promise<vscode.TextEditor> {
  const file = freeName(folder ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir(), name);
  const uri = vscode.Uri.file(file).with({ scheme: "untitled" });
  const options = { viewColumn: column, preview: false };
  // The document is unsaved from the start, and the editor gives such a one a tab of its own if it has none yet.
  await vscode.commands.executeCommand("vscode.open", uri, options);
  const editor = await vscode.window.showTextDocument(uri, options);
  const start = new vscode.Position(0, 0);
  await editor.edit((edit) => edit.insert(start, text));
  select(editor, new vscode.Range(start, start));
  return editor;
}

/** Saving asks for no name, so it must be one that overwrites nothing. */
function freeName(folder: string, name: string): string {
  const stem = name.replace(/[^\p{L}\p{N}._-]+/gu, "-");
  const open = new Set(vscode.workspace.textDocuments.map(({ uri }) => uri.fsPath));
  for (let count = 1; ; count++) {
    const file = path.join(folder, `${stem}${count > 1 ? `-${count}` : ""}.kimi.json`);
    if (!open.has(vscode.Uri.file(file).fsPath) && !fs.existsSync(file)) return file;
  }
}
