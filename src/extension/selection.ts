import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";

/** Runs after a quick fix that leaves placeholders, so that typing replaces them. */
export function selectPlaceholders(uri: string, ranges: Range[]): void {
  const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri);
  if (editor) select(editor, ...ranges.map(toRange));
}

export function select(editor: vscode.TextEditor, ...ranges: vscode.Range[]): void {
  editor.selections = ranges.map(({ start, end }) => new vscode.Selection(start, end));
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
