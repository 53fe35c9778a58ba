/** What is kept of an analysis: plain data, placed by part, so that it holds wherever its part moves. */
import type { Analysis, Problem } from "../analysis";
import type { Span } from "../origin";
import { mayRun, overviewOf } from "../overview";
import { type Part, type Parts, type Place, SCRIPT } from "./parts";

interface Placed {
  place: Place;
}

export interface KeptProblem extends Placed, Pick<Problem, "rule" | "severity" | "message"> {
  related: { place: Place; message: string }[];
}

export interface Outcome {
  problems: KeptProblem[];
  runnable: Placed[];
  /** Whose each request is, in a form to compare. */
  targets: (Placed & { key: string })[];
  clues: (Placed & { key: string })[];
  stateful: Set<string>;
}

export function outcomeOf(analysis: Analysis, parts: Parts): Outcome {
  const placed = (span: Span) => ({ place: parts.placeOf(span) });
  const { clues = [], stateful = [], sends = [] } = analysis.ties?.() ?? {};
  return {
    problems: analysis.problems.map(({ rule, severity, message, span, related }) => ({
      ...placed(span),
      rule,
      severity,
      message,
      related: related.map((other) => ({ ...placed(other.span), message: other.message })),
    })),
    runnable: overviewOf(analysis).runnable().map(placed),
    targets: analysis.requests.map((source) => ({
      ...placed(source.span()),
      key: `${source.target.kind} ${source.target.model} ${source.target.reason} ${mayRun(source)}`,
    })),
    clues: Array.from(clues, ([key, span]) => ({ ...placed(span), key })),
    stateful: new Set([SCRIPT, ...stateful, ...sends.flatMap((call) => [...parts.placeOf(call).part.declares])]),
  };
}

/**
 * The outcome for the whole file, from the one before an edit and that of an excerpt. `stale` are the parts that the
 * edit has removed or affects. Undefined if the excerpt shows that the edit reaches further than these.
 */
export function merged(
  whole: Outcome,
  ofExcerpt: Outcome,
  excerpt: readonly Part[],
  stale: ReadonlySet<Part>,
): Outcome | undefined {
  const context = new Map(excerpt.flatMap((part, index) => (stale.has(part) ? [] : [[part, index]])));
  const isStale = ({ place }: Placed) => stale.has(place.part);
  const inContext = ({ place }: Placed) => context.has(place.part);
  const isKept = (item: Placed) => !isStale(item) && !inContext(item);
  const keysOf = (items: { key: string }[]) => [...new Set(items.map(({ key }) => key))];
  /** What code outside the excerpt has a share in, or rests on. */
  const sharedIn = ({ problems, runnable, targets, clues }: Outcome) =>
    JSON.stringify(
      [
        keysOf(clues),
        keysOf(targets.filter(isStale)).sort(),
        keysOf(targets.filter(inContext)).sort(),
        problems.filter(inContext),
        runnable.filter(inContext),
      ],
      (key, value: unknown) => (key === "part" ? context.get(value as Part) : value),
    );
  const problems = whole.problems.filter(isKept);
  const reachesFurther =
    sharedIn(whole) !== sharedIn(ofExcerpt) ||
    [...ofExcerpt.stateful].some((word) => !whole.stateful.has(word)) ||
    problems.some(({ related }) => related.some(isStale));
  if (reachesFurther) return undefined;
  return {
    problems: problems.concat(ofExcerpt.problems),
    runnable: whole.runnable.filter(isKept).concat(ofExcerpt.runnable),
    targets: whole.targets.filter(isKept).concat(ofExcerpt.targets),
    clues: ofExcerpt.clues,
    stateful: whole.stateful,
  };
}
