/** All that the extension does without a session. What is not needed to tell a relevant document loads at first use. */
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { COMMANDS } from "../server/protocol";
import { namesKimi } from "../server/relevance";
import { isChecked } from "./documents";
import { Linter } from "./linter";

export interface Linting {
  linter: Linter;
  /** By id, for the caller to register. */
  commands: Record<string, (...args: never[]) => unknown>;
}

export function registerLinting(context: vscode.ExtensionContext): Linting {
  const { extensionUri } = context;
  const linter = new Linter(context);
  context.subscriptions.push(linter, vscode.languages.registerHoverProvider("*", { provideHover }));
  const walkthrough = () => import("./walkthrough");
  return {
    linter,
    commands: {
      "kimiLens.checkAsKimi": () => linter.checkActiveDocumentAsKimi(true),
      "kimiLens.stopCheckingAsKimi": () => linter.checkActiveDocumentAsKimi(false),
      "kimiLens.checkClipboard": async () => (await import("./check-clipboard")).checkClipboard(linter),
      "kimiLens.checkWorkspace": async () => (await import("./check-workspace")).checkWorkspace(linter),
      "kimiLens.showLog": async () => (await import("./log")).log().show(),
      "kimiLens.walkthrough.showProblem": async () => (await walkthrough()).showProblem(linter, extensionUri),
      "kimiLens.walkthrough.showFix": async () => (await walkthrough()).showFix(linter, extensionUri),
      "kimiLens.walkthrough.runOffline": async () => (await walkthrough()).runOffline(extensionUri),
      [COMMANDS.rulePage]: async (rule: string) => (await import("./rule-pages")).openRulePage(extensionUri, rule),
      [COMMANDS.select]: async (uri: string, ranges: Range[]) =>
        (await import("./selection")).selectPlaceholders(uri, ranges),
      [COMMANDS.save]: async (uri: string) => (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).save(),
    },
  };
}

/** Model ids also stand in YAML, .env files and other languages, for which no server is started. */
async function provideHover(document: vscode.TextDocument, position: vscode.Position): Promise<vscode.Hover | null> {
  const { text } = document.lineAt(position);
  if (isChecked(document) || !namesKimi(text)) return null;
  const found = (await import("../server/assist/model-card")).modelAt(text, position.character);
  if (!found) return null;
  const range = new vscode.Range(position.line, found.span.start, position.line, found.span.end);
  return new vscode.Hover(new vscode.MarkdownString(found.markdown), range);
}
