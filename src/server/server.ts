import { config as configureL10n } from "@vscode/l10n";
import { TextDocument } from "vscode-languageserver-textdocument";
import { CodeActionKind, TextDocumentSyncKind, TextDocuments, createConnection } from "vscode-languageserver/node";
import { CONFIG_FILE } from "../source/config";
import { Checker } from "./checker";
import { codeActionsAt, lensesOf, requestsAt, statusOf } from "./features";
import { CHECK_AS_KIMI, type InitializationOptions, REQUESTS_AT, type RequestsAtParams, STATUS } from "./protocol";

/** The transport is taken from the command line: `--stdio` or `--node-ipc`. */
export function serve(distFolder: string): void {
  const connection = createConnection();
  const documents = new TextDocuments(TextDocument);
  const checker = new Checker(distFolder);
  const scheduled = new Set<string>();
  let editorCommands = false;

  const check = (uri: string, exact?: boolean) => {
    const document = documents.get(uri);
    return document && checker.check(document, exact);
  };

  async function publish(uri: string): Promise<void> {
    scheduled.delete(uri);
    const checked = await check(uri);
    if (!checked || !documents.get(uri)) return;
    const { analysis, convert, version } = checked;
    await connection.sendDiagnostics({
      uri,
      version,
      diagnostics: analysis?.problems.map((problem) => convert.diagnostic(problem)) ?? [],
    });
    if (editorCommands) await connection.sendNotification(STATUS, statusOf(uri, checked));
  }

  /** No fixed delay: edits that have already arrived are taken in first, and checked once. */
  function schedule(uri: string): void {
    if (scheduled.has(uri)) return;
    scheduled.add(uri);
    const whenQuiet = (version: number | undefined) =>
      setImmediate(() => {
        const current = documents.get(uri)?.version;
        if (current !== version) whenQuiet(current);
        else publish(uri).catch((error: unknown) => connection.console.error(String(error)));
      });
    whenQuiet(undefined);
  }

  function checkAllAgain(): void {
    checker.forget();
    for (const uri of documents.keys()) schedule(uri);
    if (editorCommands) void connection.sendRequest("workspace/codeLens/refresh");
  }

  connection.onInitialize(({ initializationOptions }) => {
    const options = (initializationOptions ?? {}) as InitializationOptions;
    editorCommands = options.editorCommands ?? false;
    checker.checkedAsKimi = new Set(options.checkedAsKimi);
    if (options.translations) configureL10n({ contents: options.translations });
    return {
      serverInfo: { name: "kimi-lens" },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
        ...(editorCommands && { codeLensProvider: {} }),
      },
    };
  });

  documents.onDidChangeContent(({ document }) => schedule(document.uri));
  documents.onDidClose(({ document }) => void connection.sendDiagnostics({ uri: document.uri, diagnostics: [] }));
  documents.onDidSave(({ document }) => document.uri.endsWith(`/${CONFIG_FILE}`) && checkAllAgain());
  connection.onDidChangeWatchedFiles(checkAllAgain);
  connection.onNotification(CHECK_AS_KIMI, ({ uris }: { uris: string[] }) => {
    checker.checkedAsKimi = new Set(uris);
    checkAllAgain();
  });

  connection.onCodeAction(async ({ textDocument, range, context }) => {
    const checked =
      context.only?.includes(CodeActionKind.QuickFix) === false ? undefined : await check(textDocument.uri);
    return checked ? codeActionsAt(checked, range, editorCommands) : [];
  });
  connection.onCodeLens(async ({ textDocument: { uri } }) => {
    const checked = await check(uri);
    return checked ? lensesOf(uri, checked) : [];
  });
  connection.onRequest(REQUESTS_AT, async ({ uri, position }: RequestsAtParams) => {
    const checked = await check(uri, true);
    return checked && requestsAt(checked, position);
  });

  documents.listen(connection);
  connection.listen();
}
