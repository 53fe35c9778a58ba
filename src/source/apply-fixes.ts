/** Applies written fixes, and proves by reading the result again that they did no damage. */
import { MOST_PASSES, MOST_TRIALS, isImprovement, largestImprovement } from "../lint/improvement";
import { type Analysis, type Problem, analyze } from "./analysis";
import { liftFix } from "./embedding";
import type { Span } from "./origin";
import type { TextEdit } from "./write/entries";
import type { WrittenFix } from "./write/write-fix";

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
  const { inner } = problem;
  if (inner) return provenFixes(inner.analysis, inner.problem).flatMap((fix) => liftFix(fix, inner.embedding) ?? []);
  return problem.fixes().filter((fix) => improved(analysis, [{ problem, fix }]));
}

export interface Fixed {
  analysis: Analysis;
  applied: number;
  /** The edits of each pass, which refer to the text that the pass before it left. */
  passes: TextEdit[][];
}

/** Applies each problem's preferred fix, again and again, until none is left that helps. */
export function fixAll(start: Analysis, { unsafe }: { unsafe: boolean }): Fixed {
  if (start.options.language === "jsonl") return fixEachLine(start, unsafe);
  const fixed: Fixed = { analysis: start, applied: 0, passes: [] };
  const usable = (problem: Problem) => problem.fixes().filter((fix) => fix.preferred && (unsafe || fix.safe));
  while (fixed.passes.length < MOST_PASSES && fixed.analysis.problems.length > 0) {
    const before = fixed.analysis;
    const choices = compatibleFixes(before, usable);
    const step =
      largestImprovement(choices, (group) => improved(before, group)) ?? firstFallback(before, usable, choices);
    if (!step) break;
    fixed.analysis = step.analysis;
    fixed.applied += step.applied;
    fixed.passes.push(step.edits);
  }
  return fixed;
}

/** No line depends on another, so a fix is proved on its own line. */
function fixEachLine(start: Analysis, unsafe: boolean): Fixed {
  const lines = new Map(start.problems.flatMap(({ inner }) => (inner ? [[inner.analysis, inner.embedding]] : [])));
  const edits: TextEdit[] = [];
  let applied = 0;
  for (const [line, embedding] of lines) {
    const fixed = fixAll(line, { unsafe });
    const edit = embedding.edit({ start: 0, end: line.text.length, text: fixed.analysis.text });
    if (fixed.applied === 0 || !edit) continue;
    edits.push(edit);
    applied += fixed.applied;
  }
  if (applied === 0) return { analysis: start, applied, passes: [] };
  return { analysis: analyze(applyEdits(start.text, edits), start.options), applied, passes: [edits] };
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
  edits: TextEdit[];
}

/** Fixes that keep out of each other's text can be applied in one go. */
function compatibleFixes({ text, problems }: Analysis, usable: (problem: Problem) => WrittenFix[]): Choice[] {
  const [only, other] = problems;
  if (only && !other)
    return usable(only)
      .map((fix) => ({ problem: only, fix }))
      .slice(0, 1);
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

/** A fix that does damage may have crowded out one that does none. */
function firstFallback(
  before: Analysis,
  usable: (problem: Problem) => WrittenFix[],
  tried: Choice[],
): Step | undefined {
  const seen = new Set(tried.map(({ fix }) => fix.edits));
  for (const problem of before.problems) {
    const [fix] = usable(problem);
    if (!fix || seen.has(fix.edits)) continue;
    const step = improved(before, [{ problem, fix }]);
    if (step || seen.add(fix.edits).size > tried.length + MOST_TRIALS) return step;
  }
  return undefined;
}

function improved(before: Analysis, choices: Choice[]): Step | undefined {
  const edits = choices.flatMap(({ fix }) => fix.edits).sort((a, b) => a.start - b.start);
  const after = analyze(applyEdits(before.text, edits), before.options);
  const chosen = choices.map(({ problem }) => problem);
  const isBetter =
    after.syntaxFaults.length <= before.syntaxFaults.length && isImprovement(chosen, before.problems, after.problems);
  return isBetter ? { analysis: after, applied: choices.length, edits } : undefined;
}
