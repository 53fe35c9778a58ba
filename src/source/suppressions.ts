/** `kimi-lens-ignore RULE` silences the next line, and `kimi-lens-ignore-file RULE` the whole file. */
import type { Span } from "./origin";

const DIRECTIVE = /kimi-lens-ignore(-file)?((?:[ \t,]+[a-z]+(?:-[a-z]+)+)+)/;

export function directiveIn(comment: string): { wholeFile: boolean; rules: string[] } {
  const [, wholeFile, rules = ""] = DIRECTIVE.exec(comment) ?? [];
  return { wholeFile: wholeFile !== undefined, rules: rules.split(/[\s,]+/).filter(Boolean) };
}

export class Suppressions {
  /** Every rule that a comment names. */
  readonly rules = new Set<string>();
  private readonly inFile = new Set<string>();
  private readonly onLines = new Set<string>();
  /** The line that was last asked about, since one line can be long and hold many findings. */
  private line: Span = { start: 0, end: -1 };

  static mayBeIn(text: string): boolean {
    return text.includes("kimi-lens-ignore");
  }

  constructor(
    private readonly text: string,
    comments: Span[],
  ) {
    for (const comment of comments) {
      const { wholeFile, rules } = directiveIn(text.slice(comment.start, comment.end));
      for (const rule of rules) {
        const nextLine = text.indexOf("\n", comment.end - 1) + 1;
        this.rules.add(rule);
        if (wholeFile) this.inFile.add(rule);
        else if (nextLine > 0) this.onLines.add(`${rule} ${nextLine}`);
      }
    }
  }

  covers(rule: string, { start }: Span): boolean {
    return this.rules.has(rule) && (this.inFile.has(rule) || this.onLines.has(`${rule} ${this.lineStart(start)}`));
  }

  private lineStart(offset: number): number {
    if (offset < this.line.start || offset > this.line.end) {
      const end = this.text.indexOf("\n", offset);
      this.line = { start: this.text.lastIndexOf("\n", offset) + 1, end: end < 0 ? Infinity : end };
    }
    return this.line.start;
  }
}
