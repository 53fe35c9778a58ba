/** Which documents the language server gets, and which are worth starting it for. */
import * as vscode from "vscode";
import { CAPTURE_LANGUAGE, holdsChunks, namesKimi } from "../server/relevance";
import { CONFIG_FILE } from "../source/config";
import { EDITOR_LANGUAGES, isKimiFile, mayHoldRequest } from "../source/languages";

/** Diffs against git are not the user's to fix. */
const SCHEMES = ["file", "untitled"];
const CELL_SCHEME = "vscode-notebook-cell";

export const CHECKED_DOCUMENTS = [
  ...[...EDITOR_LANGUAGES.keys(), CAPTURE_LANGUAGE].flatMap((language) =>
    SCHEMES.map((scheme) => ({ language, scheme })),
  ),
  // A new buffer is plain text until the editor has guessed its language.
  { language: "plaintext", scheme: "untitled" },
  { language: "python", scheme: CELL_SCHEME },
];

export function isChecked(document: vscode.TextDocument): boolean {
  return vscode.languages.match(CHECKED_DOCUMENTS, document) > 0;
}

/** With a range, only that part of the text is looked at. */
export function isRelevant(document: vscode.TextDocument, range?: vscode.Range): boolean {
  if (!isChecked(document)) return false;
  const { path } = document.uri;
  if (isKimiFile(path) || path.endsWith(`/${CONFIG_FILE}`)) return true;
  const text = document.getText(range);
  return document.languageId === CAPTURE_LANGUAGE ? holdsChunks(text) : mayHoldRequest(text) || namesKimi(text);
}

/** The cells of a notebook are checked as one program, under the notebook's URI. */
export function unitOf(document: vscode.TextDocument): vscode.Uri {
  const holdsIt = (notebook: vscode.NotebookDocument) => notebook.getCells().some((cell) => cell.document === document);
  return (document.uri.scheme === CELL_SCHEME && vscode.workspace.notebookDocuments.find(holdsIt)?.uri) || document.uri;
}
