/**
 * Computes with constants and defaults, and takes branches. A test that we can judge decides its branch. One that we
 * cannot leaves no default behind, so that a value behind a guard is never reported.
 */
import type { Span } from "../origin";
import type { Ending, Flow } from "./flow";
import type { States } from "./heap";
import type { Scalar } from "./syntax";
import { type Constant, type Opaque, UNSURE, type Value, candidatesOf, opaque, usualOf } from "./values";

/** What holds on the way to a place in the code. */
export interface Assumptions {
  /** Constants that a test on the way has ruled out, or may have. */
  hidden: ReadonlySet<Constant>;
  /** The way is not taken while the provider is Kimi, so a model that was chosen before it says nothing. */
  otherProvider: boolean;
  /** The way is the one that the defaults take, from the start of the function. */
  isUsual: boolean;
  /** A test expects the code to fail, or only compares with it. */
  inTest: boolean;
}

export const NO_ASSUMPTIONS: Assumptions = { hidden: new Set(), otherProvider: false, isUsual: true, inTest: false };

export type Outcome = Scalar | typeof UNSURE;

export interface Choice {
  /** Without a test, the arm runs if no earlier one does. */
  test?: Value;
  run(): Ending;
}

const MOST_SOURCES = 8;
const MOST_CASES = 16;
const NAMES_KIMI = /kimi|moonshot/i;

export function sourcesOf(value: Constant): readonly Constant[] {
  return value.from ?? [value];
}

export function isHidden({ hidden }: Assumptions, value: Value): boolean {
  return (
    hidden.size > 0 &&
    value.kind === "constant" &&
    (hidden.has(value) || sourcesOf(value).some((each) => hidden.has(each)))
  );
}

/** Applies a function of scalars to values, to their defaults and to their candidates. */
export function compute(span: Span, operands: readonly Value[], apply: (...scalars: Scalar[]) => Outcome): Value {
  const derive = (chosen: readonly (Value | undefined)[]): Constant | undefined => {
    if (!chosen.every((each) => each?.kind === "constant")) return undefined;
    const value = apply(...chosen.map((each) => each.value));
    if (value === UNSURE) return undefined;
    // What comes out as it went in is still the literal that a fix can rewrite.
    const [first] = chosen;
    if (first && typeof value === "string" && value === first.value) return first;
    return { kind: "constant", span, value, from: chosen.flatMap(sourcesOf).slice(0, MOST_SOURCES) };
  };
  const open = operands.filter(({ kind }) => kind !== "constant");
  const only = open[0];
  if (!only) return derive(operands) ?? opaque(span);

  const result = opaque(span);
  const given = new Map<Constant, Outcome>();
  for (const operand of open) {
    for (const [source, outcome] of casesOf(operand)) {
      const isSure = open.length === 1 && outcome !== UNSURE;
      const scalars = operands.map((each) => (each.kind === "constant" ? each.value : (outcome as Scalar)));
      given.set(source, isSure ? apply(...scalars) : UNSURE);
    }
    if (operand.kind === "opaque") result.variable ??= operand.variable;
  }
  if (given.size === 0) return result;
  result.given = given;
  result.usual = derive(operands.map(usualOf));
  const others = open.length === 1 ? candidatesOf(only).filter((each) => each !== usualOf(only)) : [];
  result.candidates = [
    result.usual,
    ...others.slice(0, MOST_CASES).map((other) => derive(operands.map((each) => (each === only ? other : each)))),
  ].filter((each) => each !== undefined);
  return result;
}

/** What the value is in each case that we can name. */
export function casesOf(value: Value): Iterable<readonly [Constant, Outcome]> {
  if (value.kind !== "opaque") return [];
  return (
    value.given ??
    value.candidates
      .slice(0, MOST_CASES)
      .filter((each) => each.kind === "constant")
      .map((each) => [each, each.value] as const)
  );
}

/** Notes that a result which we could not work out depends on the model ids that were read for it. */
export function dependOn(result: Opaque, models: readonly Constant[]): void {
  if (models.length > 0) result.given ??= new Map(models.map((model) => [model, UNSURE]));
}

/** Undefined if it is not known. An empty list or dict of Python's is often there to be filled from outside. */
export function truthOf(flow: Flow, value: Value | undefined): boolean | undefined {
  if (!value || value.kind === "opaque") return undefined;
  if (value.kind === "constant") return Boolean(value.value);
  if (!flow.isPython) return true;
  if (value.kind === "list") return flow.heap.read(value).items.some((slot) => !slot.gap) || undefined;
  return value.kind !== "object" || flow.heap.read(value).slots.size > 0 || undefined;
}

