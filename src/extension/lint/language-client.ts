/** The connection to the server. It is a module of its own, so that it only loads once a document needs it. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";
import { type InitializationOptions, STATUS, type Status } from "../../server/protocol";
import { CHECKED_DOCUMENTS } from "../documents";
import { log } from "../log";
import { linkToRenderedPage } from "../rule-pages";
import { StatusItem } from "./status-item";

export async function startClient(
  context: vscode.ExtensionContext,
  checkedAsKimi: ReadonlySet<string>,
): Promise<LanguageClient> {
  const client = new LanguageClient(
    "kimiLens",
    "Kimi Lens",
    { module: context.asAbsolutePath("dist/server.js"), transport: TransportKind.ipc },
    {
      documentSelector: CHECKED_DOCUMENTS,
      initializationOptions: (): InitializationOptions => ({
        editorCommands: true,
        translations: vscode.l10n.bundle,
        checkedAsKimi: [...checkedAsKimi],
      }),
      outputChannel: log(),
      middleware: { handleDiagnostics: (uri, diagnostics, next) => next(uri, diagnostics.map(linkToRenderedPage)) },
    },
  );
  const item = new StatusItem();
  context.subscriptions.push(
    item,
    client.onNotification(STATUS, (status: Status) => item.update(status, checkedAsKimi.has(status.uri))),
  );
  await client.start();
  log().info(t("The language server has started."));
  return client;
}
