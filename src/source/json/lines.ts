/** JSON Lines. Each line is a document of its own, so a broken one hides nothing in the others. */
import { t } from "@vscode/l10n";
import type { Analysis, AnalysisOptions } from "../analysis";
import { NO_CONFIG } from "../config";
import { analyzeDocument, switchOff } from "../document";
import { type Lifted, lift, shiftedBy } from "../embedding";
import { LimitError, checkSize } from "../limits";
import type { Span } from "../origin";
import { directiveIn } from "../suppressions";

const NO_DATA = /^\s*($|#|\/\/|\/\*.*\*\/\s*$)/;

/** Takes the lines of one file in order, and holds on to none of them. */
export class LineAnalyzer {
  private inFile: AnalysisOptions;
  private onNextLine: string[] = [];
  private opening: "unread" | "lone bracket" | "past" = "unread";

  constructor(options: AnalysisOptions) {
    this.inFile = { ...options, language: "json", isLine: true };
  }

  /** Undefined for a blank line or a comment. A line past a limit is a broken line. */
  next(line: string): Analysis | undefined {
    if (!line.startsWith("{") && NO_DATA.test(line)) {
      const { wholeFile, rules } = directiveIn(line);
      this.onNextLine = wholeFile ? [] : rules;
      if (wholeFile) this.inFile = without(this.inFile, rules);
      return undefined;
    }
    if (this.opening !== "past") this.checkOpening(line);
    const options = without(this.inFile, this.onNextLine);
    if (options !== this.inFile) this.onNextLine = [];
    try {
      return analyzeDocument(line, options);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      const syntaxFaults = [{ offset: 0, message: error.message, certain: true, isLimit: true }];
      return { text: line, options, requests: [], problems: [], syntaxFaults, comments: () => [], sessionRules: {} };
    }
  }

  /** Otherwise every line of such a file would be reported as broken, and none of them is. */
  private checkOpening(line: string): void {
    if (this.opening === "lone bracket" && /^\s/.test(line))
      throw new Error(t("It is JSON spread over many lines, and not JSON Lines. Give it a name that ends in .json."));
    this.opening = this.opening === "unread" && /^[[{]\s*$/.test(line) ? "lone bracket" : "past";
  }
}

export function analyzeLines(text: string, options: AnalysisOptions): Analysis {
  checkSize(text.length, false);
  const analyzer = new LineAnalyzer(options);
  const parts: Lifted[] = [];
  const comments: Span[] = [];
  let index = 0;
  for (const line of text.split("\n")) {
    // Files that were joined end to end have a byte order mark wherever one began.
    const bom = line.startsWith("\uFEFF") ? 1 : 0;
    const content = line.slice(bom, line.endsWith("\r") ? -1 : undefined);
    const analysis = analyzer.next(content);
    if (analysis) parts.push(lift(analysis, shiftedBy(index + bom)));
    else if (content.trim() !== "") comments.push({ start: index, end: index + bom + content.length });
    index += line.length + 1;
  }
  return {
    text,
    options: { ...options, language: "jsonl" },
    requests: parts.flatMap((part) => part.requests),
    problems: parts.flatMap((part) => part.problems),
    syntaxFaults: parts.flatMap((part) => part.syntaxFaults.slice(0, 1)),
    comments: () => [...comments, ...parts.flatMap((part) => part.comments())].sort((a, b) => a.start - b.start),
    sessionRules: (options.config ?? NO_CONFIG).rules,
  };
}

function without(options: AnalysisOptions, rules: string[]): AnalysisOptions {
  if (rules.length === 0) return options;
  const { config = NO_CONFIG } = options;
  return { ...options, config: { ...config, rules: switchOff(config.rules, rules) } };
}
