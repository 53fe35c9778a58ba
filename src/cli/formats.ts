/** The forms in which `check` prints a finding. */
import path from "node:path";
import { t } from "@vscode/l10n";
import type { Position } from "vscode-languageserver-textdocument";
import type { Problem } from "../source/analysis";
import { codeFrame } from "./code-frame";
import { inert, paint } from "./terminal";

/** A text that findings refer to: a file, or one line of it. */
export interface Page {
  file: string;
  text: string;
  /** In the file, counting from 0. */
  positionAt(offset: number): Position;
}

const COLOURS = { error: "red", warning: "yellow", hint: "blue" } as const;

export function asText(problem: Problem, page: Page): string {
  const { rule, severity, message, span, related, inNotebook } = problem;
  const { line, character } = page.positionAt(span.start);
  const fix = problem.dataFixes ? problem.dataFixes()[0] : problem.fixes().find(({ preferred }) => preferred);
  const notes = related.map((other) => t("line {0}: {1}", page.positionAt(other.span.start).line + 1, other.message));
  if (inNotebook) notes.unshift(t("in cell {0}, line {1}", inNotebook.cell, inNotebook.line));
  if (fix) notes.push(fix.safe ? t("--fix: {0}", fix.title) : t("--fix --unsafe-fixes: {0}", fix.title));
  const { code, indent, width } = codeFrame(page.text, span, character);
  const gutter = `  ${line + 1} | `;
  return [
    `${paint("bold", `${page.file}:${line + 1}:${character + 1}`)} ${paint(COLOURS[severity], severity)} ${paint("dim", rule)}`,
    `  ${inert(message)}`,
    paint("dim", gutter) + inert(code),
    " ".repeat(gutter.length + indent) + paint(COLOURS[severity], "^".repeat(width)),
    ...notes.map((note) => `  ${paint("dim", note)}`),
    "\n",
  ].join("\n");
}

/** Lines and columns count from 1, and columns count UTF-16 units, as editors do. */
export function asJson(problem: Problem, page: Page): string {
  const { rule, severity, message, span } = problem;
  const [start, end] = [page.positionAt(span.start), page.positionAt(span.end)];
  return JSON.stringify({
    file: page.file,
    rule,
    severity,
    message,
    line: start.line + 1,
    column: start.character + 1,
    endLine: end.line + 1,
    endColumn: end.character + 1,
    fixes: (problem.dataFixes?.() ?? problem.fixes()).map(({ title, safe }) => ({ title, safe })),
  });
}

export function asAnnotation({ rule, severity, message, span }: Problem, page: Page): string {
  const [start, end] = [page.positionAt(span.start), page.positionAt(span.end)];
  // GitHub takes columns only within one line, and counts the last one in.
  const columns = start.line === end.line && {
    col: start.character + 1,
    endColumn: Math.max(end.character, start.character + 1),
  };
  return annotation(severity === "hint" ? "notice" : severity, page.file, message, {
    line: start.line + 1,
    endLine: end.line + 1,
    ...columns,
    title: `kimi-lens ${rule}`,
  });
}

/** A workflow command of GitHub Actions. No text in it can end it, or begin another. */
export function annotation(
  level: "error" | "warning" | "notice",
  file: string,
  message: string,
  details: Record<string, string | number>,
): string {
  const escape = (text: string, special: RegExp) => inert(text.replace(special, encodeURIComponent));
  // A step may run in a subfolder, and GitHub looks for the file from the root of the checkout.
  const inCheckout = path.relative(process.env.GITHUB_WORKSPACE ?? ".", file).replaceAll(path.sep, "/");
  const properties = Object.entries<string | number>({ file: inCheckout, ...details }).map(
    ([name, value]) => `${name}=${escape(String(value), /[%\r\n:,]/g)}`,
  );
  return `::${level} ${properties.join(",")}::${escape(message, /[%\r\n]/g)}\n`;
}
