/** `kimi-lens-ignore RULE` silences the next line, and `kimi-lens-ignore-file RULE` the whole file. */
import type { Span } from "./origin";
import type { Reading } from "./reading";

const DIRECTIVE = /kimi-lens-ignore(-file)?((?:[ \t,]+[a-z]+(?:-[a-z]+)+)+)/;

export class Suppressions {
  /** Every rule that a comment names. */
  readonly rules = new Set<string>();
  private readonly inFile = new Set<string>();
  private readonly onLines = new Set<string>();

  constructor(
    private readonly text: string,
    reading: Reading,
  ) {
    if ((reading.requests.length === 0 && !reading.findings?.length) || !text.includes("kimi-lens-ignore")) return;
    for (const comment of reading.comments()) {
      const [, wholeFile, rules = ""] = DIRECTIVE.exec(text.slice(comment.start, comment.end)) ?? [];
      const nextLine = text.indexOf("\n", comment.end - 1) + 1;
      for (const rule of rules.split(/[\s,]+/).filter(Boolean)) {
        this.rules.add(rule);
        if (wholeFile) this.inFile.add(rule);
        else if (nextLine > 0) this.onLines.add(`${rule} ${nextLine}`);
      }
    }
  }

  covers(rule: string, { start }: Span): boolean {
    return (
      this.rules.has(rule) &&
      (this.inFile.has(rule) || this.onLines.has(`${rule} ${this.text.lastIndexOf("\n", start) + 1}`))
    );
  }
}
