/** Checks a program as it is edited, by analysing only an excerpt: what an edit can affect, and what that uses. */
import { type Analysis, type AnalysisOptions, type Problem, analyze } from "../analysis";
import type { CodeParser } from "../code/parser";
import { checkSize } from "../limits";
import { type Overview, overviewOf } from "../overview";
import type { ReadImport } from "../reading";
import { WholeText } from "../whole-text";
import { excerptFor } from "./excerpt";
import { type Outcome, merged, outcomeOf } from "./outcome";
import { Parts } from "./parts";

type Options = AnalysisOptions & { parser: CodeParser };

interface Version {
  parts: Parts;
  outcome: Outcome;
  status: Omit<Overview, "runnable">;
  basis: Basis;
}

/** What a result rests on, besides the statements of the program. */
interface Basis {
  options: Options;
  wholeText: WholeText;
  /** The text that each import led to. */
  imports: Map<string, string | undefined>;
}

const SETTINGS = ["parser", "config", "forced", "kimiFile", "testFile"] as const;

/** For one open document. */
export class CodeMemory {
  /** The last version with a syntax error and the last without, between which typing goes back and forth. */
  private readonly versions = new Map<"damaged" | "sound", Version>();

  /** Gives what `analyze` gives. `excerptParser` has the same grammar as the parser among the options. */
  analyze(text: string, options: Options, excerptParser: CodeParser): Analysis {
    checkSize(text.length, true);
    // The grammars do not end a line at a lone carriage return.
    if (!text.includes("\n")) return analyze(text, options);
    const { parser } = options;
    const kind = parser.isDamaged(text) ? "damaged" : "sound";
    const last = this.versions.get(kind);
    const parts = Parts.of(text, parser, (last ?? this.versions.get("sound"))?.parts);
    const analyzeWhole = () => {
      const basis = basisOf(parts, options);
      const analysis = analyzeOn(basis, text, parser);
      const { targets, canRun } = overviewOf(analysis);
      this.versions.set(kind, { parts, outcome: outcomeOf(analysis, parts), status: { targets, canRun }, basis });
      return analysis;
    };
    const version = last?.parts.isDamagedLike(parts) && edited(last, parts, options, excerptParser);
    if (!version) return analyzeWhole();
    this.versions.set(kind, version);
    return recall(version, analyzeWhole);
  }
}

function edited(last: Version, parts: Parts, options: Options, excerptParser: CodeParser): Version | undefined {
  const [before, after] = [new Set(last.parts.all), new Set(parts.all)];
  const removed = last.parts.all.filter((part) => !after.has(part));
  const added = parts.all.filter((part) => !before.has(part));
  const witnesses = last.outcome.clues.map(({ place }) => place.part).filter((part) => after.has(part));
  const excerpt = excerptFor(parts, { removed, added }, last.outcome.stateful, witnesses);
  const basis = basisOf(parts, options);
  if (!excerpt || !stillHolds(last.basis, basis) || !excerpt.parts.areParsedAlikeBy(excerptParser)) return undefined;
  const ofExcerpt = outcomeOf(analyzeOn(basis, excerpt.parts.text, excerptParser), excerpt.parts);
  const outcome = merged(last.outcome, ofExcerpt, excerpt.parts.all, new Set([...removed, ...excerpt.affected]));
  return outcome && { parts, outcome, status: last.status, basis };
}

function basisOf({ text }: Parts, options: Options): Basis {
  return { options, wholeText: new WholeText(text), imports: new Map() };
}

/** Asks all that was asked before, so that the new basis knows it too. */
function stillHolds(old: Basis, basis: Basis): boolean {
  return (
    SETTINGS.every((key) => old.options[key] === basis.options[key]) &&
    basis.wholeText.agreesWith(old.wholeText) &&
    [...old.imports].every(([specifier, text]) => readImport(basis, specifier)?.text === text)
  );
}

function readImport({ options, imports }: Basis, specifier: string): ReturnType<ReadImport> {
  const file = options.readImport?.(specifier);
  imports.set(specifier, file?.text);
  return file;
}

/** The result has the plain options, since a fix is tried on another text with those. */
function analyzeOn(basis: Basis, text: string, parser: CodeParser): Analysis {
  const { options, wholeText } = basis;
  const logged = { ...options, parser, wholeText, readImport: (specifier: string) => readImport(basis, specifier) };
  return { ...analyze(text, logged), options };
}

/** The findings and the overview are at hand. Fixes and all else come from the whole text, once they are asked for. */
function recall({ parts, outcome, status, basis }: Version, analyzeWhole: () => Analysis): Analysis {
  let analysis: Analysis | undefined;
  const whole = () => (analysis ??= analyzeWhole());
  const spanOf = parts.locator();
  const problems = outcome.problems.map(({ place, rule, severity, message, related }): Problem => {
    const span = spanOf(place);
    const inWhole = () => whole().problems.find((each) => each.span.start === span.start && each.rule === rule);
    return {
      rule,
      severity,
      message,
      span,
      related: related.map((other) => ({ span: spanOf(other.place), message: other.message })),
      get places() {
        return inWhole()?.places ?? new Set([span.start]);
      },
      fixes: () => inWhole()?.fixes() ?? [],
    };
  });
  const runnable = () => outcome.runnable.map(({ place }) => spanOf(place)).sort((a, b) => a.start - b.start);
  return {
    text: parts.text,
    options: basis.options,
    problems: problems.sort((a, b) => a.span.start - b.span.start),
    overview: { ...status, runnable },
    comments: () => whole().comments(),
    clients: () => whole().clients?.() ?? [],
    get requests() {
      return whole().requests;
    },
    get syntaxFaults() {
      return whole().syntaxFaults;
    },
    get sessionRules() {
      return whole().sessionRules;
    },
  };
}
