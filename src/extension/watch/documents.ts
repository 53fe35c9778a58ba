/** Recorded bodies and replies, opened in the editor. The page sends the text, so this serves a reopened journal too. */
import { t } from "@vscode/l10n";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import * as vscode from "vscode";
import { parseExact, stringifyExact } from "../../api/json";
import { canonical } from "../../guard/signature";
import type { FromWatch } from "../../timeline/watch/messages";
import { openRequest } from "../request-documents";

const SCHEME = "kimi-lens-reply";

export type DocumentAction = Extract<FromWatch, { type: "open-body" | "compare" | "export-journal" }>;

const texts = new Map<string, string>();
let provider: vscode.Disposable | undefined;
let comparisons = 0;

/** Documents open beside the panel, never over it. */
export function besidePanel(column: vscode.ViewColumn | undefined): vscode.ViewColumn {
  return column === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
}

export async function openDocument(
  context: vscode.ExtensionContext,
  journal: string,
  action: DocumentAction,
  column: vscode.ViewColumn,
): Promise<void> {
  if (action.type === "export-journal") return (await import("../session/exports")).exportJournal(journal);
  if (action.type === "compare") return compare(context, action, column);
  const text = `${stringifyExact(parseExact(action.json), 2)}\n`;
  const editor = await openRequest(text, { name: `request-${action.request}`, column });
  const root = action.path && parseTree(editor.document.getText());
  const node = root && action.path && findNodeAtLocation(root, [...action.path]);
  if (!node) return;
  const position = editor.document.positionAt(node.offset);
  editor.selection = new vscode.Selection(position, position);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenter);
}

async function compare(
  context: vscode.ExtensionContext,
  { request, received, sent }: DocumentAction & { type: "compare" },
  viewColumn: vscode.ViewColumn,
): Promise<void> {
  if (!provider) {
    provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ path }) => texts.get(path),
    });
    context.subscriptions.push(
      provider,
      vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && texts.delete(uri.path)),
    );
  }
  comparisons++;
  const uris = Object.entries({ received, sent }).map(([name, text]) => {
    const path = `/${comparisons}/${name}.json`;
    // Clients order a message's keys as they like, which would show as differences.
    texts.set(path, text && stringifyExact(parseExact(canonical(text)), 2));
    return vscode.Uri.from({ scheme: SCHEME, path });
  });
  await vscode.commands.executeCommand("vscode.diff", ...uris, t("Received ↔ sent back in request #{0}", request), {
    viewColumn,
  });
}
