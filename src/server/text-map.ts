/** Between offsets in the text that was analyzed and places in the editor's documents. */
import type { Location, Position, Range, WorkspaceEdit } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import type { Span } from "../source/origin";
import type { TextEdit } from "../source/write/entries";

/** How the documents of a unit were joined into one text. */
export interface Joins {
  offsetOf(cell: number, offset: number): number;
  placeOf(span: Span): Span & { cell: number };
}

/** `skipped` is the length of a byte order mark that the editor sent and the analysis did not see. */
export function wholeDocument(skipped: number): Joins {
  return {
    offsetOf: (_cell, offset) => Math.max(0, offset - skipped),
    placeOf: ({ start, end }) => ({ cell: 0, start: start + skipped, end: end + skipped }),
  };
}

export class TextMap {
  constructor(
    private readonly documents: TextDocument[],
    private readonly joins: Joins,
  ) {}

  /** The span in the offsets of the document that holds it. */
  place(span: Span): Span & { document: TextDocument } {
    const { cell, start, end } = this.joins.placeOf(span);
    const document = this.documents[cell];
    if (!document) throw new RangeError(`There is no cell ${cell}.`);
    return { document, start, end };
  }

  location(span: Span): Location {
    const { document, ...place } = this.place(span);
    return { uri: document.uri, range: rangeIn(document, place) };
  }

  offset(document: TextDocument, position: Position): number {
    return this.joins.offsetOf(this.documents.indexOf(document), document.offsetAt(position));
  }

  span(document: TextDocument, { start, end }: Range): Span {
    return { start: this.offset(document, start), end: this.offset(document, end) };
  }

  edit(edits: readonly TextEdit[]): WorkspaceEdit {
    const changes: WorkspaceEdit["changes"] = {};
    for (const edit of edits) {
      const { uri, range } = this.location(edit);
      (changes[uri] ??= []).push({ range, newText: edit.text });
    }
    return { changes };
  }
}

export function wholeLines(first: number, last = first): Range {
  // The protocol takes a column past the end for the end, and has none above this one.
  return { start: { line: first, character: 0 }, end: { line: last, character: 2 ** 31 - 1 } };
}

export function rangeIn(document: TextDocument, { start, end }: Span): Range {
  return { start: document.positionAt(start), end: document.positionAt(end) };
}
