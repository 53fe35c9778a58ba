/** Comments that silence a finding, wherever the language allows one. */
import { t } from "@vscode/l10n";
import type { CodeAction } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { type Analysis, type Problem, analyze } from "../../source/analysis";
import { applyEdits } from "../../source/apply-fixes";
import { contains } from "../../source/origin";
import type { TextEdit } from "../../source/write/entries";
import { type TextMap, wholeLines } from "../text-map";

/** A line that must stay directly above the next: it goes on there, or is another tool's directive for it. */
const BINDS_NEXT_LINE = /\\\s*$|disable-next|-next-line|(prettier|biome|deno-lint)-ignore|(istanbul|[cv]8) ignore/;
/** Lines that mean something only at the very top: a shebang, Python's encoding, and a cell magic. */
const STAYS_FIRST = /^\s*(#!|%%|#.*coding[:=])/;

export function ignoreComments(analysis: Analysis, { rule, span }: Problem, map: TextMap): CodeAction[] {
  const { document, start } = map.place(span);
  const opener = commentOpener(analysis, document);
  if (!opener) return [];
  const lineAt = (line: number) => (line < 0 ? "" : document.getText(wholeLines(line)));
  const ending = analysis.text.includes("\r\n") ? "\r\n" : "\n";
  const insert = (line: number, character: number, text: string): TextEdit => {
    const offset = map.offset(document, { line, character });
    return { start: offset, end: offset, text };
  };
  /** A line has one directive, so a rule joins the one that is there. */
  const direct = (directive: string, line: number, indent = ""): TextEdit => {
    const earlier = new RegExp(`^\\s*(${opener}|\\{?/\\*)\\s*${directive}(?=\\s)`).exec(lineAt(line - 1));
    return earlier
      ? insert(line - 1, earlier[0].length, ` ${rule}`)
      : insert(line, 0, `${indent}${opener} ${directive} ${rule}${ending}`);
  };

  const actions: CodeAction[] = [];
  const { line } = document.positionAt(start);
  const onLine = direct("kimi-lens-ignore", line, /^[ \t]*/.exec(lineAt(line))?.[0]);
  if (!BINDS_NEXT_LINE.test(lineAt(line - 1)) && silences(analysis, onLine, rule))
    actions.push({ title: t("Ignore {0} on this line", rule), edit: map.edit([onLine]) });
  let top = 0;
  while (top < line && (STAYS_FIRST.test(lineAt(top)) || lineAt(top).includes(`${opener} kimi-lens-ignore-file`)))
    top++;
  actions.push({ title: t("Ignore {0} in this file", rule), edit: map.edit([direct("kimi-lens-ignore-file", top)]) });
  return actions;
}

/** Undefined for strict JSON and JSON Lines, which other programs could no longer read. */
function commentOpener(analysis: Analysis, { languageId, uri }: TextDocument): string | undefined {
  const { options } = analysis;
  switch (options.language) {
    case "python":
      return "#";
    case "jsonl":
    case "notebook":
      return undefined;
    case "json": {
      // A user may have told the editor to take every .json for JSONC, which the file's other readers do not know.
      const isJsonc = /\.jsonc$/i.test(uri) || (languageId === "jsonc" && !/\.json$/i.test(uri));
      return options.kimiFile || isJsonc || analysis.comments().length > 0 ? "//" : undefined;
    }
    default:
      return "//";
  }
}

/** A line may begin inside a string or JSX, where the comment would be text. Then it silences nothing. */
function silences(before: Analysis, edit: TextEdit, rule: string): boolean {
  const after = analyze(applyEdits(before.text, [edit]), before.options);
  const count = ({ problems }: Analysis) => problems.filter((problem) => problem.rule === rule).length;
  const at = edit.start + edit.text.indexOf(rule);
  const isComment = after.comments().some((comment) => contains(comment, { start: at, end: at }));
  return isComment && count(after) < count(before) && after.syntaxFaults.length <= before.syntaxFaults.length;
}
