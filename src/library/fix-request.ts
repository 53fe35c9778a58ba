import type { DataObject } from "../lint/data";
import type { Fix } from "../lint/edits";
import { MOST_PASSES, isImprovement, largestImprovement } from "../lint/improvement";
import type { Finding } from "../lint/rule";
import { EditPlan } from "./edit-plan";
import { type LintOptions, type RequestFinding, asData, describe, findingsOf } from "./lint-request";

export interface FixOptions extends LintOptions {
  /** Also applies the preferred fixes that may change the meaning, such as inserting a missing message. */
  unsafe?: boolean;
}

export interface FixResult<Request> {
  /** The request that was passed in is never changed. This one shares with it what no fix touched. */
  request: Request;
  applied: { rule: string; title: string }[];
  /** What is still found in the fixed request. */
  findings: RequestFinding[];
}

interface Choice {
  finding: Finding;
  fix: Fix;
}

interface State {
  request: DataObject;
  findings: Finding[];
}

/** Applies each finding's preferred fix, again and again, until none is left that helps. */
export function fixRequest<Request extends object>(request: Request, options: FixOptions = {}): FixResult<Request> {
  let state = judged(asData(request), options);
  const applied: FixResult<Request>["applied"][] = [];
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const step = largestImprovement(preferredFixes(state.findings, options), (group) =>
      improved(state, group, options),
    );
    if (!step) break;
    state = step.state;
    applied.push(step.taken.map(({ finding, fix }) => ({ rule: finding.rule, title: fix.title })));
  }
  return { request: state.request as Request, applied: applied.flat(), findings: state.findings.map(describe) };
}

function preferredFixes(findings: Finding[], { unsafe }: FixOptions): Choice[] {
  const byFix = new Map<Fix, Choice>();
  for (const finding of findings) {
    const fix = finding.fixes?.()[0];
    if (fix && (unsafe || fix.safe) && !byFix.has(fix)) byFix.set(fix, { finding, fix });
  }
  return [...byFix.values()];
}

function improved(
  before: State,
  choices: Choice[],
  options: FixOptions,
): { state: State; taken: Choice[] } | undefined {
  const plan = new EditPlan(before.request);
  const taken = choices.filter(({ fix }) => plan.add(fix));
  const state = judged(plan.apply(), options);
  const chosen = taken.map(({ finding }) => finding);
  return isImprovement(chosen, before.findings, state.findings) ? { state, taken } : undefined;
}

function judged(request: DataObject, options: FixOptions): State {
  return { request, findings: findingsOf(request, options) };
}
