/** Lints one JSON value or one program, and gives each finding its place in the text. */
import { lint } from "../lint/lint";
import type { Location, RuleLevels, Severity } from "../lint/rule";
import type { Surroundings } from "../lint/target";
import type { Analysis, AnalysisOptions, Problem } from "./analysis";
import { readCode } from "./code/read";
import { NO_CONFIG } from "./config";
import { lift } from "./embedding";
import { readJson } from "./json/read";
import { checkSize } from "./limits";
import { type Span, contains } from "./origin";
import type { CodeFinding, Reading, SourceRequest } from "./reading";
import { Suppressions } from "./suppressions";
import { FixOffers } from "./write/fix-offers";

const SEVERITY_ORDER: Severity[] = ["error", "warning", "hint"];

export function analyzeDocument(text: string, options: AnalysisOptions): Analysis {
  const { parser, config = NO_CONFIG, kimiFile, forced, outer } = options;
  checkSize(text.length, parser !== undefined);
  const around: Surroundings = {
    url: outer?.url,
    models: outer?.models,
    kimiFile,
    forced,
    defaultModel: config.defaultModel,
    modelTable: config.modelTable,
  };
  const reading = parser ? readCode(text, parser, around, options) : readJson(text, around, options);
  let { requests, syntaxFaults } = reading;
  let problems = problemsInRequests(text, reading, options);
  if (reading.findings) problems = withCodeFindings(problems, reading.findings, config.rules);
  if (reading.strings?.length) {
    const parts = reading.strings.map(({ content, embedding, around: outer }) =>
      lift(analyzeDocument(content, { ...options, kimiFile: false, outer }), embedding),
    );
    requests = requests.concat(parts.flatMap((part) => part.requests));
    problems = problems.concat(parts.flatMap((part) => part.problems));
    // A log may have cut the string short, which is no fault of the file.
    syntaxFaults = syntaxFaults.concat(
      parts.flatMap((part) => part.syntaxFaults.map((fault) => ({ ...fault, certain: false }))),
    );
  }

  const comments = () => reading.comments();
  let sessionRules = config.rules;
  // JSON's comments are known already. Those of code take longer to find than a search of its text.
  const mayHoldComments = parser !== undefined || comments().length > 0;
  if ((requests.length > 0 || problems.length > 0) && mayHoldComments && Suppressions.mayBeIn(text)) {
    const suppressions = new Suppressions(text, comments());
    problems = problems.filter(({ rule, span }) => !suppressions.covers(rule, span));
    sessionRules = switchOff(sessionRules, suppressions.rules);
  }
  if (problems.length > 1) problems.sort((a, b) => a.span.start - b.span.start);
  const { clients, ties } = reading;
  return { text, options, requests, problems, syntaxFaults, comments, sessionRules, clients, ties };
}

export function switchOff(levels: RuleLevels, rules: Iterable<string>): RuleLevels {
  return { ...levels, ...Object.fromEntries(Array.from(rules, (rule) => [rule, "off" as const])) };
}

function problemsInRequests(
  text: string,
  reading: Reading,
  { parser, config = NO_CONFIG }: AnalysisOptions,
): Problem[] {
  const problems: Problem[] = [];
  let offers: FixOffers | undefined;
  // In code, one constant can be part of many requests, and is reported once.
  const byOrigin = parser && new Map<string, { index: number; affected: Set<SourceRequest> }>();
  for (const source of reading.requests) {
    for (const finding of lint(isDamaged(source, reading) ? { ...source, damaged: true } : source)) {
      const { rule, message, at } = finding;
      const severity = config.rules[rule] ?? finding.severity;
      if (severity === "off") continue;
      const span = locate(at, source);
      const known = byOrigin?.get(`${rule} ${span.start}`);
      const earlier = known && problems[known.index];
      const affected = (known?.affected ?? new Set<SourceRequest>()).add(source);
      const places = (earlier?.places ?? new Set<number | undefined>()).add(
        parser && source.origin(at.path.slice(0, 2))?.span.start,
      );
      if (earlier && SEVERITY_ORDER.indexOf(earlier.severity) <= SEVERITY_ORDER.indexOf(severity)) continue;
      const related = (finding.related ?? []).map((other) => ({
        span: locate(other.at, source),
        message: other.message,
      }));
      const fixes = () => (offers ??= new FixOffers(text, reading, parser?.language)).of(finding, source, affected);
      const index = known?.index ?? problems.length;
      const dataFixes = parser || reading.syntaxFaults.length > 0 ? undefined : finding.fixes;
      problems[index] = { rule, severity, message, span, related, places, fixes, dataFixes };
      byOrigin?.set(`${rule} ${span.start}`, { index, affected });
    }
  }
  return problems;
}

/** After a stray quote or bracket, the error in JSON can show far from the part that it has mangled. */
function isDamaged(source: SourceRequest, { syntaxFaults }: Reading): boolean {
  if (syntaxFaults.length === 0) return false;
  if (syntaxFaults[0]?.certain || source.origin([])?.literal?.damaged) return true;
  const { start, end } = source.span();
  return syntaxFaults.some(({ offset }) => start <= offset && offset <= end);
}

function withCodeFindings(problems: Problem[], findings: CodeFinding[], levels: RuleLevels): Problem[] {
  const inCode: Problem[] = [];
  const replaced: NonNullable<CodeFinding["replaces"]> = [];
  for (const finding of findings) {
    const severity = levels[finding.rule] ?? finding.severity;
    if (severity === "off") continue;
    inCode.push(problemInCode(finding, severity));
    replaced.push(...(finding.replaces ?? []));
  }
  return problems
    .filter((problem) => !replaced.some(({ rule, span }) => rule === problem.rule && contains(span, problem.span)))
    .concat(inCode);
}

function problemInCode({ rule, message, span, related = [], fixes }: CodeFinding, severity: Severity): Problem {
  let written: ReturnType<Problem["fixes"]> | undefined;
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
  // One constant often names the model of many calls, and it is the one thing to change.
  if (origin?.definition && !key && path.length === 1 && path[0] === "model") return origin.definition;
  const reference = item && source.origin(item);
  if (origin && reference && !contains(reference.span, origin.span)) return reference.span;
  if (origin) return (key ? origin.key : undefined) ?? origin.span;
  for (let length = path.length - 1; length > 0; length--) {
    const owner = source.origin(path.slice(0, length));
    if (owner) return owner.key ?? owner.literal?.entries[0]?.span ?? owner.span;
  }
  return source.span();
}
