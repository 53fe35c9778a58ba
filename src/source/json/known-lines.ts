import { positionsIn } from "../../lint/survivors";
import type { Analysis, AnalysisOptions } from "../analysis";
import type { Config } from "../config";
import { analyzeDocument } from "../document";

/** Analyses the lines of one version of a file in order, and takes those that are unchanged from the version before. */
export class KnownLines {
  readonly lines: Analysis[] = [];
  private readonly earlierPositionOf: (line: string) => number;

  constructor(private readonly earlier: readonly Analysis[] = []) {
    this.earlierPositionOf = positionsIn(earlier.map(({ text }) => text));
  }

  readonly analyze = (line: string, options: AnalysisOptions): Analysis => {
    const known = this.earlier[this.earlierPositionOf(line)];
    // A line is a slice, and without a copy it would keep its version of the whole text alive.
    const analysis =
      known && judgeAlike(known.options, options) ? known : analyzeDocument(structuredClone(line), options);
    this.lines.push(analysis);
    return analysis;
  };
}

function judgeAlike(a: AnalysisOptions, b: AnalysisOptions): boolean {
  return (
    a.kimiFile === b.kimiFile &&
    a.forced === b.forced &&
    a.exact === b.exact &&
    (a.config === b.config || isSameConfig(a.config, b.config))
  );
}

/** A comment that switches a rule off gives the lines below it a new config in each version. */
function isSameConfig(a: Config | undefined, b: Config | undefined): boolean {
  return (
    a?.defaultModel === b?.defaultModel &&
    a?.modelTable === b?.modelTable &&
    JSON.stringify(a?.rules) === JSON.stringify(b?.rules)
  );
}
