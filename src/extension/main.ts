import { config as configureL10n } from "@vscode/l10n";
import * as vscode from "vscode";

import { COMMANDS } from "../server/protocol";
import { Linter } from "./linter";
import { OPEN_RULE_PAGE, openRulePage } from "./rule-pages";
import { selectPlaceholders } from "./selection";
import { registerSessions } from "./session/commands";
import { StatusItem } from "./status-item";
import { showError } from "./plain-text";

let linter: Linter | undefined;
let closeSessions: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  if (vscode.l10n.bundle) configureL10n({ contents: vscode.l10n.bundle });
  const status = new StatusItem();
  const own = (linter = new Linter(context, status));

  closeSessions = registerSessions(context, own);

  const commands: Record<string, (...args: never[]) => unknown> = {
    "kimiLens.checkAsKimi": () => own.checkActiveDocumentAsKimi(true),
    "kimiLens.stopCheckingAsKimi": () => own.checkActiveDocumentAsKimi(false),
    [OPEN_RULE_PAGE]: (rule: string) => openRulePage(context.extensionUri, rule),
    [COMMANDS.select]: selectPlaceholders,
  };
  for (const [id, handler] of Object.entries(commands)) {
    const guarded = async (...args: never[]) => {
      try {
        await handler(...args);
      } catch (error) {
        showError(error);
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(id, guarded));
  }
  context.subscriptions.push(status, own);
}

export async function deactivate(): Promise<void> {
  await Promise.all([closeSessions?.(), linter?.stop()]);
}
