/** From a check to what the editor shows of it. */
import path from "node:path";
import { pathToFileURL } from "node:url";
import { t } from "@vscode/l10n";
import { type Diagnostic, DiagnosticSeverity, DiagnosticTag } from "vscode-languageserver";
import { type Analysis, type Problem, certainFaults } from "../source/analysis";
import type { Span } from "../source/origin";
import { overviewOf } from "../source/overview";
import type { Checked } from "./checker";
import { SOURCE, type Status, type Summary } from "./protocol";
import type { TextMap } from "./text-map";

export const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  hint: DiagnosticSeverity.Hint,
};
/** Editors strike these through. */
const DEPRECATED = new Set(["deprecated-parameter", "retired-model"]);
/** Editors fade these, which is right only while they are hints: Kimi passes over the text, and no harm comes of it. */
const UNNECESSARY = new Set(["ignored-parameter", "schema-not-enforced", "invalid-thinking"]);

export class Diagnostics {
  private readonly rulePages: string;

  constructor(packageFolder: string) {
    this.rulePages = pathToFileURL(path.join(packageFolder, "docs", "rules")).href;
  }

  /** By URI, with an entry for every document of the unit. */
  of({ unit, map, analysis, capture, error, isIgnored }: Checked): Map<string, Diagnostic[]> {
    const byUri = new Map(unit.documents.map(({ uri }) => [uri, [] as Diagnostic[]]));
    const add = (span: Span, severity: keyof typeof SEVERITIES, message: string, code?: string) => {
      const { uri, range } = map.location(span);
      byUri.get(uri)?.push({ source: SOURCE, code, severity: SEVERITIES[severity], message, range });
    };
    for (const problem of analysis?.problems ?? []) {
      const { uri, range } = map.location(problem.span);
      byUri.get(uri)?.push(this.ofProblem(problem, map, range));
    }
    for (const { span, message } of analysis ? brokenLines(analysis) : []) add(span, "error", message);
    for (const { span, severity, message, kind } of capture?.problems ?? []) add(span, severity, message, kind);
    // Without it, a file that was not checked would look clean.
    if (error !== undefined && !isIgnored) add({ start: 0, end: 0 }, "warning", t("Not checked: {0}", error));
    return byUri;
  }

  ofProblem(problem: Problem, map: TextMap, range = map.location(problem.span).range): Diagnostic {
    const { rule, severity, message, related } = problem;
    return {
      source: SOURCE,
      code: rule,
      codeDescription: { href: `${this.rulePages}/${rule}.md` },
      severity: SEVERITIES[severity],
      message,
      range,
      tags: tagsOf(problem),
      relatedInformation: related.map((other) => ({ location: map.location(other.span), message: other.message })),
    };
  }
}

export function statusOf({ unit, analysis, error }: Checked): Status {
  const { targets = [], canRun = false } = analysis ? overviewOf(analysis) : {};
  return { uri: unit.uri, targets, error, canRun };
}

export function summaryOf(checked: Checked): Summary {
  const [worst] = checked.analysis?.problems.toSorted((a, b) => SEVERITIES[a.severity] - SEVERITIES[b.severity]) ?? [];
  return { ...statusOf(checked), worst: worst && checked.map.location(worst.span).range };
}

function tagsOf({ rule, severity }: Problem): DiagnosticTag[] | undefined {
  if (DEPRECATED.has(rule)) return [DiagnosticTag.Deprecated];
  return severity === "hint" && UNNECESSARY.has(rule) ? [DiagnosticTag.Unnecessary] : undefined;
}

/** Editors report the syntax errors of JSON and of code themselves, but not those of JSON Lines. */
function brokenLines(analysis: Analysis): { span: Span; message: string }[] {
  if (analysis.options.language !== "jsonl") return [];
  const { text, requests } = analysis;
  if (requests.length > 0 && requests.every(({ target }) => target.kind === "foreign")) return [];
  return certainFaults(analysis).map(({ offset, message, isLimit }) => {
    const isPastLine = /^[\r\n]?$/.test(text.charAt(offset));
    const start = isPastLine ? Math.max(0, offset - 1) : offset;
    return {
      span: { start, end: start + 1 },
      message: isLimit ? message : t("This line is not valid JSON: {0}.", message),
    };
  });
}
