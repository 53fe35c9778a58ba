import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { WorkspaceResult } from "../../server/protocol";
import type { Linter } from "../linter";
import { log } from "../log";

let running: vscode.CancellationTokenSource | undefined;

/** Fills Problems with the findings of every file. A second check takes the place of one that is still running. */
export async function checkWorkspace(linter: Linter): Promise<void> {
  if (!vscode.workspace.workspaceFolders?.length) throw new Error(t("Open the folder that is to be checked first."));
  running?.cancel();
  const own = (running = new vscode.CancellationTokenSource());
  const result = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: t("Checking the workspace"), cancellable: true },
    (progress, token) => {
      token.onCancellationRequested(() => own.cancel());
      let shown = 0;
      return linter
        .checkWorkspace(({ done, total }) => {
          progress.report({ message: t("{0} of {1} files", done, total), increment: (100 * (done - shown)) / total });
          shown = done;
        }, own.token)
        .catch((error: unknown) => {
          if (!own.token.isCancellationRequested) throw error;
        });
    },
  );
  if (!result || own.token.isCancellationRequested) return log().info(t("The check of the workspace was cancelled."));
  log().info(describe(result));
  if (result.findings.error + result.findings.warning > 0)
    await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  if (result.failures === 0) return void vscode.window.showInformationMessage(describe(result));
  void vscode.window.showWarningMessage(describe(result), t("Show log")).then((choice) => choice && log().show());
}

function describe({ files, findings: { error, warning, hint }, failures }: WorkspaceResult): string {
  return [
    t("Files checked: {0}.", files),
    error + warning + hint === 0 ? t("No findings.") : t("Errors: {0}. Warnings: {1}.", error, warning),
    hint > 0 && t("Hints, which show only in the editor: {0}.", hint),
    failures > 0 && t("Could not be checked: {0}.", failures),
  ]
    .filter(Boolean)
    .join(" ");
}
