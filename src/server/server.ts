/** The language server: it joins the protocol's messages to the parts that answer them. */
import path from "node:path";
import { config as configureL10n } from "@vscode/l10n";
import type { TextDocument } from "vscode-languageserver-textdocument";
import {
  type CancellationToken,
  type ClientCapabilities,
  CodeActionKind,
  DidChangeWatchedFilesNotification,
  type ServerCapabilities,
  TextDocumentSyncKind,
  WatchKind,
  createConnection,
} from "vscode-languageserver/node";
import { CONFIG_FILE } from "../source/config";
import { FILE_EXTENSIONS } from "../source/languages";
import { Grammars } from "../workspace/grammars";
import { codeActionsAt } from "./actions/code-actions";
import { configPlaceFor } from "./actions/turn-off";
import { completionsAt } from "./assist/completion";
import { definitionAt, hoverAt } from "./assist/hover";
import { type Checked, Checker } from "./checker";
import { Diagnostics, summaryOf } from "./diagnostics";
import { OpenDocuments, fileOf, isInside, savedFileOf } from "./open-documents";
import {
  CHECK_AS_KIMI,
  CHECK_WORKSPACE,
  CLIENT_URLS,
  type DocumentParams,
  FIX_ALL,
  type InitializationOptions,
  READ_PASTED,
  REQUESTS_AT,
  type RequestsAtParams,
  SUMMARY,
} from "./protocol";
import { Publisher } from "./publisher";
import { clientUrlsOf, lensesOf, requestsAt } from "./running";
import { WorkQueue } from "./work-queue";
import { WorkspaceCheck } from "./workspace-check";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  notebookDocumentSync: { notebookSelector: [{ notebook: "*", cells: [{ language: "python" }] }] },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, FIX_ALL] },
  completionProvider: { triggerCharacters: ['"', "'"] },
  hoverProvider: true,
  definitionProvider: true,
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

const WATCHERS = [
  { globPattern: `**/*.{${FILE_EXTENSIONS.join(",")}}` },
  // A folder that is deleted or renamed is reported alone, without its files.
  { globPattern: "**/*", kind: WatchKind.Delete },
];

