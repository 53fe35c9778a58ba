import type { Analysis, AnalysisOptions } from "../analysis";
import type { Config } from "../config";
import { analyzeDocument } from "../document";

/** When more lines in a row are gone, those after them are analysed again. */
const MOST_REMOVED = 16;

/** Analyses the lines of one version of a file in order, and takes those that are unchanged from the version before. */
export class KnownLines {
  readonly lines: Analysis[] = [];
  private next = 0;

  constructor(private readonly earlier: readonly Analysis[] = []) {}

  readonly analyze = (line: string, options: AnalysisOptions): Analysis => {
    const known = this.take(line);
    // A line is a slice, and without a copy it would keep its version of the whole text alive.
    const analysis =
      known && judgeAlike(known.options, options) ? known : analyzeDocument(structuredClone(line), options);
    this.lines.push(analysis);
    return analysis;
  };

  private take(line: string): Analysis | undefined {
    const limit = Math.min(this.next + MOST_REMOVED, this.earlier.length);
    for (let index = this.next; index < limit; index++) {
      if (this.earlier[index]?.text !== line) continue;
      this.next = index + 1;
      return this.earlier[index];
    }
    return undefined;
  }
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
