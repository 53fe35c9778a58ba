/** JSON Lines. Each line is a document of its own, so a broken one hides nothing in the others. */
import { t } from "@vscode/l10n";
import type { Analysis, AnalysisOptions, Problem } from "../analysis";
import { NO_CONFIG } from "../config";
import { analyzeDocument, switchOff } from "../document";
import { lift, shiftedBy } from "../embedding";
import { LimitError, checkSize } from "../limits";
import type { Span } from "../origin";
import type { SourceRequest, SyntaxFault } from "../reading";
import { directiveIn } from "../suppressions";
import { KnownLines } from "./known-lines";

const NO_DATA = /^\s*($|#|\/\/|\/\*.*\*\/\s*$)/;

/** Takes the lines of one file in order, and holds on to none of them. */
export class LineAnalyzer {
  private inFile: AnalysisOptions;
  private onNextLine: string[] = [];
  private opening: "unread" | "lone bracket" | "past" = "unread";

  constructor(
    options: AnalysisOptions,
    private readonly analyzeLine = analyzeDocument,
  ) {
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
      return this.analyzeLine(line, options);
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
  const { jsonMemory } = options;
  const known = jsonMemory && new KnownLines(jsonMemory.lines);
  const analyzer = new LineAnalyzer(options, known?.analyze);
  const requests: SourceRequest[] = [];
  const problems: Problem[] = [];
  const syntaxFaults: SyntaxFault[] = [];
  const comments: Span[] = [];
  let index = 0;
  for (const line of text.split("\n")) {
    // Files that were joined end to end have a byte order mark wherever one began.
    const bom = line.startsWith("\uFEFF") ? 1 : 0;
    const content = line.slice(bom, line.endsWith("\r") ? -1 : undefined);
    const analysis = analyzer.next(content);
    if (analysis) {
      const lifted = lift(analysis, shiftedBy(index + bom));
      for (const request of lifted.requests) requests.push(request);
      for (const problem of lifted.problems) problems.push(problem);
      for (const comment of lifted.comments()) comments.push(comment);
      if (lifted.syntaxFaults[0]) syntaxFaults.push(lifted.syntaxFaults[0]);
    } else if (content.trim() !== "") {
      comments.push({ start: index, end: index + bom + content.length });
    }
    index += line.length + 1;
  }
  if (jsonMemory) jsonMemory.lines = known?.lines;
  return {
    text,
    options: { ...options, language: "jsonl" },
    requests,
    problems,
    syntaxFaults,
    comments: () => comments,
    sessionRules: (options.config ?? NO_CONFIG).rules,
  };
}

function without(options: AnalysisOptions, rules: string[]): AnalysisOptions {
  if (rules.length === 0) return options;
  const { config = NO_CONFIG } = options;
  return { ...options, config: { ...config, rules: switchOff(config.rules, rules) } };
}
