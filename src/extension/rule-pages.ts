import * as vscode from "vscode";
import { COMMANDS } from "../server/protocol";

/** The pages ship with the extension, so they open offline. */
export async function openRulePage(extensionUri: vscode.Uri, rule: string): Promise<void> {
  if (!/^[a-z-]+$/.test(rule)) return;
  await vscode.commands.executeCommand(
    "markdown.showPreviewToSide",
    vscode.Uri.joinPath(extensionUri, "docs", "rules", `${rule}.md`),
  );
}

/** The server links to the Markdown file, which any editor can open. Here the link shows it rendered. */
export function linkToRenderedPage(diagnostic: vscode.Diagnostic): vscode.Diagnostic {
  const { code } = diagnostic;
  if (typeof code === "object")
    code.target = vscode.Uri.from({ scheme: "command", path: COMMANDS.rulePage, query: JSON.stringify([code.value]) });
  return diagnostic;
}
