/** Findings as `check` prints them. */
import { t } from "@vscode/l10n";
import type { TextDocument } from "vscode-languageserver-textdocument";
import type { Severity } from "../lint/rule";
import type { Analysis } from "../source/analysis";
import { inert, paint } from "./terminal";

/** Lines and columns count from 1, and columns count UTF-16 units, as editors do. */
export interface FileFinding {
  file: string;
  rule: string;
  severity: Severity;
  message: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  fixes: { title: string; safe: boolean }[];
  /** Only in the text format: the fix that `--fix` would try. */
  preferredFix?: { title: string; safe: boolean };
  related: { line: number; message: string }[];
}

const COLOURS = { error: "red", warning: "yellow", hint: "blue" } as const;
const FRAME_WIDTH = 110;
const WIDE =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}\u3001-\u303f\uff01-\uff60]/gu;

export function lineAndColumn(document: TextDocument, offset: number): string {
  const { line, character } = document.positionAt(offset);
  return `${line + 1}:${character + 1}`;
}

export function findingsOf(file: string, { problems }: Analysis, document: TextDocument): FileFinding[] {
  return problems.map((problem) => {
    const fixes = problem.fixes();
    const [start, end] = [document.positionAt(problem.span.start), document.positionAt(problem.span.end)];
    return {
      file,
      rule: problem.rule,
      severity: problem.severity,
      message: problem.message,
      line: start.line + 1,
      column: start.character + 1,
      endLine: end.line + 1,
      endColumn: end.character + 1,
      fixes: fixes.map(({ title, safe }) => ({ title, safe })),
      preferredFix: fixes.find(({ preferred }) => preferred),
      related: problem.related.map(({ span, message }) => ({
        line: document.positionAt(span.start).line + 1,
        message,
      })),
    };
  });
}

export function printFindings(findings: FileFinding[], document: TextDocument): void {
  const blocks = findings.map((finding) => {
    const { file, line, column, severity, rule, message, related, preferredFix } = finding;
    const notes = [
      ...related.map((other) => t("line {0}: {1}", other.line, other.message)),
      ...(preferredFix ? [preferredFix] : []).map(({ title, safe }) =>
        safe ? t("--fix: {0}", title) : t("--fix --unsafe-fixes: {0}", title),
      ),
    ];
    const heading = `${paint("bold", `${file}:${line}:${column}`)} ${paint(COLOURS[severity], severity)} ${paint("dim", rule)}`;
    return [
      heading,
      `  ${inert(message)}`,
      ...codeFrame(finding, document),
      ...notes.map((note) => `  ${paint("dim", note)}`),
      "",
      "",
    ].join("\n");
  });
  process.stdout.write(blocks.join(""));
}

/** Only the part of the line around the finding, since a whole request is often one line. */
function codeFrame({ line, column, endLine, endColumn, severity }: FileFinding, document: TextDocument): string[] {
  const part = (from: number, to: number) =>
    document
      .getText({ start: { line: line - 1, character: from }, end: { line: line - 1, character: to } })
      .replace(/[\r\n]/g, "")
      .replaceAll("\t", " ");
  const from = Math.max(0, column - 1 - FRAME_WIDTH / 2);
  const before = (from > 0 ? "…" : "") + part(from, column - 1).trimStart();
  const marked = part(column - 1, Math.min(endLine === line ? endColumn - 1 : Infinity, from + FRAME_WIDTH));
  const width = (text: string) => text.replace(WIDE, "  ").length;
  const gutter = `  ${line} | `;
  return [
    paint("dim", gutter) + inert(before + part(column - 1, from + FRAME_WIDTH)),
    " ".repeat(gutter.length + width(before)) + paint(COLOURS[severity], "^".repeat(Math.max(1, width(marked)))),
  ];
}

export function printSummary(
  findings: FileFinding[],
  { files, fixed, unreadable }: { files: number; fixed: number; unreadable: number },
): void {
  const count = (severity: Severity) => findings.filter((finding) => finding.severity === severity).length;
  const parts = [
    t("Files checked: {0}.", files),
    findings.length === 0 && unreadable === 0
      ? t("No problems.")
      : t("Errors: {0}. Warnings: {1}. Hints: {2}.", count("error"), count("warning"), count("hint")),
    ...(fixed > 0 ? [t("Fixes applied: {0}.", fixed)] : []),
    ...(unreadable > 0 ? [t("Could not be read: {0}.", unreadable)] : []),
  ];
  process.stdout.write(`${parts.join(" ")}\n`);
}
