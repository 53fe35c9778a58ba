import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { COMMANDS } from "../../server/protocol";
import { namesKimi } from "../../server/relevance";
import { isChecked } from "../documents";
import type { Feature } from "../feature";
import type { Linter } from "../linter";

export function lintFeature(context: vscode.ExtensionContext, linter: Linter): Feature {
  const { extensionUri } = context;
  context.subscriptions.push(vscode.languages.registerHoverProvider("*", { provideHover }));
  const walkthrough = () => import("./walkthrough");
  return {
    commands: {
      "kimiLens.checkAsKimi": () => linter.checkActiveDocumentAsKimi(true),
      "kimiLens.stopCheckingAsKimi": () => linter.checkActiveDocumentAsKimi(false),
      "kimiLens.checkClipboard": async () => (await import("./check-clipboard")).checkClipboard(linter),
      "kimiLens.checkWorkspace": async () => (await import("./check-workspace")).checkWorkspace(linter),
      "kimiLens.showLog": async () => (await import("../log")).log().show(),
      "kimiLens.walkthrough.showProblem": async () => (await walkthrough()).showProblem(linter, extensionUri),
      "kimiLens.walkthrough.showFix": async () => (await walkthrough()).showFix(linter, extensionUri),
      "kimiLens.walkthrough.runOffline": async () => (await walkthrough()).runOffline(extensionUri),
      [COMMANDS.rulePage]: async (rule: string) => (await import("../rule-pages")).openRulePage(extensionUri, rule),
      [COMMANDS.select]: async (uri: string, ranges: Range[]) =>
        (await import("../selection")).selectPlaceholders(uri, ranges),
      [COMMANDS.save]: async (uri: string) => (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).save(),
    },
    close: () => linter.stop(),
  };
}

/** Model ids also stand in YAML, .env files and other languages, for which no server is started. */
async function provideHover(document: vscode.TextDocument, position: vscode.Position): Promise<vscode.Hover | null> {
  const { text } = document.lineAt(position);
  if (isChecked(document) || !namesKimi(text)) return null;
  const found = (await import("../../server/assist/model-card")).modelAt(text, position.character);
  if (!found) return null;
  const range = new vscode.Range(position.line, found.span.start, position.line, found.span.end);
  return new vscode.Hover(new vscode.MarkdownString(found.markdown), range);
}
