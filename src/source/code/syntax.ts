/** The one small tree that every language is lowered to. It keeps what can change a value or steer a loop. */
import type { Span } from "../origin";

export type Scalar = string | number | bigint | boolean | null | undefined;

export type Expression = Span &
  (
    | { kind: "literal"; value: Scalar }
    | { kind: "name"; name: string }
    /** `tuple` is Python's, where a single item needs its comma. */
    | { kind: "list"; items: Item[]; damaged: boolean; tuple?: boolean }
    /** With `keywords`, these are the keyword arguments of a Python call, which stand as its last argument. */
    | { kind: "object"; members: Member[]; damaged: boolean; keywords?: boolean }
    /** `a.b` and `a["b"]` alike. */
    | { kind: "member"; object: Expression; key: Expression }
    /** Python's `a[from:to:step]`. */
    | { kind: "slice"; object: Expression; from?: Expression; to?: Expression; step?: Expression }
    /** With or without `new`. `statement` is set if the call is a whole statement in a block. */
    | { kind: "call"; callee: Expression; args: Item[]; damaged: boolean; statement?: Span }
    /** A template, an f-string, adjacent strings, or operands of `+`, which Python also uses for lists. */
    | { kind: "concat"; parts: Expression[] }
    | { kind: "conditional"; test: Expression; then: Expression; otherwise: Expression }
    /** `??`, `||` and `&&`. */
    | { kind: "logical"; operator: "nullish" | "or" | "and"; left: Expression; right: Expression }
    /**
     * Any other operator, with one operand or two. `!` is written `not`; `===` and `is` are written `==`, and their
     * opposites `!=`. The rest are as in the source: `<`, `in`, `not in`, `-`, `%`, `|`, `typeof`.
     */
    | { kind: "operation"; operator: string; operands: Expression[] }
    /** In `a += b` and `a++`, `operator` is `+`, and `value` is `b` or 1. */
    | { kind: "assign"; target: Pattern; value: Expression; operator?: string; statement?: Span }
    | { kind: "delete"; target: Expression }
    /** A list, set or generator of `value`, or with `key` a dict. */
    | { kind: "comprehension"; key?: Expression; value: Expression; clauses: Clause[] }
    /** The body is lowered when it is first asked for. A `decorated` function may be replaced by anything. */
    | { kind: "function"; name?: string; decorated?: boolean; lower: () => FunctionParts }
    | { kind: "class"; name?: string; bases: Expression[]; members: ClassMember[] }
    /** Other code may run before it has a value. With `yields`, the value goes to the caller. */
    | { kind: "await"; value: Expression; yields?: boolean }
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

/** A `for` of a comprehension, with the conditions that follow it. */
export interface Clause {
  pattern: Pattern;
  of: Expression;
  tests: Expression[];
}

export interface FunctionParts {
  /** What the body calls the object that it is a method of: `this`, or Python's first parameter. */
  self?: string;
  /** Without `self`. */
  parameters: Pattern[];
  body: Statement[];
}

/** `other` is code that runs and names no member, such as a static block. A getter's value is its function. */
export interface ClassMember extends Span {
  role: "constructor" | "method" | "getter" | "field" | "other";
  name?: string;
  value?: Expression;
  /** Nothing but the constructor can change it. */
  readonly?: boolean;
}

export type Pattern =
  /** `type` is the name that a parameter is annotated with. */
  | { kind: "target"; target: Expression; type?: Expression }
  | { kind: "default"; pattern: Pattern; value: Expression }
  /** `...rest` and `*rest`, or with `keywords`, `**rest`. */
  | { kind: "rest"; pattern: Pattern; keywords?: boolean }
  /** A part without a key takes the rest, or an item whose position is not known. */
  | { kind: "parts"; parts: { key?: Expression; pattern: Pattern }[] };

export type Statement = Span &
  (
    | { kind: "declare"; pattern: Pattern; value?: Expression; constant: boolean; scope: "block" | "function" }
    /** Opens a Python function or module, whose variables are all bound by assignment. */
    | { kind: "locals"; names: Local[] }
    /** `source` is as written: `./tools`, `.tools`, `openai`. */
    | { kind: "import"; source: string; names: ImportedName[] }
    | { kind: "expression"; value: Expression }
    | { kind: "block"; body: Statement[] }
    /** The first arm whose test holds runs. The last arm has no test, and its body is empty if there is no `else`. */
    | { kind: "branch"; arms: Arm[] }
    /**
     * The body runs any number of times: while `test` holds, or with `each` bound anew each time, or with neither
     * until it is left. `update` follows each round, and `otherwise` is Python's `else`.
     */
    | {
        kind: "loop";
        body: Statement;
        each?: { pattern: Pattern; declares: boolean; of: Expression };
        test?: Expression;
        testsLast?: boolean;
        update?: Expression;
        otherwise?: Statement;
      }
    /** `otherwise` is Python's `else`. */
    | { kind: "try"; body: Statement; handlers: Statement[]; otherwise?: Statement; finalizer?: Statement }
    /** Any part of the body may be left undone: a case of a `switch`, which a plain `break` ends, or a labelled statement. */
    | { kind: "attempt"; body: Statement; label?: string }
    | { kind: "exit"; how: "return" | "throw" | "break" | "continue"; value?: Expression; label?: string }
  );

export type StatementOf<Kind extends Statement["kind"]> = Extract<Statement, { kind: Kind }>;

export interface Arm {
  test?: Expression;
  body: Statement;
}

export interface Local {
  /** Where it is first bound. */
  name: ExpressionOf<"name">;
  /** It is bound in one place only. */
  constant: boolean;
}

export interface ImportedName {
  local: ExpressionOf<"name">;
  /** Absent if the name stands for the whole module. */
  imported?: string;
}

export function namesBoundBy(pattern: Pattern): ExpressionOf<"name">[] {
  if (pattern.kind === "default" || pattern.kind === "rest") return namesBoundBy(pattern.pattern);
  if (pattern.kind === "parts") return pattern.parts.flatMap((part) => namesBoundBy(part.pattern));
  return pattern.target.kind === "name" ? [pattern.target] : [];
}

/** `client.chat.completions.create`, with `?` for whatever is not a plain name or key. */
export function dottedPath(expression: Expression): string {
  if (expression.kind === "name") return expression.name;
  if (expression.kind !== "member") return "?";
  return `${dottedPath(expression.object)}.${expression.key.kind === "literal" ? String(expression.key.value) : "?"}`;
}

/** The expression and everything inside it, the bodies of functions and classes aside. */
export function* within(expression: Expression): Iterable<Expression> {
  const pending = [expression];
  for (let next = pending.pop(); next; next = pending.pop()) {
    yield next;
    for (const child of childrenOf(next)) pending.push(child);
  }
}

export function childrenOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case "list":
      return expression.items.map((item) => item.value);
    case "object":
      return expression.members.flatMap(({ key, value }) => (key ? [key, value] : [value]));
    case "member":
      return [expression.object, expression.key];
    case "slice":
      return [expression.object, expression.from, expression.to, expression.step].filter((part) => part !== undefined);
    case "call":
      return [expression.callee, ...expression.args.map((item) => item.value)];
    case "concat":
    case "other":
      return expression.parts;
    case "operation":
      return expression.operands;
    case "conditional":
      return [expression.test, expression.then, expression.otherwise];
    case "logical":
      return [expression.left, expression.right];
    case "comprehension":
      return [
        ...expression.clauses.flatMap(({ of, tests }) => [of, ...tests]),
        ...(expression.key ? [expression.key] : []),
        expression.value,
      ];
    case "assign":
    case "await":
      return [expression.value];
    case "delete":
      return [expression.target];
    default:
      return [];
  }
}
