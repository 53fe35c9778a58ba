/** Applies written fixes, and proves by reading the result again that they did no damage. */
import { type Analysis, type Problem, analyze } from "./analysis";
import type { Span } from "./origin";
import type { TextEdit } from "./write/entries";
import type { WrittenFix } from "./write/write-fix";

const MOST_PASSES = 50;

export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = "";
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

/** The fixes of a problem that remove it without causing a new error, even where a constant is shared. */
export function provenFixes(analysis: Analysis, problem: Problem): WrittenFix[] {
  return problem.fixes().filter((fix) => improved(analysis, [{ problem, fix }]));
}

/** Applies each problem's preferred fix, again and again, until none is left that helps. */
export function fixAll(start: Analysis, { unsafe }: { unsafe: boolean }): { analysis: Analysis; applied: number } {
  let analysis = start;
  let applied = 0;
  const usable = (problem: Problem) => problem.fixes().filter((fix) => fix.preferred && (unsafe || fix.safe));
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const step = largestImprovement(analysis, compatibleFixes(analysis, usable)) ?? firstFallback(analysis, usable);
    if (!step) break;
    analysis = step.analysis;
    applied += step.applied;
  }
  return { analysis, applied };
}

/** Where the placeholders of a fix stand once it is applied. */
export function placeholderSpans({ edits, placeholders }: WrittenFix): Span[] {
  const spans: Span[] = [];
  let shift = 0;
  for (const { start, end, text } of edits) {
    for (const placeholder of placeholders) {
      for (let at = text.indexOf(placeholder); at >= 0; at = text.indexOf(placeholder, at + 1)) {
        const isWholeString = /["']/.test(text[at - 1] ?? "") && /["']/.test(text[at + placeholder.length] ?? "");
        if (isWholeString) spans.push({ start: start + shift + at, end: start + shift + at + placeholder.length });
      }
    }
    shift += text.length - (end - start);
  }
  return spans;
}

interface Choice {
  problem: Problem;
  fix: WrittenFix;
}

interface Step {
  analysis: Analysis;
  applied: number;
}

/** Fixes that keep out of each other's text can be applied in one go. */
function compatibleFixes({ text, problems }: Analysis, usable: (problem: Problem) => WrittenFix[]): Choice[] {
  // Even cells are the places between characters, where an insertion goes; odd cells are the characters.
  const claimed = new Uint8Array(2 * text.length + 1);
  const cellsOf = ({ start, end }: Span) =>
    start === end ? claimed.subarray(2 * start, 2 * start + 1) : claimed.subarray(2 * start + 1, 2 * end);
  const tried = new Set<TextEdit[]>();
  const choices: Choice[] = [];
  for (const problem of problems) {
    const [fix] = usable(problem);
    if (!fix || tried.has(fix.edits)) continue;
    tried.add(fix.edits);
    const claims = [...fix.edits, ...fix.anchors].map(cellsOf);
    if (claims.some((cells) => cells.includes(1))) continue;
    for (const cells of claims) cells.fill(1);
    choices.push({ problem, fix });
  }
  return choices;
}

function largestImprovement(before: Analysis, choices: Choice[]): Step | undefined {
  const analysis = choices.length > 0 ? improved(before, choices) : undefined;
  if (analysis) return { analysis, applied: choices.length };
  if (choices.length < 2) return undefined;
  const half = choices.length >> 1;
  return largestImprovement(before, choices.slice(0, half)) ?? largestImprovement(before, choices.slice(half));
}

/** A fix that does damage may have crowded out one that does none. */
function firstFallback(before: Analysis, usable: (problem: Problem) => WrittenFix[]): Step | undefined {
  for (const problem of before.problems.slice(0, MOST_PASSES)) {
    const [fix] = usable(problem);
    const analysis = fix && improved(before, [{ problem, fix }]);
    if (analysis) return { analysis, applied: 1 };
  }
  return undefined;
}

function improved(before: Analysis, choices: Choice[]): Analysis | undefined {
  const after = analyze(
    applyEdits(
      before.text,
      choices.flatMap(({ fix }) => fix.edits),
    ),
    before.options,
  );
  const rules = new Set(choices.map(({ problem }) => problem.rule));
  const count = ({ problems }: Analysis, test: (problem: Problem) => boolean) =>
    problems.filter(test).reduce((sum, { places }) => sum + places.size, 0);
  const isTargeted = (problem: Problem) => rules.has(problem.rule);
  const isError = (problem: Problem) => problem.severity === "error";
  const errorsFixed = choices.some(({ problem }) => isError(problem)) ? 1 : 0;
  const isBetter =
    after.syntaxFaults.length <= before.syntaxFaults.length &&
    count(after, isTargeted) < count(before, isTargeted) &&
    count(after, isError) <= count(before, isError) - errorsFixed;
  return isBetter ? after : undefined;
}
