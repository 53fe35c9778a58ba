/** One text, read and linted: its requests, and its findings with their places and fixes. */
import type { Parser } from "@vscode/tree-sitter-wasm";
import type { Fix } from "../lint/edits";
import { lint } from "../lint/lint";
import type { Finding, Location, Severity } from "../lint/rule";
import type { Surroundings } from "../lint/target";
import { readCode } from "./code/read";
import { type Config, NO_CONFIG } from "./config";
import { readJson } from "./json/read";
import { checkSize } from "./limits";
import { type Span, contains } from "./origin";
import type { SourceRequest, SyntaxFault } from "./reading";
import { suppressionsIn } from "./suppressions";
import { Layout } from "./write/layout";
import { type Canvas, type WrittenFix, writeFix } from "./write/write-fix";

export interface AnalysisOptions extends Pick<Surroundings, "kimiFile" | "forced"> {
  /** A parser for the text's language. Without one, the text is JSON. */
  parser?: Parser;
  config?: Config;
  /** Keeps integers above 2^53 whole, for a request that will be sent. */
  exact?: boolean;
}

export interface Problem {
  rule: string;
  severity: Severity;
  message: string;
  span: Span;
  related: { span: Span; message: string }[];
  /** The fixes that can be written into this text, preferred first. */
  fixes(): WrittenFix[];
}

export interface Analysis {
  text: string;
  options: AnalysisOptions;
  requests: SourceRequest[];
  /** In text order. */
  problems: Problem[];
  syntaxFaults: SyntaxFault[];
}

const SEVERITY_ORDER: Severity[] = ["error", "warning", "hint"];

/** The text has no byte order mark. Throws a `LimitError` past the limits of size and nesting. */
export function analyze(text: string, options: AnalysisOptions = {}): Analysis {
  const { parser, config = NO_CONFIG, kimiFile, forced, exact = false } = options;
  checkSize(text.length, parser !== undefined);
  const around = { kimiFile, forced, defaultModel: config.defaultModel };
  const reading = parser ? readCode(text, parser, around) : readJson(text, around, exact);

  let canvas: Canvas | undefined;
  let isSuppressed: ReturnType<typeof suppressionsIn> | undefined;
  const written = new WeakMap<Fix, { branch: object | undefined; fix: WrittenFix | undefined }>();
  const fixesOf = (finding: Finding, source: SourceRequest) => {
    const branch = branchOf(finding.at, source);
    return (finding.fixes?.() ?? []).flatMap((fix) => {
      canvas ??= { layout: new Layout(text, reading.comments()), isJson: !parser };
      let known = written.get(fix);
      if (!known || known.branch !== branch)
        written.set(fix, (known = { branch, fix: writeFix(fix, source, canvas, branch) }));
      return known.fix ?? [];
    });
  };

  // One constant can be part of many requests, and is reported once.
  const byOrigin = new Map<string, Problem>();
  for (const source of reading.requests) {
    for (const finding of lint(source)) {
      const { rule, message } = finding;
      const severity = config.rules[rule] ?? finding.severity;
      if (severity === "off") continue;
      const span = locate(finding.at, source);
      const key = `${rule} ${span.start}`;
      const earlier = byOrigin.get(key);
      if (earlier && SEVERITY_ORDER.indexOf(earlier.severity) <= SEVERITY_ORDER.indexOf(severity)) continue;
      if ((isSuppressed ??= suppressionsIn(text, reading))(rule, span)) continue;
      const related = (finding.related ?? []).map((other) => ({
        span: locate(other.at, source),
        message: other.message,
      }));
      byOrigin.set(key, { rule, severity, message, span, related, fixes: () => fixesOf(finding, source) });
    }
  }
  const problems = [...byOrigin.values()].sort((a, b) => a.span.start - b.span.start);
  return { text, options, requests: reading.requests, problems, syntaxFaults: reading.syntaxFaults };
}

/** Where a path is not written, as with a missing key, the first key of the nearest thing that is. */
function locate({ path, key, item }: Location, source: SourceRequest): Span {
  const origin = source.origin(path);
  const reference = item && source.origin(item);
  if (origin && reference && !contains(reference.span, origin.span)) return reference.span;
  if (origin) return (key ? origin.key : undefined) ?? origin.span;
  for (let length = path.length - 1; length > 0; length--) {
    const owner = source.origin(path.slice(0, length));
    if (owner) return owner.key ?? owner.literal?.entries[0]?.span ?? owner.span;
  }
  return source.span();
}

/** The branch in which the list item with the finding is added to its list. */
function branchOf({ path }: Location, source: SourceRequest): object | undefined {
  const origin = source.origin(path.slice(0, path[2] === "tool_calls" && path.length > 3 ? 4 : 2));
  return origin?.entry?.code?.branch;
}