/** The transport is taken from the command line: `--stdio` or `--node-ipc`. */
export function serve(distFolder: string): void {
  const logFault = (error: unknown) => connection.console.error(withoutMessage(error));
  const queue = new WorkQueue(logFault);
  const connection = createConnection({
    messageStrategy: {
      handleMessage(message, next) {
        queue.noteMessage();
        return next(message);
      },
    },
  });
  const grammars = new Grammars(path.join(distFolder, "grammars"));
  const open = new OpenDocuments();
  const checker = new Checker(grammars, open, logFault);
  const diagnostics = new Diagnostics(path.dirname(distFolder));
  const publisher = new Publisher(connection, queue, checker, diagnostics);
  const workspace = new WorkspaceCheck(connection, queue, open, checker, diagnostics);
  const folders = new Set<string>();
  let client: ClientCapabilities = {};
  let editorCommands = false;

  const folderPaths = () => [...folders].flatMap((uri) => savedFileOf(uri) ?? []);

  /** For a change that is not in the documents' own text, which is all that the editor would notice. */
  function refresh(uris: string[]): void {
    for (const uri of uris) publisher.refresh(uri);
    // The answer is not awaited, since the editor may first ask for the lenses.
    if (uris.length > 0 && editorCommands && client.workspace?.codeLens?.refreshSupport)
      connection.sendRequest("workspace/codeLens/refresh").catch(logFault);
  }

  function changedOnDisk(uris: string[]): void {
    const changed = new Set(uris.flatMap((uri) => savedFileOf(uri) ?? []));
    const isConfig = [...changed].some((file) => path.basename(file) === CONFIG_FILE);
    const matches = (file: string): boolean =>
      isConfig || changed.has(file) || (path.dirname(file) !== file && matches(path.dirname(file)));
    if (isConfig) checker.configs.forget();
    refresh(isConfig ? open.uris() : checker.dependentsOf(matches));
    workspace.refresh(matches);
  }

  async function answer<Result>(
    uri: string,
    from: (checked: Checked, document: TextDocument) => Result,
  ): Promise<Result | null> {
    const checked = await checker.current(uri);
    const document = checked?.unit.documents.find((each) => each.uri === uri);
    return checked && document ? from(checked, document) : null;
  }

  /** For what an editor asks at every keystroke, and cancels at the next. */
  async function isStillWanted(token: CancellationToken): Promise<boolean> {
    await queue.quiet();
    return !token.isCancellationRequested;
  }

  connection.onInitialize((params) => {
    const options = (params.initializationOptions ?? {}) as InitializationOptions;
    client = params.capabilities;
    editorCommands = publisher.sendsStatus = options.editorCommands ?? false;
    checker.checkedAsKimi = new Set(options.checkedAsKimi);
    for (const { uri } of params.workspaceFolders ?? []) folders.add(uri);
    if (options.translations) configureL10n({ contents: options.translations });
    return {
      serverInfo: { name: "kimi-lens" },
      capabilities: { ...CAPABILITIES, ...(editorCommands && { codeLensProvider: {} }) },
    };
  });

  connection.onInitialized(() => {
    if (client.workspace?.didChangeWatchedFiles?.dynamicRegistration)
      connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: WATCHERS }).catch(logFault);
    if (!client.workspace?.workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      for (const { uri } of removed) folders.delete(uri);
      for (const { uri } of added) folders.add(uri);
      workspace.keepOnly((file) => folderPaths().some((folder) => isInside(folder, file))).catch(logFault);
    });
  });

  open.listen(connection, {
    opened(uri) {
      const file = savedFileOf(uri);
      if (file !== undefined && open.unit(uri)?.isNotebook) workspace.hide(file).catch(logFault);
    },
    changed(uri) {
      const file = savedFileOf(uri);
      publisher.refresh(uri);
      refresh(checker.dependentsOf((other) => other === file));
    },
    // Not every editor watches files.
    saved: (uri) => changedOnDisk([uri]),
    closed(uri) {
      const file = savedFileOf(uri);
      checker.forget(uri);
      refresh(checker.dependentsOf((other) => other === file));
      workspace.refresh((other) => other === file);
    },
    removed: (uri) => void connection.sendDiagnostics({ uri, diagnostics: [] }).catch(logFault),
  });
  connection.onDidChangeWatchedFiles(({ changes }) => changedOnDisk(changes.map(({ uri }) => uri)));
  connection.onNotification(CHECK_AS_KIMI, ({ uris }: { uris: string[] }) => {
    const [before, after] = [checker.checkedAsKimi, new Set(uris)];
    checker.checkedAsKimi = after;
    refresh(open.uris().filter((uri) => before.has(uri) !== after.has(uri)));
  });

  connection.onCodeAction(async (params, token) => {
    if (!(await isStillWanted(token))) return null;
    return answer(params.textDocument.uri, (checked, document) => {
      const config = () => {
        const file = fileOf(checked.unit.uri);
        const canCreate = client.workspace?.workspaceEdit?.resourceOperations?.includes("create");
        return file === undefined
          ? undefined
          : configPlaceFor(file, checker.configs.forFile(file).file, canCreate ? folderPaths() : [], open);
      };
      return codeActionsAt(checked, document, params, { diagnostics, editorCommands, config });
    });
  });
  connection.onCodeLens(async ({ textDocument: { uri } }, token) =>
    (await isStillWanted(token)) ? answer(uri, lensesOf) : null,
  );
  connection.onHover(({ textDocument: { uri }, position }) =>
    answer(uri, (checked, document) => hoverAt(checked, checker.configOf(uri), document, position)),
  );
  connection.onDefinition(({ textDocument: { uri }, position }) =>
    answer(uri, (checked, document) =>
      definitionAt(checked, document, position, client.textDocument?.definition?.linkSupport ?? false),
    ),
  );
  connection.onCompletion(({ textDocument: { uri }, position }) => {
    const document = open.document(uri);
    return document && completionsAt(checker, document, position);
  });

  connection.onRequest(SUMMARY, ({ uri }: DocumentParams) => answer(uri, summaryOf));
  connection.onRequest(REQUESTS_AT, async ({ uri, position }: RequestsAtParams) => {
    const [unit, document] = [open.unit(uri), open.document(uri)];
    return unit && document && requestsAt(await checker.check(unit, { toRun: true }), document, position);
  });
  connection.onRequest(CLIENT_URLS, async ({ uri }: DocumentParams) => {
    const unit = open.unit(uri);
    return unit && clientUrlsOf(await checker.check(unit, { toRun: true }));
  });
  connection.onRequest(READ_PASTED, async ({ text }: { text: string }) => {
    const { readPasted } = await import("../source/pasted/read");
    return readPasted(text, (language) => grammars.parserFor(language));
  });
  connection.onRequest(CHECK_WORKSPACE, (_params: unknown, token: CancellationToken) =>
    workspace.run(folderPaths(), token),
  );

  connection.listen();
}

/** An error's message may quote the user's text, which the log never gets. */
function withoutMessage(error: unknown): string {
  if (!(error instanceof Error)) return typeof error;
  return `${error.name}${error.stack?.split(error.message).at(-1) ?? ""}`;
}
