/** One text, read and linted: its requests, and its findings with their places and fixes. */

import { lint } from "../lint/lint";
import type { Location, RuleLevels, Severity } from "../lint/rule";
import type { Surroundings } from "../lint/target";
import type { CodeParser } from "./code/parser";
import { readCode } from "./code/read";
import { type Config, NO_CONFIG } from "./config";
import { readJson } from "./json/read";
import type { Language } from "./languages";
import { checkSize } from "./limits";
import { type Span, contains } from "./origin";
import type { CodeFinding, ReadImport, SourceRequest, SyntaxFault } from "./reading";
import { Suppressions } from "./suppressions";
import { FixOffers } from "./write/fix-offers";
import type { WrittenFix } from "./write/write-fix";

export interface AnalysisOptions extends Pick<Surroundings, "kimiFile" | "forced"> {
  /** Without it, the text is in the parser's language, or JSON if there is no parser. */
  language?: Language;
  parser?: CodeParser;
  /** Without it, whatever is imported is unknown. */
  readImport?: ReadImport;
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
  /** Where the item at fault is put into a list. A constant can be put into several, each of which needs a fix. */
  places: Set<number | undefined>;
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
  /** The levels for a session from this text: the config's, with every rule that a comment ignores switched off. */
  sessionRules: RuleLevels;
}

const SEVERITY_ORDER: Severity[] = ["error", "warning", "hint"];

/** The text has no byte order mark. Throws a `LimitError` past the limits of size and nesting. */
export function analyze(text: string, options: AnalysisOptions = {}): Analysis {
  const { parser, config = NO_CONFIG, kimiFile, forced, exact = false } = options;
  checkSize(text.length, parser !== undefined);
  const around = { kimiFile, forced, defaultModel: config.defaultModel };
  const reading = parser ? readCode(text, parser, around, options.readImport) : readJson(text, around, exact);

  const offers = new FixOffers(text, reading, parser?.language);
  const suppressions = new Suppressions(text, reading);
  // One constant can be part of many requests, and is reported once.
  const byOrigin = new Map<string, { problem: Problem; affected: Set<SourceRequest> }>();
  for (const source of reading.requests) {
    for (const finding of lint(source)) {
      const { rule, message, at } = finding;
      const severity = config.rules[rule] ?? finding.severity;
      if (severity === "off") continue;
      const span = locate(at, source);
      if (suppressions.covers(rule, span)) continue;
      const key = `${rule} ${span.start}`;
      const earlier = byOrigin.get(key);
      const affected = (earlier?.affected ?? new Set<SourceRequest>()).add(source);
      const places = (earlier?.problem.places ?? new Set<number | undefined>()).add(
        source.origin(at.path.slice(0, 2))?.span.start,
      );
      if (earlier && SEVERITY_ORDER.indexOf(earlier.problem.severity) <= SEVERITY_ORDER.indexOf(severity)) continue;
      const related = (finding.related ?? []).map((other) => ({
        span: locate(other.at, source),
        message: other.message,
      }));
      const fixes = () => offers.of(finding, source, affected);
      byOrigin.set(key, { problem: { rule, severity, message, span, related, places, fixes }, affected });
    }
  }
  const problems = Array.from(byOrigin.values(), ({ problem }) => problem);
  for (const finding of reading.findings ?? []) {
    const severity = config.rules[finding.rule] ?? finding.severity;
    if (severity !== "off" && !suppressions.covers(finding.rule, finding.span))
      problems.push(problemInCode(finding, severity));
  }
  problems.sort((a, b) => a.span.start - b.span.start);
  const sessionRules = {
    ...config.rules,
    ...Object.fromEntries(Array.from(suppressions.rules, (rule) => [rule, "off" as const])),
  };
  return { text, options, requests: reading.requests, problems, syntaxFaults: reading.syntaxFaults, sessionRules };
}

/** JSON has no valid form that we cannot read, so a syntax error in it is certain. In code, our grammar may be at fault. */
export function certainFault({ options, syntaxFaults }: Analysis): SyntaxFault | undefined {
  return options.parser ? undefined : syntaxFaults[0];
}

function problemInCode({ rule, message, span, related = [], fixes }: CodeFinding, severity: Severity): Problem {
  let written: WrittenFix[] | undefined;
  const write = () =>
    (fixes?.() ?? []).map((fix, rank) => ({
      preferred: rank === 0,
      anchors: [],
      placeholders: [],
      ...fix,
      edits: fix.edits.toSorted((a, b) => a.start - b.start),
    }));
  return { rule, severity, message, span, related, places: new Set([span.start]), fixes: () => (written ??= write()) };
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
