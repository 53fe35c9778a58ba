/** The language server as the extension sees it. It is started by the first document that may hold a request. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import {
  CHECK_AS_KIMI,
  type InitializationOptions,
  REQUESTS_AT,
  type RequestsAtParams,
  type RequestsAtResult,
  STATUS,
  type Status,
} from "../server/protocol";
import { CONFIG_FILE } from "../source/config";
import { isKimiFile, mayHoldRequest } from "../source/languages";
import { CHECKED_DOCUMENTS } from "./documents";
import { linkToRenderedPage } from "./rule-pages";
import type { StatusItem } from "./status-item";

const CHECKED_AS_KIMI = "checkedAsKimi";

export class Linter implements vscode.Disposable {
  private client: Promise<LanguageClient> | undefined;
  private readonly checkedAsKimi: Set<string>;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly status: StatusItem,
  ) {
    this.checkedAsKimi = new Set(context.workspaceState.get<string[]>(CHECKED_AS_KIMI));
    this.subscriptions = [
      vscode.workspace.onDidOpenTextDocument((document) => this.startFor(document)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.startFor(document)),
    ];
    for (const document of vscode.workspace.textDocuments) this.startFor(document);
  }

  async requestsAt(
    document: vscode.TextDocument,
    { line, character }: vscode.Position,
  ): Promise<RequestsAtResult | undefined> {
    if (!isRelevant(document)) return undefined;
    const params: RequestsAtParams = { uri: document.uri.toString(), position: { line, character } };
    return (await (await this.started()).sendRequest<RequestsAtResult | null>(REQUESTS_AT, params)) ?? undefined;
  }

  async checkActiveDocumentAsKimi(asKimi: boolean): Promise<void> {
    const uri = vscode.window.activeTextEditor?.document.uri.toString();
    if (uri === undefined) throw new Error(t("Open the file that is to be checked first."));
    if (asKimi) this.checkedAsKimi.add(uri);
    else this.checkedAsKimi.delete(uri);
    const uris = [...this.checkedAsKimi];
    // The name of an untitled buffer goes to another one later.
    await this.context.workspaceState.update(
      CHECKED_AS_KIMI,
      uris.filter((each) => each.startsWith("file:")),
    );
    await (await this.started()).sendNotification(CHECK_AS_KIMI, { uris });
  }

  async stop(): Promise<void> {
    await (await this.client)?.stop();
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private startFor(document: vscode.TextDocument): void {
    // The client itself tells the user if the server does not start.
    if (!this.client && isRelevant(document)) this.started().catch(() => undefined);
  }

  private started(): Promise<LanguageClient> {
    return (this.client ??= this.start());
  }

  private async start(): Promise<LanguageClient> {
    const { LanguageClient, TransportKind } = await import("./language-client");
    const configFiles = vscode.workspace.createFileSystemWatcher(`**/${CONFIG_FILE}`);
    const client = new LanguageClient(
      "kimiLens",
      "Kimi Lens",
      { module: this.context.asAbsolutePath("dist/server.js"), transport: TransportKind.ipc },
      {
        documentSelector: CHECKED_DOCUMENTS,
        initializationOptions: (): InitializationOptions => ({
          editorCommands: true,
          translations: vscode.l10n.bundle,
          checkedAsKimi: [...this.checkedAsKimi],
        }),
        synchronize: { fileEvents: configFiles },
        middleware: { handleDiagnostics: (uri, diagnostics, next) => next(uri, diagnostics.map(linkToRenderedPage)) },
      },
    );
    this.subscriptions.push(
      configFiles,
      client.onNotification(STATUS, (status: Status) => this.status.update(status, this.checkedAsKimi.has(status.uri))),
    );
    await client.start();
    return client;
  }
}

function isRelevant(document: vscode.TextDocument): boolean {
  return (
    vscode.languages.match(CHECKED_DOCUMENTS, document) > 0 &&
    (isKimiFile(document.uri.path) || mayHoldRequest(document.getText()))
  );
}
