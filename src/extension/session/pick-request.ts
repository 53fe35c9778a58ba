/** Finds the request to run, and asks for whatever it lacks. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type JsonObject, parseExact } from "../../api/json";
import { type ModelTable, findModel, modelFamily, usableModels } from "../../api/models";
import { excerpt } from "../../api/text";
import type { RuleLevels } from "../../lint/rule";
import { modelSummary } from "../../server/assist/model-card";
import type { RequestsAtResult } from "../../server/protocol";
import { isChecked, unitOf } from "../documents";
import type { Linter } from "../linter";
import { withoutLinks } from "../plain-text";
import { toRange } from "../selection";
import { leftOutOf, refuseUnfilledDraft, withUnknownsFilled } from "./unknowns";

export interface PickedRequest {
  body: JsonObject;
  document: vscode.TextDocument;
  at: vscode.Position;
  rules: RuleLevels;
  /** With the rows of the config, if there is one. */
  modelTable?: ModelTable;
  leftOut: string | undefined;
}

type Offered = RequestsAtResult["requests"][number];

const START = new vscode.Position(0, 0);

/** Undefined if the user cancels, or has first to fill in what only the running program knows. */
export async function pickRequest(
  linter: Linter,
  examples: vscode.Uri,
  uri: vscode.Uri | undefined,
  position: vscode.Position | undefined,
): Promise<PickedRequest | undefined> {
  let document = await documentOf(uri);
  if (document) await refuseUnfilledDraft(document);
  const cursor = vscode.window.visibleTextEditors.find((editor) => editor.document === document)?.selection.active;
  let found = document && (await linter.requestsAt(document, position ?? cursor ?? START));
  if (found?.error !== undefined) throw new Error(t("Not checked: {0}", found.error));
  if (found?.syntaxError)
    throw new Error(
      t("The request is not valid JSON at line {0}: {1}.", found.syntaxError.line, found.syntaxError.message),
    );
  if (!found?.requests.length) {
    document = await pickExample(examples);
    found = document && (await linter.requestsAt(document, START));
  }
  if (!found) return undefined;

  const request = found.requests.length > 1 ? await pickAmong(found.requests) : found.requests[0];
  const model = request && (await modelFor(request, found));
  if (!request || model === undefined) return undefined;
  const source = await vscode.workspace.openTextDocument(vscode.Uri.parse(request.uri));
  const written = Object.assign({ model }, parseExact(request.body) as JsonObject, { model });
  const body = await withUnknownsFilled(written, request, source);
  const { rules, modelTable } = found;
  return (
    body && { body, document: source, at: toRange(request.range).start, rules, modelTable, leftOut: leftOutOf(request) }
  );
}

/** The title bar of a notebook gives the notebook, whose requests are in its cells. */
async function documentOf(uri: vscode.Uri | undefined): Promise<vscode.TextDocument | undefined> {
  const active = vscode.window.activeTextEditor?.document;
  if (active && (!uri || unitOf(active).toString() === uri.toString())) return active;
  const notebook = uri
    ? vscode.workspace.notebookDocuments.find((each) => each.uri.toString() === uri.toString())
    : vscode.window.activeNotebookEditor?.notebook;
  if (notebook) return notebook.getCells().find(({ document }) => isChecked(document))?.document;
  return uri && vscode.workspace.openTextDocument(uri);
}

async function pickExample(folder: vscode.Uri): Promise<vscode.TextDocument | undefined> {
  const examples = [
    {
      file: "loop.kimi.json",
      label: t("A loop with no progress"),
      detail: t("The guard reminds the model at 3, 5 and 8, then stops it."),
    },
    {
      file: "weather.kimi.json",
      label: t("One call that completes"),
      detail: t("A tool call, its result, and the answer."),
    },
    {
      file: "parallel.kimi.json",
      label: t("Parallel calls"),
      detail: t("Three calls stream in at once. You answer one by hand."),
    },
    {
      file: "paging.kimi.json",
      label: t("Arguments that change"),
      detail: t("Twelve calls of one tool, which the guard lets pass."),
    },
  ];
  const picked = await vscode.window.showQuickPick(examples, {
    title: t("Run Kimi session"),
    placeHolder: t("There is no request here. Pick an example to run"),
  });
  if (!picked) return undefined;
  const { document } = await vscode.window.showTextDocument(vscode.Uri.joinPath(folder, picked.file), {
    viewColumn: vscode.ViewColumn.One,
  });
  return document;
}

async function pickAmong(requests: Offered[]): Promise<Offered | undefined> {
  const cells = vscode.workspace.notebookDocuments.flatMap((notebook) => notebook.getCells());
  const items = requests.map(async (request) => {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(request.uri));
    const cell = cells.find((each) => each.document === document);
    const { line } = request.range.start;
    return {
      label: cell ? t("Cell {0}, line {1}", cell.index + 1, line + 1) : t("Line {0}", line + 1),
      description: withoutLinks(request.model ?? ""),
      detail: withoutLinks(excerpt(document.lineAt(line).text.trim(), 100)),
      request,
    };
  });
  return (
    await vscode.window.showQuickPick(Promise.all(items), {
      title: t("Run Kimi session"),
      placeHolder: t("Which request?"),
    })
  )?.request;
}

async function modelFor(
  { body, model }: Offered,
  { defaultModel, modelTable }: RequestsAtResult,
): Promise<string | undefined> {
  const isWritten = (JSON.parse(body) as JsonObject).model !== undefined;
  // Code that is being ported still names the other vendor's model.
  const usable = model && modelFamily(model, modelTable) !== "vendor" ? model : undefined;
  if (isWritten && usable) return usable;
  const known = usableModels(modelTable);
  const ids = new Set([usable, defaultModel, ...known.map(({ id }) => id)].filter((id) => id !== undefined));
  const other = { label: t("Another model…") };
  const items = [...ids].map((id) => {
    const row = findModel(id, modelTable);
    return { label: id, description: row && modelSummary(row) };
  });
  const picked = await vscode.window.showQuickPick<vscode.QuickPickItem>([...items, other], {
    title: t("Run Kimi session"),
    placeHolder: t("Which model is this request for?"),
  });
  return picked === other
    ? (await vscode.window.showInputBox({ title: t("Model id") }))?.trim() || undefined
    : picked?.label;
}
