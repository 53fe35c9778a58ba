/** The buttons of the walkthrough. */
import * as vscode from "vscode";
import { COMMANDS } from "../../server/protocol";
import type { Linter } from "../linter";
import { openRequest } from "../request-documents";
import { atFinding } from "./show-finding";

const BESIDE_WALKTHROUGH = vscode.ViewColumn.Two;

let copy: vscode.TextDocument | undefined;

export async function showProblem(linter: Linter, extensionUri: vscode.Uri): Promise<void> {
  await runAtProblem(linter, extensionUri, "editor.action.showHover");
}

export async function showFix(linter: Linter, extensionUri: vscode.Uri): Promise<void> {
  await runAtProblem(linter, extensionUri, "editor.action.quickFix");
}

export async function runOffline(extensionUri: vscode.Uri): Promise<void> {
  await vscode.commands.executeCommand(
    COMMANDS.simulate,
    vscode.Uri.joinPath(extensionUri, "examples", "loop.kimi.json"),
  );
}

/** The user works on a copy, and gets a new one if the last is closed or already repaired. */
async function runAtProblem(linter: Linter, extensionUri: vscode.Uri, command: string): Promise<void> {
  if (!copy || copy.isClosed || !(await linter.summaryOf(copy))?.worst) {
    const example = await vscode.workspace.fs.readFile(
      vscode.Uri.joinPath(extensionUri, "examples", "broken.kimi.json"),
    );
    copy = (await openRequest(new TextDecoder().decode(example), { name: "example", column: BESIDE_WALKTHROUGH }))
      .document;
  }
  const editor = await vscode.window.showTextDocument(copy, BESIDE_WALKTHROUGH);
  const worst = (await linter.summaryOf(copy))?.worst;
  if (worst) await atFinding(editor, worst, command);
}
