import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";

/** Runs after a quick fix that leaves placeholders, so that typing replaces them. */
export function selectPlaceholders(uri: string, ranges: Range[]): void {
  const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri);
  if (!editor) return;
  editor.selections = ranges.map(
    ({ start, end }) => new vscode.Selection(start.line, start.character, end.line, end.character),
  );
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
