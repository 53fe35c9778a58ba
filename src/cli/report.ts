/** What `check` prints. Findings go out as they come, so that a long run holds none of them. */
import { t } from "@vscode/l10n";
import { type Position, TextDocument } from "vscode-languageserver-textdocument";
import { type Analysis, certainFaults } from "../source/analysis";
import { type Page, annotation, asAnnotation, asJson, asText } from "./formats";
import { Progress } from "./progress";
import { EXIT, complain } from "./terminal";

export const FORMATS = ["text", "json", "github"] as const;

/** A file that is not JSON Lines at all would otherwise fill the screen. */
const MOST_BROKEN_LINES = 50;

export function lineAndColumn(document: Pick<Page, "positionAt">, offset: number): string {
  const { line, character } = document.positionAt(offset);
  return `${line + 1}:${character + 1}`;
}

export class Report {
  readonly progress = new Progress(process.stderr);
  readonly totals = { files: 0, fixed: 0, error: 0, warning: 0, hint: 0 };
  /** By file, how many faults kept it from being read whole. */
  private readonly faults = new Map<string, number>();
  private pending = "";
  private hasFindings = false;

  constructor(private readonly format: (typeof FORMATS)[number]) {}

  /** With `line`, the analysis is of that one line of the file, counting from 0. */
  add(file: string, analysis: Analysis, line?: number): void {
    const { text, problems, syntaxFaults, options } = analysis;
    if (problems.length === 0 && syntaxFaults.length === 0) return;
    const document = line === undefined ? TextDocument.create(file, "", 0, text) : undefined;
    const positionAt = (offset: number) => document?.positionAt(offset) ?? { line: line ?? 0, character: offset };
    const page = { file, text, positionAt };
    for (const problem of problems) {
      this.totals[problem.severity]++;
      if (this.format === "json") this.pending += (this.hasFindings ? "," : "[") + asJson(problem, page);
      else this.pending += this.format === "text" ? asText(problem, page) : asAnnotation(problem, page);
      this.hasFindings = true;
    }
    // Findings may hide behind a syntax error. The errors after a document's first mostly follow from it.
    for (const { offset, message, isLimit } of certainFaults(analysis).slice(
      0,
      options.language === "jsonl" ? undefined : 1,
    ))
      this.unreadable(file, isLimit ? message : t("It is not valid JSON: {0}.", message), positionAt(offset));
  }

  /** Our grammar may be at fault, so it is no error. But a file with a part that was passed over is not simply clean. */
  noteUnparsedCode(file: string, { text, syntaxFaults }: Analysis): void {
    const [fault] = syntaxFaults;
    if (!fault || fault.certain) return;
    const place = lineAndColumn(TextDocument.create(file, "", 0, text), fault.offset);
    this.progress.clear();
    complain(`${file}:${place}: ${t("This could not be parsed, so the statement around it was not checked.")}`);
  }

  unreadable(file: string, cause: string, at?: Position): void {
    const count = (this.faults.get(file) ?? 0) + 1;
    this.faults.set(file, count);
    if (at && count > MOST_BROKEN_LINES) return;
    this.progress.clear();
    complain(at ? `${file}:${at.line + 1}:${at.character + 1}: ${cause}` : `${file}: ${cause}`);
    if (this.format === "github")
      this.pending += annotation("error", file, cause, { ...(at && { line: at.line + 1 }), title: "kimi-lens" });
  }

  /** Resolves once the reader has taken the output, which keeps it from piling up before a slow one. */
  async flush(): Promise<void> {
    const output = this.pending;
    if (output === "") return;
    this.pending = "";
    this.progress.clear();
    await new Promise((resolve) => process.stdout.write(output, resolve));
  }

  /** Ends a run that cannot go on. What was printed is still a whole JSON array. */
  async abandon(): Promise<void> {
    this.progress.clear();
    if (this.format === "json" && this.hasFindings) this.pending += "]\n";
    await this.flush();
  }

  /** Returns the exit code. */
  async finish(): Promise<number> {
    this.progress.clear();
    for (const [file, count] of this.faults)
      if (count > MOST_BROKEN_LINES) complain(`${file}: ${t("More broken lines: {0}.", count - MOST_BROKEN_LINES)}`);
    this.pending += this.format !== "json" ? `${this.summary()}\n` : this.hasFindings ? "]\n" : "[]\n";
    await this.flush();
    return this.faults.size > 0 ? EXIT.unusable : this.totals.error > 0 ? EXIT.problem : EXIT.fine;
  }

  private summary(): string {
    const { files, fixed, error, warning, hint } = this.totals;
    return [
      t("Files checked: {0}.", files),
      this.hasFindings || this.faults.size > 0
        ? t("Errors: {0}. Warnings: {1}. Hints: {2}.", error, warning, hint)
        : t("No problems."),
      ...(fixed > 0 ? [t("Fixes applied: {0}.", fixed)] : []),
      ...(this.faults.size > 0 ? [t("Could not be checked in full: {0}.", this.faults.size)] : []),
    ].join(" ");
  }
}
