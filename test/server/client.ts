/** An editor, as the language server sees one over stdio. */
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { TextDocument } from "vscode-languageserver-textdocument";
import { StreamMessageReader, StreamMessageWriter, createMessageConnection } from "vscode-languageserver/node";
import { useScratchFolder } from "../support/cli";
import { eventually } from "../support/eventually";

const LANGUAGES = { ts: "typescript", tsx: "typescriptreact", js: "javascript", py: "python" };
const CAPABILITIES = { workspace: { workspaceEdit: { documentChanges: true, resourceOperations: ["create"] } } };
/** In a text given to `open`, it marks the cursor. */
const CURSOR = "‸";

/** Gives each test of the enclosing suite a folder, and a server that starts at the first use. */
export function useEditor() {
  const scratch = useScratchFolder();
  let child, connection;
  let documents = new Map();

  const editor = {
    scratch,
    /** Every publication, and every other notification by its method. */
    published: [],
    heard: {},
    uri: (name) => (name.includes(":") ? name : pathToFileURL(scratch.path(name)).href),
    textOf: (name) => documents.get(editor.uri(name)).getText(),
    request: (method, params, ...token) => connection.sendRequest(method, params, ...token),
    notify: (method, params) => connection.sendNotification(method, params),

    async start(initializationOptions = {}, env = {}) {
      child = scratch.start(["lsp", "--stdio"], env);
      connection = createMessageConnection(new StreamMessageReader(child.stdout), new StreamMessageWriter(child.stdin));
      connection.onNotification("textDocument/publishDiagnostics", (params) => editor.published.push(params));
      connection.onNotification((method, params) => (editor.heard[method] ??= []).push(params));
      connection.listen();
      const workspaceFolders = [{ uri: editor.uri("."), name: "scratch" }];
      const params = { processId: process.pid, rootUri: null, workspaceFolders, initializationOptions };
      await editor.request("initialize", { ...params, capabilities: CAPABILITIES });
      await editor.notify("initialized", {});
      return child;
    },

    /** Returns the parameters of a request at the cursor. */
    async open(name, marked, languageId = undefined) {
      if (!connection) await editor.start();
      const { item, at } = remember(name, marked, languageId);
      await editor.notify("textDocument/didOpen", { textDocument: item });
      return at;
    },

    async openNotebook(name, cells) {
      if (!connection) await editor.start();
      const opened = cells.map((text, index) => remember(`cell:${name}#${index}`, text, "python"));
      await editor.notify("notebookDocument/didOpen", {
        notebookDocument: {
          uri: editor.uri(name),
          notebookType: "jupyter-notebook",
          version: 1,
          cells: opened.map(({ item }) => ({ kind: 2, document: item.uri })),
        },
        cellTextDocuments: opened.map(({ item }) => item),
      });
      return opened.map(({ at }) => at);
    },

    change(name, text, range = undefined) {
      const document = documents.get(editor.uri(name));
      const changes = [{ text, range }];
      const { uri, version } = TextDocument.update(document, changes, document.version + 1);
      if (!uri.startsWith("cell:"))
        return editor.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges: changes });
      return editor.notify("notebookDocument/didChange", {
        notebookDocument: { uri: editor.uri(/^cell:(.*)#/.exec(uri)[1]), version },
        change: { cells: { textContent: [{ document: { uri, version }, changes }] } },
      });
    },

    close(name) {
      documents.delete(editor.uri(name));
      return editor.notify("textDocument/didClose", { textDocument: { uri: editor.uri(name) } });
    },

    changedOnDisk: (name, type = 2) =>
      editor.notify("workspace/didChangeWatchedFiles", { changes: [{ uri: editor.uri(name), type }] }),

    /** The latest, and for an open document those of its present text. */
    diagnostics: (name) =>
      eventually(() => {
        const latest = editor.published.findLast(({ uri }) => uri === editor.uri(name));
        assert.equal(latest.version, documents.get(latest.uri)?.version);
        return latest.diagnostics;
      }),

    expectRules: (name, rules) =>
      eventually(
        async () =>
          assert.deepEqual(
            (await editor.diagnostics(name)).map(({ code }) => code),
            rules,
          ),
        10,
      ),

    textAt: ({ uri, range }) => documents.get(uri).getText(range),

    /** The actions for the first finding. */
    async actions(name, only = undefined) {
      const [{ range }] = await editor.diagnostics(name);
      const context = { diagnostics: [], only };
      return editor.request("textDocument/codeAction", { textDocument: { uri: editor.uri(name) }, range, context });
    },

    async apply({ edit }) {
      for (const [uri, edits] of Object.entries(edit.changes))
        await editor.change(uri, TextDocument.applyEdits(documents.get(uri), edits));
    },
  };

  function remember(name, marked, languageId) {
    const ending = name.split(".").at(-1);
    const text = marked.replace(CURSOR, "");
    const item = { uri: editor.uri(name), languageId: languageId ?? LANGUAGES[ending] ?? ending, version: 1, text };
    const document = TextDocument.create(item.uri, item.languageId, 1, text);
    documents.set(item.uri, document);
    return { item, at: { textDocument: { uri: item.uri }, position: document.positionAt(marked.indexOf(CURSOR)) } };
  }

  afterEach(() => {
    connection?.dispose();
    child?.kill();
    [connection, child, documents] = [undefined, undefined, new Map()];
    Object.assign(editor, { published: [], heard: {} });
  });
  return editor;
}
