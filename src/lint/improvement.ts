/** Which fixes to keep, judged by the findings that they leave. It serves fixes to text and to data alike. */
import type { Severity } from "./rule";

export const MOST_PASSES = 50;
/** Each trial lints everything again, so there are only so many in a pass. */
export const MOST_TRIALS = 64;

interface Counted {
  rule: string;
  severity: Severity;
  message: string;
  /** A finding in a constant counts once for each place that uses it. */
  places?: { size: number };
}

/** Whether fixing `chosen` removed what it aimed at, and brought no error in its place. */
export function isImprovement(
  chosen: readonly Counted[],
  before: readonly Counted[],
  after: readonly Counted[],
): boolean {
  const count = (findings: readonly Counted[], test: (finding: Counted) => boolean) =>
    findings.reduce((sum, finding) => sum + (test(finding) ? (finding.places?.size ?? 1) : 0), 0);
  const change = (test: (finding: Counted) => boolean) => count(after, test) - count(before, test);
  const falls = (key: "rule" | "message") => {
    const aimedAt = new Set(chosen.map((finding) => finding[key]));
    return change((finding) => aimedAt.has(finding[key])) < 0;
  };
  const isError = ({ severity }: Counted) => severity === "error";
  // One finding can hide others of its rule, as a `oneOf` hides each `const` in it, so its own message counts too.
  return (falls("rule") || falls("message")) && change(isError) <= (chosen.some(isError) ? -1 : 0);
}

/** Tries all the choices, then the halves, the quarters and so on, until a trial gives a step. */
export function largestImprovement<Choice, Step>(
  choices: Choice[],
  trial: (group: Choice[]) => Step | undefined,
): Step | undefined {
  const groups = choices.length > 0 ? [choices] : [];
  for (const [position, group] of groups.entries()) {
    if (position === MOST_TRIALS) break;
    const step = trial(group);
    if (step) return step;
    const half = group.length >> 1;
    if (half > 0) groups.push(group.slice(0, half), group.slice(half));
  }
  return undefined;
}
