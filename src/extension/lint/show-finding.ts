import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { SOURCE } from "../../server/protocol";
import { toRange } from "../selection";

/** Puts the cursor on a finding that the server has reported, and runs an editor command that acts on it. */
export async function atFinding(editor: vscode.TextEditor, finding: Range, command: string): Promise<void> {
  const { document } = editor;
  const range = toRange(finding);
  // Diagnostics come by a slower way than the answer that told of them.
  const isShown = () =>
    vscode.languages.getDiagnostics(document.uri).some((each) => each.source === SOURCE && each.range.isEqual(range));
  const listeners: vscode.Disposable[] = [];
  await new Promise<void>((resolve) => {
    const { version } = document;
    const look = () => (isShown() || document.isClosed || document.version !== version) && resolve();
    listeners.push(vscode.languages.onDidChangeDiagnostics(look), vscode.workspace.onDidCloseTextDocument(look));
    look();
  });
  for (const listener of listeners) listener.dispose();
  if (!isShown() || vscode.window.activeTextEditor?.document !== document) return;
  // Scrolling closes a hover or a menu. This call waits for the scroll down, but one sideways comes a frame later,
  // so only the start of the finding is brought into view.
  const selection = new vscode.Range(range.start, range.start);
  await vscode.window.showTextDocument(document, { viewColumn: editor.viewColumn, selection });
  await vscode.commands.executeCommand(command);
}
