/** The one small tree that the evaluator reads. It keeps only what can change a value. */
import type { Span } from "../origin";

export type Scalar = string | number | bigint | boolean | null | undefined;

export type Expression = Span &
  (
    | { kind: "literal"; value: Scalar }
    | { kind: "name"; name: string }
    | { kind: "list"; items: Item[]; damaged: boolean }
    | { kind: "object"; members: Member[]; damaged: boolean }
    | { kind: "member"; object: Expression; key: Expression }
    /** `statement` is set if the call is a whole statement in a block. */
    | { kind: "call"; callee: Expression; args: Item[]; damaged: boolean; statement?: Span }
    /** A template, or operands of `+`. */
    | { kind: "concat"; parts: Expression[] }
    | { kind: "conditional"; test: Expression; then: Expression; otherwise: Expression }
    /** `??`, `||` and `&&`. */
    | { kind: "logical"; operator: "nullish" | "or" | "and"; left: Expression; right: Expression }
    | { kind: "assign"; target: Pattern; value: Expression; statement?: Span }
    | { kind: "delete"; target: Expression }
    /** The body is lowered only if the evaluator has a reason to run it. */
    | { kind: "function"; lower: () => { parameters: Pattern[]; body: Statement[] } }
    /** Other code may run before it has a value. */
    | { kind: "await"; value: Expression }
    /** Anything else. `keeps` tells whether it can hold on to its parts. */
    | { kind: "other"; parts: Expression[]; keeps: boolean }
    | { kind: "damaged" }
  );

export type ExpressionOf<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;

/** An element of a list, or an argument. Its span includes casts; its value's does not. */
export interface Item extends Span {
  value: Expression;
  spread: boolean;
}

/** A member without a key is a spread. */
export interface Member extends Span {
  key?: Expression;
  value: Expression;
  shorthand?: boolean;
}

export type Pattern =
  | { kind: "target"; target: Expression }
  | { kind: "default"; pattern: Pattern; value: Expression }
  /** A part without a key takes the rest. */
  | { kind: "parts"; parts: { key?: Expression; pattern: Pattern }[] };

export type Statement =
  | { kind: "declare"; pattern: Pattern; value?: Expression; constant: boolean; scope: "block" | "function" }
  | { kind: "import"; source: string }
  | { kind: "expression"; value: Expression }
  | { kind: "block"; body: Statement[] }
  /** Exactly one of the arms runs. */
  | { kind: "branch"; arms: Statement[] }
  /** The body runs any number of times, with `each` bound anew each time. */
  | { kind: "loop"; body: Statement; each?: { pattern: Pattern; declares: boolean; of: Expression } }
  /** Any part of the body may be left undone, as in `try`. */
  | { kind: "attempt"; body: Statement }
  /** `jump` is `break` or `continue`. */
  | { kind: "exit"; how: "return" | "jump"; value?: Expression };

export function namesBoundBy(pattern: Pattern): ExpressionOf<"name">[] {
  if (pattern.kind === "default") return namesBoundBy(pattern.pattern);
  if (pattern.kind === "parts") return pattern.parts.flatMap((part) => namesBoundBy(part.pattern));
  return pattern.target.kind === "name" ? [pattern.target] : [];
}

/** `client.chat.completions.create`, with `?` for whatever is not a plain name or key. */
export function dottedPath(expression: Expression): string {
  if (expression.kind === "name") return expression.name;
  if (expression.kind !== "member") return "?";
  return `${dottedPath(expression.object)}.${expression.key.kind === "literal" ? String(expression.key.value) : "?"}`;
}

/** The expression and everything inside it, function bodies aside. */
export function* within(expression: Expression): Iterable<Expression> {
  const pending = [expression];
  for (let next = pending.pop(); next; next = pending.pop()) {
    yield next;
    for (const child of childrenOf(next)) pending.push(child);
  }
}

function childrenOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case "list":
      return expression.items.map((item) => item.value);
    case "object":
      return expression.members.flatMap(({ key, value }) => (key ? [key, value] : [value]));
    case "member":
      return [expression.object, expression.key];
    case "call":
      return [expression.callee, ...expression.args.map((item) => item.value)];
    case "concat":
    case "other":
      return expression.parts;
    case "conditional":
      return [expression.test, expression.then, expression.otherwise];
    case "logical":
      return [expression.left, expression.right];
    case "assign":
    case "await":
      return [expression.value];
    case "delete":
      return [expression.target];
    default:
      return [];
  }
}
