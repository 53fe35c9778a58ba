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
  /** The last version without a syntax error. */
  private last: Version | undefined;

  /** Gives what `analyze` gives. `excerptParser` has the same grammar as the parser among the options. */
  analyze(text: string, options: Options, excerptParser: CodeParser): Analysis {
    checkSize(text.length, true);
    // The grammars do not end a line at a lone carriage return.
    const parts = text.includes("\n") ? Parts.of(text, options.parser, this.last?.parts) : undefined;
    if (!parts) return analyze(text, options);
    const version = this.last && edited(this.last, parts, options, excerptParser);
    if (!version) return this.analyzeWhole(parts, options);
    this.last = version;
    return recall(version, () => this.analyzeWhole(parts, options));
  }

  private analyzeWhole(parts: Parts, options: Options): Analysis {
    const basis = basisOf(parts, options);
    const analysis = analyzeOn(basis, parts.text, options.parser);
    const { targets, canRun } = overviewOf(analysis);
    this.last = { parts, outcome: outcomeOf(analysis, parts), status: { targets, canRun }, basis };
    return analysis;
  }
}

function edited(last: Version, parts: Parts, options: Options, excerptParser: CodeParser): Version | undefined {
  const [before, after] = [new Set(last.parts.all), new Set(parts.all)];
  const removed = last.parts.all.filter((part) => !after.has(part));
  const added = parts.all.filter((part) => !before.has(part));
  const witnesses = last.outcome.clues.map(({ place }) => place.part).filter((part) => after.has(part));
  const excerpt = excerptFor(parts, { removed, added }, last.outcome.stateful, witnesses);
  const basis = basisOf(parts, options);
  if (!excerpt || !stillHolds(last.basis, basis) || !excerpt.parts.areParsedApartBy(excerptParser)) return undefined;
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
    syntaxFaults: [],
    overview: { ...status, runnable },
    comments: () => whole().comments(),
    clients: () => whole().clients?.() ?? [],
    get requests() {
      return whole().requests;
    },
    get sessionRules() {
      return whole().sessionRules;
    },
  };
}