/** Runs exactly one of the arms. Returns the arms that may be the one, and the one that the defaults take. */
export function choose(flow: Flow, arms: Choice[]): { ending: Ending; possible: number[]; usual: number | undefined } {
  const { branch, heap, assumptions: before } = flow;
  const taken: { index: number; ending: Ending; states: States; after: Assumptions }[] = [];
  let rest = before;
  let isDecided = false;
  let usual: number | undefined;
  let seeksUsual = true;
  for (const [index, arm] of arms.entries()) {
    const { test } = arm;
    const truth = test ? truthOf(flow, test) : true;
    const usualTruth: boolean | undefined = test ? truthOf(flow, usualOf(test)) : true;
    if (seeksUsual && usualTruth) usual = index;
    seeksUsual &&= usualTruth === false;
    const isPossible = !isDecided && truth !== false;
    isDecided ||= truth === true;
    const assumed = test ? assume(flow, rest, test, true) : rest;
    if (test) rest = assume(flow, rest, test, false);
    // An arm that cannot run now is still code, which is read once, apart from any call.
    if (!isPossible && flow.frame?.onReturn) continue;

    const { opaqueWrites } = heap;
    flow.branch = {};
    flow.assumptions =
      usual === index || !assumed.isUsual
        ? assumed
        : { hidden: assumed.hidden, otherProvider: assumed.otherProvider, isUsual: false, inTest: assumed.inTest };
    const result: { ending: Ending } = { ending: undefined };
    const states = heap.isolated(() => (result.ending = arm.run()));
    // What an arm stored in opaque values is not undone with it, so it is forgotten.
    if (heap.opaqueWrites !== opaqueWrites) heap.epoch++;
    if (isPossible) taken.push({ index, ending: result.ending, states, after: flow.assumptions });
  }
  flow.branch = branch;

  const goingOn = taken.filter(({ ending }) => ending === undefined);
  const kept = flow.attempts > 0 ? taken : taken.filter(({ ending }) => ending === undefined || ending === "jump");
  const usualStates = (goingOn.length === 1 ? goingOn[0] : goingOn.find(({ index }) => index === usual))?.states;
  heap.join(
    kept.map(({ states }) => states),
    usualStates,
  );
  const leaves = taken.find(({ ending }) => ending === "return" || ending === "jump")?.ending;
  flow.assumptions = !leaves ? before : goingOn.length > 0 ? common(goingOn.map(({ after }) => after)) : rest;
  const ending =
    goingOn.length > 0 ? undefined : taken.some((arm) => arm.ending === "jump") ? "jump" : (leaves ?? "throw");
  return { ending, possible: taken.map(({ index }) => index), usual };
}

/** Runs code that may also be passed over. */
export function perhapsRun(flow: Flow, run: () => Ending): void {
  const { assumptions } = flow;
  choose(flow, [{ test: opaque({ start: 0, end: 0 }), run }, { run: () => undefined }]);
  flow.assumptions = assumptions;
}

function assume(flow: Flow, before: Assumptions, test: Value, truth: boolean): Assumptions {
  // Most tests are on values of which nothing is known.
  if (test.kind === "opaque" && !test.usual && !test.given && test.candidates.length === 0) return before;
  const usual = usualOf(test);
  const contradicted = usual?.kind === "constant" && truthOf(flow, usual) !== truth ? sourcesOf(usual) : [];
  const hidden = test.kind === "constant" ? [...contradicted] : [];
  for (const [source, outcome] of casesOf(test))
    if (outcome === UNSURE || Boolean(outcome) !== truth) hidden.push(source);
  const added = hidden.filter(
    (each) => typeof each.value !== "string" || NAMES_KIMI.test(each.value) || test.kind !== "constant",
  );
  const otherProvider = contradicted.some(({ value }) => typeof value === "string" && NAMES_KIMI.test(value));
  if (!otherProvider && added.every((each) => before.hidden.has(each))) return before;
  flow.heap.spend(before.hidden.size);
  return {
    ...before,
    hidden: new Set([...before.hidden, ...added]),
    otherProvider: before.otherProvider || otherProvider,
  };
}

function common(ways: Assumptions[]): Assumptions {
  return ways.reduce((a, b) => ({
    hidden: a.hidden === b.hidden ? a.hidden : new Set([...a.hidden].filter((each) => b.hidden.has(each))),
    otherProvider: a.otherProvider && b.otherProvider,
    isUsual: a.isUsual || b.isUsual,
    inTest: a.inTest,
  }));
}
