/** From our results to the protocol's types. */
import path from "node:path";
import { pathToFileURL } from "node:url";
import {
  type CodeAction,
  CodeActionKind,
  type Diagnostic,
  DiagnosticSeverity,
  type Range,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Problem } from "../source/analysis";
import { applyEdits, placeholderSpans } from "../source/apply-fixes";
import type { Span } from "../source/origin";
import type { WrittenFix } from "../source/write/write-fix";
import { COMMANDS } from "./protocol";

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  hint: DiagnosticSeverity.Hint,
};

export class Converter {
  private readonly rulePages: string;

  /** `skipped` is the length of a byte order mark that the editor sent and the analysis did not see. */
  constructor(
    private readonly document: TextDocument,
    private readonly skipped: number,
    packageFolder: string,
  ) {
    this.rulePages = pathToFileURL(path.join(packageFolder, "docs", "rules")).href;
  }

  range({ start, end }: Span, document = this.document): Range {
    return { start: document.positionAt(start + this.skipped), end: document.positionAt(end + this.skipped) };
  }

  span({ start, end }: Range): Span {
    return { start: this.document.offsetAt(start) - this.skipped, end: this.document.offsetAt(end) - this.skipped };
  }

  diagnostic({ rule, severity, message, span, related }: Problem): Diagnostic {
    return {
      source: "kimi-lens",
      code: rule,
      codeDescription: { href: `${this.rulePages}/${rule}.md` },
      severity: SEVERITIES[severity],
      message,
      range: this.range(span),
      relatedInformation: related.map((other) => ({
        location: { uri: this.document.uri, range: this.range(other.span) },
        message: other.message,
      })),
    };
  }

  codeAction(problem: Problem, fix: WrittenFix, canSelect: boolean): CodeAction {
    const { uri } = this.document;
    const placeholders = canSelect ? placeholderSpans(fix) : [];
    const action: CodeAction = {
      title: fix.title,
      kind: CodeActionKind.QuickFix,
      diagnostics: [this.diagnostic(problem)],
      isPreferred: fix.preferred,
      edit: { changes: { [uri]: fix.edits.map((edit) => ({ range: this.range(edit), newText: edit.text })) } },
    };
    if (placeholders.length === 0) return action;
    const text = this.document.getText();
    const after = TextDocument.create(
      uri,
      "",
      0,
      text.slice(0, this.skipped) + applyEdits(text.slice(this.skipped), fix.edits),
    );
    return {
      ...action,
      command: {
        title: fix.title,
        command: COMMANDS.select,
        arguments: [uri, placeholders.map((span) => this.range(span, after))],
      },
    };
  }
}
