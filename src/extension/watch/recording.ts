/** A watch from its journal, in the same panel as a live one. */
import { t } from "@vscode/l10n";
import type * as vscode from "vscode";
import { readRecording } from "../../proxy/recording";
import type { FromWatch, ToWatch } from "../../timeline/watch/messages";
import { PanelHost } from "../panel-host";
import { besidePanel, openDocument } from "./documents";

export function showWatchJournal(context: vscode.ExtensionContext, path: string): void {
  const watch = readRecording(path);
  const panel = PanelHost.open<ToWatch, FromWatch>(context.extensionUri, "watch");
  panel.title = t("Recording: {0}", watch.title);
  panel.show({
    snapshot: () => [{ type: "state", watch }],
    receive: (action) =>
      (action.type === "open-body" || action.type === "compare") &&
      openDocument(context, action, besidePanel(panel.column)),
    dispose: () => undefined,
  });
}
