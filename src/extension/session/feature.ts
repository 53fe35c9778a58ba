import * as vscode from "vscode";
import { COMMANDS } from "../../server/protocol";
import type { Feature } from "../feature";
import type { Linter } from "../linter";
import type { Sessions } from "./sessions";

/** The editor title passes a `Uri`, a CodeLens a string, and the palette nothing. */
type Resource = vscode.Uri | string | undefined;

export function sessionFeature(context: vscode.ExtensionContext, linter: Linter): Feature {
  let loading: Promise<Sessions> | undefined;
  const sessions = () => (loading ??= import("./sessions").then(({ Sessions }) => new Sessions(context, linter)));
  const captures = () => import("./capture-panel");
  const run = (simulate: boolean) => async (uri: Resource, at?: Partial<vscode.Position>) =>
    (await sessions()).run({ uri: asUri(uri), at, simulate });

  return {
    commands: {
      [COMMANDS.run]: run(false),
      [COMMANDS.simulate]: run(true),
      "kimiLens.setApiKey": async () => (await sessions()).keys.enter(),
      "kimiLens.removeApiKey": async () => (await sessions()).keys.remove(),
      "kimiLens.openSession": async (uri: Resource) => (await sessions()).openPast(asUri(uri)),
      "kimiLens.deleteSessions": async () => (await sessions()).deletePast(),
      "kimiLens.forgetApprovals": async () => (await import("./approvals")).forgetApprovals(context.workspaceState),
      [COMMANDS.inspect]: async (uri: Resource) => (await captures()).inspect(context.extensionUri, asUri(uri)),
    },
    restorers: {
      "kimiLens.session": async (panel, journal) => (await sessions()).restore(panel, journal),
      "kimiLens.capture": async (panel, uri) => (await captures()).restore(context.extensionUri, panel, uri),
    },
    close: async () => (await loading)?.close(),
  };
}

function asUri(resource: Resource): vscode.Uri | undefined {
  return typeof resource === "string" ? vscode.Uri.parse(resource) : resource;
}
