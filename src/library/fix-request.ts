import type { DataObject } from "../lint/data";
import type { Fix } from "../lint/edits";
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

const MOST_PASSES = 50;

/** Applies each finding's preferred fix, again and again, until none is left that helps. */
export function fixRequest<Request extends object>(request: Request, options: FixOptions = {}): FixResult<Request> {
  const judge = (data: DataObject): State => ({ request: data, findings: findingsOf(data, options) });
  let state = judge(asData(request));
  const applied: FixResult<Request>["applied"][] = [];
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const step = largestImprovement(state, preferredFixes(state.findings, options), judge);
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

function largestImprovement(
  before: State,
  choices: Choice[],
  judge: (data: DataObject) => State,
): { state: State; taken: Choice[] } | undefined {
  if (choices.length === 0) return undefined;
  const plan = new EditPlan(before.request);
  const taken = choices.filter(({ fix }) => plan.add(fix));
  const state = judge(plan.apply());
  const rules = new Set(taken.map(({ finding }) => finding.rule));
  const change = (test: (finding: Finding) => boolean) =>
    state.findings.filter(test).length - before.findings.filter(test).length;
  if (change(({ rule }) => rules.has(rule)) < 0 && change(({ severity }) => severity === "error") <= 0)
    return { state, taken };
  const half = choices.length >> 1;
  return half === 0
    ? undefined
    : (largestImprovement(before, choices.slice(0, half), judge) ??
        largestImprovement(before, choices.slice(half), judge));
}
