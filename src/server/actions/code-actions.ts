/** The light bulb: the fixes of what is under the cursor, the ways to ignore it, and the fix for the whole file. */
import { t } from "@vscode/l10n";
import {
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  CodeActionTriggerKind,
  type Range,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Analysis, Problem } from "../../source/analysis";
import { applyEdits, fixAll, placeholderSpans, provenFixes } from "../../source/apply-fixes";
import type { WrittenFix } from "../../source/write/write-fix";
import type { Checked } from "../checker";
import type { Diagnostics } from "../diagnostics";
import { COMMANDS, FIX_ALL } from "../protocol";
import { type TextMap, rangeIn, wholeLines } from "../text-map";
import { composeEdits } from "./compose-edits";
import { ignoreComments } from "./ignore-comments";
import { type ConfigPlace, turnOffInConfig } from "./turn-off";

/** Each fix is proven by checking the fixed text, so a selection of the whole file gets the first few. */
const MOST_PROBLEMS_PER_REQUEST = 5;

export interface ActionSetting {
  diagnostics: Diagnostics;
  editorCommands: boolean;
  /** Absent where there is no config, and no place for one. */
  config: () => ConfigPlace | undefined;
}

/** The editor asks again at each move of the cursor, and a proof is a whole analysis. */
const proven = new WeakMap<Problem, { fixes: CodeAction[]; comments: CodeAction[] }>();

export function codeActionsAt(
  { analysis, map }: Checked,
  document: TextDocument,
  { range, context }: CodeActionParams,
  setting: ActionSetting,
): CodeAction[] {
  if (!analysis) return [];
  const isAsked = (kind: string) => context.only?.some((asked) => `${kind}.`.startsWith(`${asked}.`));
  // VS Code asks for source actions by name. Other editors have one menu for all.
  const hasOneMenu = !setting.editorCommands && context.triggerKind === CodeActionTriggerKind.Invoked;
  const problems = (isAsked(CodeActionKind.QuickFix) ?? true) ? problemsAt(analysis, map, document, range) : [];
  return [
    ...quickFixes(problems, analysis, map, setting),
    ...((isAsked(FIX_ALL) ?? hasOneMenu) ? fixAllAction(analysis, map) : []),
  ];
}

/** What is under the cursor, or else what is on its line. */
function problemsAt({ problems }: Analysis, map: TextMap, document: TextDocument, range: Range): Problem[] {
  const within = (area: Range) => {
    const { start, end } = map.span(document, area);
    return problems.filter(({ span }) => span.start <= end && start <= span.end);
  };
  const exact = within(range);
  const lines = wholeLines(range.start.line, range.end.line);
  return (exact.length > 0 ? exact : within(lines)).slice(0, MOST_PROBLEMS_PER_REQUEST);
}

function quickFixes(problems: Problem[], analysis: Analysis, map: TextMap, setting: ActionSetting): CodeAction[] {
  const config = problems.length > 0 ? setting.config() : undefined;
  const offers = problems.map((problem) => {
    const shared = { kind: CodeActionKind.QuickFix, diagnostics: [setting.diagnostics.ofProblem(problem, map)] };
    const known = proven.get(problem) ?? {
      fixes: provenFixes(analysis, problem).map((fix) => ({ ...shared, ...fixAction(fix, map, setting) })),
      comments: ignoreComments(analysis, problem, map).map((action) => ({ ...shared, ...action })),
    };
    proven.set(problem, known);
    const turnOff = config && turnOffInConfig(problem.rule, config, setting.editorCommands);
    return { fixes: known.fixes, ignores: [...known.comments, ...(turnOff ? [{ ...shared, ...turnOff }] : [])] };
  });
  // The orphans of one run share their fix, and the findings of one rule share the ways to ignore it.
  const byEdit = new Map<string, CodeAction>();
  for (const action of [...offers.flatMap(({ fixes }) => fixes), ...offers.flatMap(({ ignores }) => ignores)]) {
    const key = JSON.stringify(action.edit);
    if (!byEdit.has(key)) byEdit.set(key, action);
  }
  return [...byEdit.values()];
}

function fixAction(fix: WrittenFix, map: TextMap, { editorCommands }: ActionSetting): CodeAction {
  const action = { title: fix.title, isPreferred: fix.preferred, edit: map.edit(fix.edits) };
  const placed = fix.edits.map((edit) => ({ ...map.place(edit), text: edit.text }));
  const [document] = placed
    .filter((edit) => placeholderSpans({ ...fix, edits: [edit] }).length > 0)
    .map((edit) => edit.document);
  if (!editorCommands || !document) return action;
  // A selection lies in one editor, so in a notebook it is that of the first cell with a placeholder.
  const edits = placed.filter((edit) => edit.document === document);
  const after = TextDocument.create(document.uri, "", 0, applyEdits(document.getText(), edits));
  const ranges = placeholderSpans({ ...fix, edits }).map((span) => rangeIn(after, span));
  return { ...action, command: { title: fix.title, command: COMMANDS.select, arguments: [document.uri, ranges] } };
}

function fixAllAction(analysis: Analysis, map: TextMap): CodeAction[] {
  const { passes } = fixAll(analysis, { unsafe: false });
  if (passes.length === 0) return [];
  return [
    { title: t("Apply all safe Kimi Lens fixes"), kind: FIX_ALL, edit: map.edit(composeEdits(analysis.text, passes)) },
  ];
}
