/** `kimi-lens-ignore RULE` silences the next line, and `kimi-lens-ignore-file RULE` the whole file. */
import type { Span } from "./origin";
import type { Reading } from "./reading";

const DIRECTIVE = /kimi-lens-ignore(-file)?((?:[ \t,]+[a-z]+(?:-[a-z]+)+)+)/;

export function suppressionsIn(text: string, reading: Reading): (rule: string, span: Span) => boolean {
  if (!text.includes("kimi-lens-ignore")) return () => false;
  const inFile = new Set<string>();
  const onLines = new Set<string>();
  for (const comment of reading.comments()) {
    const [, wholeFile, rules = ""] = DIRECTIVE.exec(text.slice(comment.start, comment.end)) ?? [];
    const nextLine = text.indexOf("\n", comment.end - 1) + 1;
    for (const rule of rules.split(/[\s,]+/)) {
      if (wholeFile) inFile.add(rule);
      else if (nextLine > 0) onLines.add(`${rule} ${nextLine}`);
    }
  }
  return (rule, { start }) =>
    inFile.has(rule) || (onLines.size > 0 && onLines.has(`${rule} ${text.lastIndexOf("\n", start) + 1}`));
}
