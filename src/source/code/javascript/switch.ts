import type { Span } from "../../origin";
import { blockOf, equalsAny } from "../nodes";
import type { Arm, Expression, Statement } from "../syntax";

interface Case extends Span {
  label?: Expression;
  body: Statement[];
}

/** The cases as the arms of a branch. Undefined if one falls through, breaks early, or follows the default. */
export function armsOf(subject: Expression, cases: Case[]): Arm[] | undefined {
  const arms: Arm[] = [];
  let labels: Expression[] = [];
  for (const [index, each] of cases.entries()) {
    const isLast = index === cases.length - 1;
    if (!each.label && !isLast) return undefined;
    if (each.label) labels.push(each.label);
    if (each.body.length === 0 && !isLast) continue;
    const [only] = each.body;
    const body = only?.kind === "block" && each.body.length === 1 ? only.body : each.body;
    const last = body.at(-1);
    const kept = last && isBreak(last) ? body.slice(0, -1) : body;
    if ((last?.kind !== "exit" && !isLast) || kept.some(holdsBreak)) return undefined;
    const [first, ...more] = each.label ? labels : [];
    arms.push({ test: first && equalsAny(subject, [first, ...more]), body: blockOf(each, kept) });
    labels = [];
  }
  return arms;
}

function isBreak(statement: Statement): boolean {
  return statement.kind === "exit" && statement.how === "break" && statement.label === undefined;
}

function holdsBreak(statement: Statement | undefined): boolean {
  switch (statement?.kind) {
    case "block":
      return statement.body.some(holdsBreak);
    case "branch":
      return statement.arms.some(({ body }) => holdsBreak(body));
    case "try":
      return [statement.body, ...statement.handlers, statement.finalizer].some(holdsBreak);
    case "attempt":
      return statement.label !== undefined && holdsBreak(statement.body);
    default:
      return statement !== undefined && isBreak(statement);
  }
}
