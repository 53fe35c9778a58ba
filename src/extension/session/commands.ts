/** Registers what has to do with sessions. The rest is loaded at first use, so an idle window does not pay for it. */
import * as vscode from "vscode";
import { COMMANDS } from "../../server/protocol";
import type { PageState } from "../../timeline/actions";
import type { Linter } from "../linter";
import { showError } from "../plain-text";
import type { Sessions } from "./sessions";

/** The editor title passes a `Uri`, a CodeLens a string, and the palette nothing. */
type Resource = vscode.Uri | string | undefined;

/** Returns what `deactivate` waits for, so that no tool's process outlives the window. */
export function registerSessions(context: vscode.ExtensionContext, linter: Linter): () => Promise<void> {
  let loading: Promise<Sessions> | undefined;
  const sessions = () => (loading ??= import("./sessions").then(({ Sessions }) => new Sessions(context, linter)));
  const captures = () => import("./capture-panel");
  const run = (simulate: boolean) => async (uri: Resource, at?: Partial<vscode.Position>) =>
    (await sessions()).run({ uri: asUri(uri), at, simulate });

  const commands: Record<string, (...args: never[]) => Promise<unknown>> = {
    [COMMANDS.run]: run(false),
    [COMMANDS.simulate]: run(true),
    "kimiLens.setApiKey": async () => (await sessions()).keys.enter(),
    "kimiLens.removeApiKey": async () => (await sessions()).keys.remove(),
    "kimiLens.openSession": async (uri: Resource) => (await sessions()).openPast(asUri(uri)),
    "kimiLens.deleteSessions": async () => (await sessions()).deletePast(),
    "kimiLens.forgetApprovals": async () => (await import("./approvals")).forgetApprovals(context.workspaceState),
    "kimiLens.inspectCapture": async (uri: Resource) => (await captures()).inspect(context.extensionUri, asUri(uri)),
  };
  const restorers: Record<string, (panel: vscode.WebviewPanel, restore: string) => Promise<void>> = {
    "kimiLens.session": async (panel, journal) => (await sessions()).restore(panel, journal),
    "kimiLens.capture": async (panel, uri) => (await captures()).restore(context.extensionUri, panel, uri),
  };

  for (const [id, handler] of Object.entries(commands))
    context.subscriptions.push(
      vscode.commands.registerCommand(id, (...args: never[]) => handler(...args).then(() => undefined, showError)),
    );
  for (const [viewType, restore] of Object.entries(restorers)) {
    // If what it showed has gone, the tab goes too.
    const deserializeWebviewPanel = (panel: vscode.WebviewPanel, state: PageState | undefined) =>
      restore(panel, state?.restore ?? "").catch(() => void panel.dispose());
    context.subscriptions.push(vscode.window.registerWebviewPanelSerializer(viewType, { deserializeWebviewPanel }));
  }
  return async () => (await loading)?.close();
}

function asUri(resource: Resource): vscode.Uri | undefined {
  return typeof resource === "string" ? vscode.Uri.parse(resource) : resource;
}
