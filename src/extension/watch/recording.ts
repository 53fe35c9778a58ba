/** A watch from its journal, in the same panel as a live one. */
import { t } from "@vscode/l10n";
import type * as vscode from "vscode";
import { readRecording } from "../../proxy/recording";
import type { ToWatch } from "../../timeline/watch/messages";
import { EMPTY_WATCH } from "../../timeline/watch/state";
import { PanelHost } from "../panel-host";
import { type DocumentAction, besidePanel, openDocument } from "./documents";

/** `restored` is a panel that the editor has brought back. */
export function showWatchJournal(context: vscode.ExtensionContext, path: string, restored?: vscode.WebviewPanel): void {
  const { watch, events } = readRecording(path);
  const panel: PanelHost<ToWatch, DocumentAction> = restored
    ? new PanelHost(restored, context.extensionUri, "watch")
    : PanelHost.open(context.extensionUri, "watch");
  panel.title = t("Recorded: {0}", watch.title);
  panel.show({
    restore: path,
    snapshot: () => [{ type: "state", watch: EMPTY_WATCH }, ...events],
    receive: (action) => openDocument(context, path, action, besidePanel(panel.column)),
    dispose: () => undefined,
  });
}
