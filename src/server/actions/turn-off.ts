/** Switches a rule off in the config, which is the one way to ignore a finding in a file that takes no comments. */
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { t } from "@vscode/l10n";
import { modify } from "jsonc-parser";
import type { CodeAction, WorkspaceEdit } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { isRecord } from "../../api/json";
import { CONFIG_FILE } from "../../source/config";
import { readJsonTree } from "../../source/json/tree";
import { decode } from "../../workspace/files";
import { type OpenDocuments, isInside } from "../open-documents";
import { COMMANDS } from "../protocol";
import { rangeIn } from "../text-map";

export interface ConfigPlace {
  uri: string;
  /** Absent if the file has yet to be made. */
  text?: string;
}

/** The config that applies, or else a new one in the innermost of the folders that holds the file. */
export function configPlaceFor(
  file: string,
  existing: string | undefined,
  folders: string[],
  open: OpenDocuments,
): ConfigPlace | undefined {
  if (existing !== undefined) {
    const uri = open.uriOf(existing) ?? pathToFileURL(existing).href;
    return { uri, text: open.document(uri)?.getText() ?? decode(fs.readFileSync(existing)).text };
  }
  const [folder] = folders.filter((each) => isInside(each, file)).sort((a, b) => b.length - a.length);
  return folder === undefined ? undefined : { uri: pathToFileURL(path.join(folder, CONFIG_FILE)).href };
}

export function turnOffInConfig(rule: string, { uri, text }: ConfigPlace, canSave: boolean): CodeAction | undefined {
  const edit = text === undefined ? newConfig(rule, uri) : changedConfig(rule, uri, text);
  const title = t("Turn off {0} in {1}", rule, CONFIG_FILE);
  // A config counts once it is saved, as it does on the command line.
  return edit && { title, edit, command: canSave ? { title, command: COMMANDS.save, arguments: [uri] } : undefined };
}

function newConfig(rule: string, uri: string): WorkspaceEdit {
  const start = { line: 0, character: 0 };
  const newText = `${JSON.stringify({ rules: { [rule]: "off" } }, null, 2)}\n`;
  return {
    documentChanges: [
      { kind: "create", uri },
      { textDocument: { uri, version: null }, edits: [{ range: { start, end: start }, newText }] },
    ],
  };
}

function changedConfig(rule: string, uri: string, text: string): WorkspaceEdit | undefined {
  // The open text may be half typed, though the saved one is valid.
  const { data, syntaxFaults } = readJsonTree(text);
  if (syntaxFaults.length > 0 || !isRecord(data) || ("rules" in data && !isRecord(data.rules))) return undefined;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  // A key that is added last would take over the comment at the end of the line before it.
  const edits = modify(text, ["rules", rule], "off", { formattingOptions, getInsertionIndex: () => 0 });
  const document = TextDocument.create(uri, "", 0, text);
  const changes = edits.map(({ offset, length, content }) => ({
    range: rangeIn(document, { start: offset, end: offset + length }),
    newText: content,
  }));
  return { changes: { [uri]: changes } };
}
