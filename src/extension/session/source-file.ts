/** The file that a session's request came from. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Origin } from "../../timeline/events";
import { editsToSaveResult } from "./lens-edit";

/** A journal can come from anywhere, so it may name only a file, a cell or an unsaved editor. */
export function sourceOf({ source }: Origin): vscode.Uri | undefined {
  return source && /^(file|untitled|vscode-notebook-cell):/.test(source.uri) ? vscode.Uri.parse(source.uri) : undefined;
}

/** Code has no `lens`, and the extension's own examples are not the user's to change. */
export function canSaveResults(origin: Origin, extensionUri: vscode.Uri): boolean {
  const uri = sourceOf(origin);
  if (!uri || uri.toString().startsWith(`${extensionUri.toString()}/`)) return false;
  return /\.jsonc?$/i.test(uri.path) || /^jsonc?$/.test(openDocumentAt(uri)?.languageId ?? "");
}

/** An edit like any other, which Undo takes back. The file is saved unless it has unsaved changes of the user's. */
export async function saveResult(origin: Origin, tool: string, content: string): Promise<void> {
  const uri = sourceOf(origin);
  if (!uri) return;
  const document = await vscode.workspace.openTextDocument(uri);
  const wasSaved = !document.isDirty && !document.isUntitled;
  const edit = new vscode.WorkspaceEdit();
  for (const { start, end, text } of editsToSaveResult(document.getText(), tool, content))
    edit.replace(document.uri, new vscode.Range(document.positionAt(start), document.positionAt(end)), text);
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error(t("{0} could not be changed.", origin.title));
  if (wasSaved) await document.save();
}

function openDocumentAt(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}
