/** The language server as the extension sees it. It is started by the first document that may hold a request. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import {
  CHECK_AS_KIMI,
  CHECK_WORKSPACE,
  CLIENT_URLS,
  type ClientUrl,
  READ_PASTED,
  REQUESTS_AT,
  type RequestsAtResult,
  SUMMARY,
  type Summary,
  WORKSPACE_PROGRESS,
  type WorkspaceProgress,
  type WorkspaceResult,
} from "../server/protocol";
import type { Pasted } from "../source/pasted/read";
import { isChecked, isRelevant, unitOf } from "./documents";

const CHECKED_AS_KIMI = "checkedAsKimi";
/** How far around an edit the text is searched for a reason to start, so that a keystroke in a huge file stays cheap. */
const AROUND_EDIT = 20_000;

export class Linter implements vscode.Disposable {
  private client: Promise<LanguageClient> | undefined;
  private readonly checkedAsKimi: Set<string>;
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly context: vscode.ExtensionContext) {
    this.checkedAsKimi = new Set(context.workspaceState.get<string[]>(CHECKED_AS_KIMI));
    this.subscriptions = [
      vscode.workspace.onDidOpenTextDocument((document) => this.startFor(document)),
      vscode.workspace.onDidChangeTextDocument((event) => this.startForEdit(event)),
      // A change of language is also reported as a close, and the choice outlasts that.
      vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => isClosed && this.forgetUntitled(uri)),
      vscode.workspace.onDidCloseNotebookDocument(({ uri }) => this.forgetUntitled(uri)),
    ];
    // Reading what is open is no part of activation, which other extensions wait behind.
    setImmediate(() => vscode.workspace.textDocuments.forEach((document) => this.startFor(document)));
  }

  async requestsAt(
    document: vscode.TextDocument,
    { line, character }: vscode.Position,
  ): Promise<RequestsAtResult | undefined> {
    return this.ask(REQUESTS_AT, document, { position: { line, character } });
  }

  async clientUrls(document: vscode.TextDocument): Promise<ClientUrl[]> {
    if (isChecked(document)) await this.started();
    return (await this.ask<ClientUrl[]>(CLIENT_URLS, document)) ?? [];
  }

  summaryOf(document: vscode.TextDocument): Promise<Summary | undefined> {
    return this.ask(SUMMARY, document);
  }

  /** The request in a log line, a curl command or a printed dict. */
  async readPasted(text: string): Promise<Pasted | undefined> {
    return (await (await this.started()).sendRequest<Pasted | null>(READ_PASTED, { text })) ?? undefined;
  }

  async checkWorkspace(
    onProgress: (progress: WorkspaceProgress) => void,
    token: vscode.CancellationToken,
  ): Promise<WorkspaceResult> {
    const client = await this.started();
    const listener = client.onNotification(WORKSPACE_PROGRESS, onProgress);
    return client.sendRequest<WorkspaceResult>(CHECK_WORKSPACE, {}, token).finally(() => void listener.dispose());
  }

  async checkActiveDocumentAsKimi(asKimi: boolean): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    if (!document) throw new Error(t("Open the file that is to be checked first."));
    if (!isChecked(document))
      throw new Error(t("Kimi Lens reads JSON, JSON Lines, TypeScript, JavaScript and Python."));
    await this.setCheckedAsKimi(unitOf(document), asKimi);
  }

  async setCheckedAsKimi(uri: vscode.Uri, asKimi: boolean): Promise<void> {
    if (asKimi) this.checkedAsKimi.add(uri.toString());
    else this.checkedAsKimi.delete(uri.toString());
    const uris = [...this.checkedAsKimi];
    await (await this.started()).sendNotification(CHECK_AS_KIMI, { uris });
    await this.context.workspaceState.update(
      CHECKED_AS_KIMI,
      uris.filter((each) => each.startsWith("file:")),
    );
  }

  async stop(): Promise<void> {
    await (await this.client)?.stop();
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async ask<Result>(method: string, document: vscode.TextDocument, params = {}): Promise<Result | undefined> {
    if (!this.client && !isRelevant(document)) return undefined;
    const client = await this.started();
    return (await client.sendRequest<Result | null>(method, { uri: document.uri.toString(), ...params })) ?? undefined;
  }

  /** The name of an untitled buffer goes to the next one. */
  private forgetUntitled(uri: vscode.Uri): void {
    if (uri.scheme === "untitled" && this.checkedAsKimi.has(uri.toString()))
      this.setCheckedAsKimi(uri, false).catch(() => undefined);
  }

  private startForEdit({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const [only, another] = contentChanges;
    if (this.client || !only) return;
    const start = document.positionAt(only.rangeOffset - AROUND_EDIT);
    const end = document.positionAt(only.rangeOffset + only.text.length + AROUND_EDIT);
    this.startFor(document, another ? undefined : new vscode.Range(start, end));
  }

  private startFor(document: vscode.TextDocument, range?: vscode.Range): void {
    // The client itself tells the user if the server does not start.
    if (!this.client && isRelevant(document, range)) this.started().catch(() => undefined);
  }

  private started(): Promise<LanguageClient> {
    return (this.client ??= import("./lint/language-client").then(({ startClient }) =>
      startClient(this.context, this.checkedAsKimi),
    ));
  }
}
