/** What the editor has open, in the units in which it is checked. */
import path from "node:path";
import { fileURLToPath } from "node:url";
import { TextDocument } from "vscode-languageserver-textdocument";
import { type Connection, NotebookDocuments, TextDocuments } from "vscode-languageserver";
import { withoutBom } from "../workspace/files";

/** One document, or the Python cells of a notebook, which are one program. */
export interface Unit {
  uri: string;
  documents: TextDocument[];
  isNotebook: boolean;
}

export interface UnitEvents {
  opened(uri: string): void;
  changed(uri: string): void;
  saved(uri: string): void;
  closed(uri: string): void;
  /** A document or a cell is gone, and its diagnostics go with it. */
  removed(uri: string): void;
}

export class OpenDocuments {
  private readonly plain = new TextDocuments(TextDocument);
  private readonly notebooks = new NotebookDocuments(TextDocument);
  private readonly open = new Set<string>();
  private readonly byFile = new Map<string, string>();

  listen(connection: Connection, events: UnitEvents): void {
    const opened = (uri: string) => {
      this.open.add(uri);
      const file = savedFileOf(uri);
      if (file !== undefined) this.byFile.set(file, uri);
      events.opened(uri);
      events.changed(uri);
    };
    const closed = (uri: string) => {
      this.open.delete(uri);
      this.byFile.delete(savedFileOf(uri) ?? "");
      events.closed(uri);
    };
    this.plain.onDidOpen(({ document }) => opened(document.uri));
    this.plain.onDidChangeContent(({ document }) => events.changed(document.uri));
    this.plain.onDidSave(({ document }) => events.saved(document.uri));
    this.plain.onDidClose(({ document }) => {
      events.removed(document.uri);
      closed(document.uri);
    });
    this.notebooks.onDidOpen(({ uri }) => opened(uri));
    this.notebooks.onDidChange(({ notebookDocument }) => events.changed(notebookDocument.uri));
    this.notebooks.onDidClose(({ uri }) => closed(uri));
    this.notebooks.cellTextDocuments.onDidClose(({ document }) => events.removed(document.uri));
    this.plain.listen(connection);
    this.notebooks.listen(connection);
  }

  uris(): string[] {
    return [...this.open];
  }

  document(uri: string): TextDocument | undefined {
    return this.notebooks.cellTextDocuments.get(uri) ?? this.plain.get(uri);
  }

  /** Takes the URI of a document, a notebook or a cell. */
  unit(uri: string): Unit | undefined {
    const notebook = this.notebooks.findNotebookDocumentForCell(uri) ?? this.notebooks.getNotebookDocument(uri);
    if (notebook) {
      const cells = notebook.cells.flatMap((cell) => this.notebooks.getCellTextDocument(cell) ?? []);
      const documents = cells.filter(({ languageId }) => languageId === "python");
      return { uri: notebook.uri, documents, isNotebook: true };
    }
    const document = this.plain.get(uri);
    return document && { uri, documents: [document], isNotebook: false };
  }

  uriOf(file: string): string | undefined {
    return this.byFile.get(file);
  }

  textOf(file: string): string | undefined {
    const document = this.plain.get(this.byFile.get(file) ?? "");
    return document && withoutBom(document.getText()).text;
  }
}

export function savedFileOf(uri: string): string | undefined {
  return uri.startsWith("file:") ? fileOf(uri) : undefined;
}

/** Also the path that an unsaved buffer will be saved to, if it has one, since that decides its config. */
export function fileOf(uri: string): string | undefined {
  try {
    return /^(file|untitled):\//.test(uri)
      ? path.resolve(fileURLToPath(uri.replace(/^untitled:/, "file:")))
      : undefined;
  } catch {
    // A file on another host has no path here, and is checked like a buffer without a name.
    return undefined;
  }
}

export function isInside(folder: string, file: string): boolean {
  return file.startsWith(path.join(folder, path.sep));
}
