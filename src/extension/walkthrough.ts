/** The buttons of the walkthrough. */
import * as vscode from "vscode";
import { COMMANDS } from "../server/protocol";
import type { Linter } from "./linter";
import { openRequest } from "./request-documents";
import { select, toRange } from "./selection";

const BESIDE_WALKTHROUGH = vscode.ViewColumn.Two;

let copy: vscode.TextDocument | undefined;

export async function showProblem(linter: Linter, extensionUri: vscode.Uri): Promise<void> {
  await goToProblem(linter, extensionUri);
  await vscode.commands.executeCommand("editor.action.showHover");
}

export async function showFix(linter: Linter, extensionUri: vscode.Uri): Promise<void> {
  await goToProblem(linter, extensionUri);
  await vscode.commands.executeCommand("editor.action.quickFix");
}

export async function runOffline(extensionUri: vscode.Uri): Promise<void> {
  await vscode.commands.executeCommand(
    COMMANDS.simulate,
    vscode.Uri.joinPath(extensionUri, "examples", "loop.kimi.json"),
  );
}

/** The user works on a copy, and gets a new one if the last is closed or already repaired. */
async function goToProblem(linter: Linter, extensionUri: vscode.Uri): Promise<void> {
  if (!copy || copy.isClosed || !(await linter.summaryOf(copy))?.worst) {
    const example = await vscode.workspace.fs.readFile(
      vscode.Uri.joinPath(extensionUri, "examples", "broken.kimi.json"),
    );
    copy = (await openRequest(new TextDecoder().decode(example), { name: "example", column: BESIDE_WALKTHROUGH }))
      .document;
  }
  const editor = await vscode.window.showTextDocument(copy, BESIDE_WALKTHROUGH);
  const worst = (await linter.summaryOf(copy))?.worst;
  if (worst) select(editor, toRange(worst));
}
