import { config as configureL10n } from "@vscode/l10n";
import * as vscode from "vscode";

import { COMMANDS } from "../server/protocol";
import { Linter } from "./linter";
import { OPEN_RULE_PAGE, openRulePage } from "./rule-pages";
import { selectPlaceholders } from "./selection";
import type { Sessions } from "./sessions";
import { StatusItem } from "./status-item";
import { showError } from "./plain-text";

let linter: Linter | undefined;

export function activate(context: vscode.ExtensionContext): void {
  if (vscode.l10n.bundle) configureL10n({ contents: vscode.l10n.bundle });
  const status = new StatusItem();
  const own = (linter = new Linter(context, status));

  // Loaded at the first run, so that a window that never runs a session does not pay for it.
  let loading: Promise<Sessions> | undefined;
  const sessions = () => (loading ??= import("./sessions").then(({ Sessions }) => new Sessions(context, own)));

  const commands: Record<string, (...args: never[]) => unknown> = {
    [COMMANDS.run]: async (uri?: vscode.Uri | string, at?: vscode.Position) =>
      (await sessions()).run({ uri, at, simulate: false }),
    [COMMANDS.simulate]: async (uri?: vscode.Uri | string, at?: vscode.Position) =>
      (await sessions()).run({ uri, at, simulate: true }),
    "kimiLens.setApiKey": async () => (await sessions()).keys.enter(),
    "kimiLens.removeApiKey": async () => (await sessions()).keys.remove(),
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

export function deactivate(): Promise<void> | undefined {
  return linter?.stop();
}
