import { config as configureL10n } from "@vscode/l10n";
import * as vscode from "vscode";
import type { PageState } from "../timeline/actions";
import type { Feature } from "./feature";
import { lintFeature } from "./lint/feature";
import { Linter } from "./linter";
import { showError } from "./plain-text";
import { sessionFeature } from "./session/feature";
import { watchFeature } from "./watch/feature";

let features: Feature[] = [];

export function activate(context: vscode.ExtensionContext): void {
  if (vscode.l10n.bundle) configureL10n({ contents: vscode.l10n.bundle });
  const linter = new Linter(context);
  features = [lintFeature, sessionFeature, watchFeature].map((feature) => feature(context, linter));
  context.subscriptions.push(linter, ...features.flatMap(register));
}

export async function deactivate(): Promise<void> {
  await Promise.allSettled(features.map((feature) => feature.close()));
}

function register({ commands, restorers = {} }: Feature): vscode.Disposable[] {
  return [
    ...Object.entries(commands).map(([id, handler]) =>
      vscode.commands.registerCommand(id, async (...args: never[]) => {
        try {
          await handler(...args);
        } catch (error) {
          showError(error);
        }
      }),
    ),
    ...Object.entries(restorers).map(([viewType, restore]) =>
      vscode.window.registerWebviewPanelSerializer(viewType, {
        deserializeWebviewPanel: (panel, state: PageState | undefined) =>
          restore(panel, state?.restore ?? "").catch(() => void panel.dispose()),
      }),
    ),
  ];
}
