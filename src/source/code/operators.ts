/** Conditionals, `and` and `or`, comparisons and sums. */
import type { Span } from "../origin";
import { type Outcome, casesOf, choose, compute, truthOf } from "./conditions";
import type { Flow } from "./flow";
import { joinLists } from "./lists";
import { markJoined } from "./members";
import { mergeObjects } from "./objects";
import type { ExpressionOf, Scalar } from "./syntax";
import {
  type Constant,
  UNSURE,
  type Value,
  candidatesOf,
  constant,
  isNothing,
  oneOf,
  opaque,
  perhaps,
  stringsOf,
  usualOf,
} from "./values";

/** A string that doubles in every line is given up on long before it fills the memory. */
const LONGEST_STRING = 1 << 20;

const ON_NUMBERS: Record<string, ((a: number, b: number) => Scalar) | undefined> = {
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "**": (a, b) => a ** b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

export function evaluateConditional(flow: Flow, expression: ExpressionOf<"conditional">): Value {
  const values: Value[] = [];
  const test = flow.evaluate(expression.test);
  const { possible, usual } = choose(flow, [
    { test, run: () => void (values[0] = flow.evaluate(expression.then)) },
    { run: () => void (values[1] = flow.evaluate(expression.otherwise)) },
  ]);
  return oneOf(
    expression,
    possible.flatMap((index) => values[index] ?? []),
    values[usual ?? -1],
  );
}

export function evaluateLogical(flow: Flow, expression: ExpressionOf<"logical">): Value {
  const { operator } = expression;
  const left = flow.evaluate(expression.left);
  const takesRight = (scalar: Scalar) =>
    operator === "nullish" ? scalar == null : Boolean(scalar) === (operator === "and");
  const goesOn = (value: Value | undefined) => {
    const truth = truthOf(flow, value);
    return truth === undefined ? undefined : takesRight(value?.kind === "constant" ? value.value : truth);
  };
  const certain = goesOn(left);
  if (certain !== undefined) return certain ? flow.evaluate(expression.right) : left;

  let right = left;
  const test = compute(expression, [left], takesRight);
  choose(flow, [{ test, run: () => void (right = flow.evaluate(expression.right)) }, { run: () => undefined }]);
  const usually = goesOn(usualOf(left));
  const fallback = usualOf(right);
  // `a or b` gives a default for `a`, unless it is a test, or `a` comes out of a guard.
  const isFallback =
    operator !== "and" &&
    (left.kind !== "opaque" || (left.candidates.every(isNothing) && !left.given)) &&
    !(fallback?.kind === "constant" && typeof fallback.value === "boolean");
  const usual = usually === false ? left : usually || isFallback ? right : undefined;
  const kept = candidatesOf(left).filter((candidate) => goesOn(candidate) !== true);
  const result = perhaps(expression, [...kept, right], usual);
  if (left.kind === "opaque") result.variable = left.variable ?? result.variable;
  if (operator === "and") result.exhaustive = right.kind !== "opaque" || right.exhaustive;
  if ([left, right].some((side) => side.kind === "opaque" && side.given))
    result.given = combine(left, right, takesRight);
  return result;
}

/** A case is left out where the other side decides, which may go either way. */
function combine(left: Value, right: Value, takesRight: (scalar: Scalar) => boolean): Map<Constant, Outcome> {
  const ofLeft = new Map(casesOf(left));
  const given = new Map<Constant, Outcome>();
  for (const [source, outcome] of casesOf(right)) {
    if (outcome === UNSURE || ofLeft.has(source) || !takesRight(outcome)) given.set(source, outcome);
  }
  for (const [source, outcome] of ofLeft) if (outcome === UNSURE || !takesRight(outcome)) given.set(source, outcome);
  return given;
}

export function operate(flow: Flow, span: Span, operator: string, operands: Value[]): Value {
  const [left, right] = operands;
  if (operator === "set")
    return flow.heap.list(
      span,
      span,
      operands.map((value) => ({ value, span: value.span })),
    );
  if (!left) return opaque(span);
  if (operator === "not") {
    const truth = left.kind === "constant" ? undefined : truthOf(flow, left);
    return truth === undefined ? compute(span, [left], (value) => !value) : constant(span, !truth);
  }
  if (!right) return opaque(span);
  if (operator === "+") return add(flow, span, operands);
  if (operator === "|" && operands.some(({ kind }) => kind === "object")) return mergeObjects(flow, span, operands);
  if (operator === "in" || operator === "not in") {
    const holds = contains(flow, span, right, left);
    return operator === "in" ? holds : compute(span, [holds], (value) => !value);
  }
  if (operator === "==" || operator === "!=") {
    if (isNothing(right) && left.kind !== "constant" && left.kind !== "opaque")
      return constant(span, operator === "!=");
    return compute(span, operands, (a, b) => ((a == null && b == null) || a === b) === (operator === "=="));
  }
  const apply = ON_NUMBERS[operator];
  return compute(span, operands, (a, b) =>
    apply && typeof a === "number" && typeof b === "number" ? apply(a, b) : UNSURE,
  );
}

/** Whether a string, a list of constants or the keys of an object hold the item. */
export function contains(flow: Flow, span: Span, whole: Value, item: Value): Value {
  const scalars = scalarsIn(flow, whole);
  if (scalars) return compute(span, [item], (value) => scalars.includes(value));
  return compute(span, [whole, item], (text, part) =>
    typeof text === "string" && typeof part === "string" ? text.includes(part) : UNSURE,
  );
}

/** The items of a list or the keys of an object, if there are some and all are known. */
export function scalarsIn({ heap }: Flow, whole: Value): Scalar[] | undefined {
  if (whole.kind === "object") {
    const { slots, unknownKeys } = heap.read(whole);
    const isCertain = !unknownKeys && whole.changedAt === undefined && slots.size > 0;
    return isCertain ? [...slots.keys()] : undefined;
  }
  const values = whole.kind === "list" ? heap.read(whole).items.map(({ value }) => value) : [];
  heap.spend(values.length);
  return values.length > 0 && values.every((value) => value.kind === "constant")
    ? values.map(({ value }) => value)
    : undefined;
}

export function add(flow: Flow, span: Span, parts: Value[], spans: readonly Span[] = []): Value {
  if (flow.isPython && parts.some(({ kind }) => kind === "list") && !parts.some(({ kind }) => kind === "constant"))
    return joinLists(
      flow,
      span,
      parts.map((value, index) => ({ value, span: spans[index] ?? value.span })),
    );
  for (const part of parts) markJoined(part);
  const isText = parts.slice(0, 2).some((part) => stringsOf(part).length > 0);
  const sum = compute(span, parts, (...scalars) => {
    if (scalars.every((each) => typeof each === "number")) return scalars.reduce((a, b) => a + b);
    // How other values are spelled differs from one language to the next.
    if (!isText || !scalars.every((each) => typeof each === "string" || Number.isInteger(each))) return UNSURE;
    return scalars.reduce<number>((length, each) => length + String(each).length, 0) > LONGEST_STRING
      ? UNSURE
      : scalars.join("");
  });
  if (sum.kind !== "opaque" || !isText || sum.usual) return sum;
  const usual = parts.map((part) => stringsOf(usualOf(part))[0]?.value);
  sum.prefix = usual.slice(0, usual.indexOf(undefined)).join("").slice(0, 2000);
  sum.knownText = parts.map((each) => (each.kind === "constant" ? String(each.value).slice(0, 200) : "")).join("");
  return sum;
}
