/** The values of a request that only the running program knows: the user types them, or fills in a draft. */
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type Json, type JsonObject, isJsonObject, stringifyExact } from "../../api/json";
import type { Runnable } from "../../source/runnable";
import { withoutLinks } from "../plain-text";
import { openRequest } from "../request-documents";
import { select } from "../selection";

const MOST_QUESTIONS = 3;
/** It opens a draft, and tells one from a request that happens to speak of a TODO. */
const DRAFT_MARK = "// kimi-lens-draft";
const BLANK = /(?<=")TODO: (?:[^"\\\n]|\\.)*(?=")/;

/** By document and expression, so that running again takes one Enter. They are kept in memory only. */
const lastAnswers = new WeakMap<vscode.TextDocument, Map<string, string>>();

/** The whole request. Undefined if the user cancels, or has a draft to fill in first. */
export async function withUnknownsFilled(
  body: JsonObject,
  request: Runnable,
  source: vscode.TextDocument,
): Promise<JsonObject | undefined> {
  const messages = Array.isArray(body.messages) ? body.messages.filter(isJsonObject) : [];
  const holders = (expression: string) => messages.filter(({ content }) => content === blankFor(expression));
  const isOnlyContent = (expression: string) =>
    stringifyExact(body).split(JSON.stringify(blankFor(expression))).length - 1 === holders(expression).length;
  const { unknowns } = request;
  if (unknowns.length > MOST_QUESTIONS || !unknowns.every(isOnlyContent)) return openDraft(body, request, source);

  const answers = lastAnswers.get(source) ?? new Map<string, string>();
  lastAnswers.set(source, answers);
  for (const [index, expression] of unknowns.entries()) {
    const waiting = holders(expression);
    const answer = await ask(expression, waiting[0]?.role, answers.get(expression), [index + 1, unknowns.length]);
    if (answer === undefined) return undefined;
    if (typeof answer !== "string") return openDraft(body, { ...request, unknowns: unknowns.slice(index) }, source);
    answers.set(expression, answer);
    for (const message of waiting) message.content = answer;
  }
  return body;
}

/** Selects the first blank that is left in a draft, and throws, so that no TODO is sent and paid for. */
export async function refuseUnfilledDraft(document: vscode.TextDocument): Promise<void> {
  const blank = document.lineAt(0).text.startsWith(DRAFT_MARK) && firstBlank(document);
  if (!blank) return;
  select(await vscode.window.showTextDocument(document), blank);
  throw new Error(t("Line {0} still has a TODO. Fill it in or delete it, then run again.", blank.start.line + 1));
}

export function leftOutOf({ omitted }: Runnable): string | undefined {
  return omitted.length > 0 ? t("This run leaves out: {0}.", omitted.join("; ")) : undefined;
}

function blankFor(expression: string): string {
  return `TODO: ${expression}`;
}

function firstBlank(document: vscode.TextDocument): vscode.Range | undefined {
  const match = BLANK.exec(document.getText());
  if (!match) return undefined;
  return new vscode.Range(document.positionAt(match.index), document.positionAt(match.index + match[0].length));
}

/** The text, or the button if the user would rather have the draft. */
function ask(
  expression: string,
  role: Json | undefined,
  last: string | undefined,
  [step, totalSteps]: [number, number],
): Promise<string | vscode.QuickInputButton | undefined> {
  const box = Object.assign(vscode.window.createInputBox(), {
    title: t("Run Kimi session"),
    prompt: withoutLinks(t("Only your program knows the value of {0}. What should it be in this run?", expression)),
    placeholder: typeof role === "string" ? t("The content of the {0} message", role) : undefined,
    value: last ?? "",
    ignoreFocusOut: true,
    buttons: [{ iconPath: new vscode.ThemeIcon("go-to-file"), tooltip: t("Fill in a *.kimi.json instead") }],
    ...(totalSteps > 1 && { step, totalSteps }),
  });
  return new Promise<string | vscode.QuickInputButton | undefined>((resolve) => {
    box.onDidAccept(() => box.value.trim() !== "" && resolve(box.value));
    box.onDidTriggerButton(resolve);
    box.onDidHide(() => resolve(undefined));
    box.show();
  }).finally(() => box.dispose());
}

async function openDraft(body: JsonObject, request: Runnable, { uri }: vscode.TextDocument): Promise<undefined> {
  const { dir, name } = path.parse(uri.fsPath);
  const intro = [
    t("These values are only known when your program runs:"),
    ...request.unknowns.map((expression) => `  ${expression}`),
    leftOutOf(request),
    t('Replace each TODO below, then choose "Run Kimi session".'),
  ];
  const text = [DRAFT_MARK, ...intro.filter(Boolean).map((line) => `// ${line}`), stringifyExact(body, 2), ""].join(
    "\n",
  );
  const editor = await openRequest(text, { name, folder: path.isAbsolute(dir) ? dir : undefined });
  const blank = firstBlank(editor.document);
  if (blank) select(editor, blank);
  return undefined;
}
