import { config as configureL10n } from "@vscode/l10n";
import * as vscode from "vscode";

import type { PageState } from "../timeline/actions";
import type { Linter } from "./linter";
import { registerLinting } from "./linting";
import { registerSessions } from "./session/commands";
import { showError } from "./plain-text";
import type { Watcher } from "./watch/watcher";

let linter: Linter | undefined;
let closeSessions: (() => Promise<void>) | undefined;
let watcher: Promise<Watcher> | undefined;

export function activate(context: vscode.ExtensionContext): void {
  if (vscode.l10n.bundle) configureL10n({ contents: vscode.l10n.bundle });
  const linting = registerLinting(context);
  const own = (linter = linting.linter);

  closeSessions = registerSessions(context, own);

  const commands: Record<string, (...args: never[]) => unknown> = {
    ...linting.commands,
    // Loaded at the first use, so that a window that never watches does not pay for it.
    "kimiLens.watchAgent": async () =>
      (await (watcher ??= import("./watch/watcher").then(({ Watcher }) => new Watcher(context, own)))).watch(),
    "kimiLens.stopWatching": async () => (await watcher)?.stop(),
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

  // The proxy does not outlive a reload, so its panel comes back as the recording.
  const deserializeWebviewPanel = (panel: vscode.WebviewPanel, state: PageState | undefined) =>
    import("./watch/recording")
      .then(({ showWatchJournal }) => showWatchJournal(context, state?.restore ?? "", panel))
      .catch(() => void panel.dispose());
  context.subscriptions.push(
    vscode.window.registerWebviewPanelSerializer("kimiLens.watch", { deserializeWebviewPanel }),
  );
}

export async function deactivate(): Promise<void> {
  await Promise.all([closeSessions?.(), linter?.stop(), watcher?.then((each) => each.close())]);
}
