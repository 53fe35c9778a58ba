/** Finds the request to run, and asks for whatever it lacks. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type JsonObject, parseExact, stringifyExact } from "../api/json";
import { MODELS, modelFamily } from "../api/models";
import { excerpt } from "../api/text";
import type { RuleLevels } from "../lint/rule";
import type { RequestsAtResult } from "../server/protocol";

import type { Linter } from "./linter";
import { withoutLinks } from "./plain-text";

export interface PickedRequest {
  body: JsonObject;
  document: vscode.TextDocument;
  at: vscode.Position;
  rules: RuleLevels;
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
  const editor = uri
    ? vscode.window.visibleTextEditors.find((each) => each.document.uri.toString() === uri.toString())
    : vscode.window.activeTextEditor;
  let document = uri ? await vscode.workspace.openTextDocument(uri) : editor?.document;
  let found = document && (await linter.requestsAt(document, position ?? editor?.selection.active ?? START));
  if (found?.syntaxError)
    throw new Error(
      t("The request is not valid JSON at line {0}: {1}.", found.syntaxError.line, found.syntaxError.message),
    );
  if (!found?.requests.length) {
    document = await pickExample(examples);
    found = document && (await linter.requestsAt(document, START));
  }
  if (!document || !found) return undefined;

  const request = found.requests.length > 1 ? await pickAmong(found.requests, document) : found.requests[0];
  const model = request && (await modelFor(request, found.defaultModel));
  if (!request || model === undefined) return undefined;
  const body = Object.assign({ model }, parseExact(request.body) as JsonObject, { model });
  if (request.unknowns.length > 0) return openDraft(body, request.unknowns);
  return {
    body,
    document,
    at: new vscode.Position(request.range.start.line, request.range.start.character),
    rules: found.rules,
  };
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

async function pickAmong(requests: Offered[], document: vscode.TextDocument): Promise<Offered | undefined> {
  const items = requests.map((request) => {
    const { line } = request.range.start;
    return {
      label: t("Line {0}", line + 1),
      description: withoutLinks(request.model ?? ""),
      detail: withoutLinks(excerpt(document.lineAt(line).text.trim(), 100)),
      request,
    };
  });
  return (await vscode.window.showQuickPick(items, { title: t("Run Kimi session"), placeHolder: t("Which request?") }))
    ?.request;
}

async function modelFor({ body, model }: Offered, defaultModel: string | undefined): Promise<string | undefined> {
  const isWritten = (JSON.parse(body) as JsonObject).model !== undefined;
  // Code that is being ported still names the other vendor's model.
  const usable = model && modelFamily(model) !== "vendor" ? model : undefined;
  if (isWritten && usable) return usable;
  const ids = new Set([usable, defaultModel, ...MODELS.map(({ id }) => id)].filter((id) => id !== undefined));
  const other = { label: t("Another model…") };
  const items = [...ids].map((id) => ({ label: id, description: id === MODELS[0].id ? t("recommended") : undefined }));
  const picked = await vscode.window.showQuickPick<vscode.QuickPickItem>([...items, other], {
    title: t("Run Kimi session"),
    placeHolder: t("Which model is this request for?"),
  });
  return picked === other
    ? (await vscode.window.showInputBox({ title: t("Model id") }))?.trim() || undefined
    : picked?.label;
}

async function openDraft(body: JsonObject, unknowns: string[]): Promise<undefined> {
  const intro = [
    t("These values are only known when your program runs:"),
    ...unknowns.map((expression) => `  ${expression}`),
    t('Replace each TODO below, then choose "Run Kimi session". Save this as a *.kimi.json to keep it.'),
  ];
  const content = `${intro.map((line) => `// ${line}\n`).join("")}${stringifyExact(body, 2)}\n`;
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "jsonc", content }));
  return undefined;
}
