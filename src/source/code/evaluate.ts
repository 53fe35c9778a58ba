/** Follows the statements of a file in order, and records every list and object at the moments that matter. */
import { checkNesting } from "../limits";
import type { Span } from "../origin";
import { Calls } from "./calls";
import { type Flow, bind, evaluate } from "./evaluate-expression";
import { Heap, type Lessons } from "./heap";
import { markJoined, readMember } from "./members";
import { Scope } from "./scope";
import { Observer } from "./snapshot";
import { type ExpressionOf, type Pattern, type Statement, namesBoundBy } from "./syntax";
import { type Value, type Variable, candidatesOf, opaque } from "./values";

export interface Evaluation {
  observer: Observer;
  clientUrls: Set<string>;
  imports: string[];
}

type FunctionSyntax = ExpressionOf<"function">;
type Bodies = Map<FunctionSyntax, ReturnType<FunctionSyntax["lower"]>>;

/** A function without any of these, and without a mention of outer data, is neither lowered nor followed. */
const WORTH_FOLLOWING = /\brole\b|\bmessages\b|\btools\b|tool_call|["'`](builtin_)?function["'`]|base(URL|Url|Path)/;
const IDENTIFIER = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;
const BASE_STEPS = 1_000_000;
const STEPS_PER_CHARACTER = 4;

export function evaluateProgram(program: Statement[], text: string): Evaluation {
  const lessons: Lessons = { byOtherFunctions: new Map(), byLoops: new Map() };
  const bodies: Bodies = new Map();
  const first = new Pass(text, lessons, bodies).run(program);
  // Loops and inner functions change things before the text says so. A second pass knows that from the start.
  return lessons.byOtherFunctions.size + lessons.byLoops.size === 0
    ? first
    : new Pass(text, lessons, bodies).run(program);
}

class Pass implements Flow {
  readonly heap: Heap;
  readonly calls: Calls;
  scope: Scope;
  branch: object = {};
  private readonly observer: Observer;
  private readonly globals: Scope;
  private readonly imports: string[] = [];

  private deferred: { fn: FunctionSyntax; scope: Scope; branch: object }[] = [];
  private attempts = 0;

  constructor(
    readonly text: string,
    lessons: Lessons,
    private readonly bodies: Bodies,
  ) {
    this.heap = new Heap(lessons, BASE_STEPS + STEPS_PER_CHARACTER * text.length);
    this.observer = new Observer(text, this.heap);
    this.calls = new Calls(this.heap, this.observer);
    this.scope = this.globals = new Scope(this.heap.unit);
  }

  run(program: Statement[]): Evaluation {
    this.runUnit([], program, 0);
    return { observer: this.observer, clientUrls: this.calls.clientUrls, imports: this.imports };
  }

  variable(name: ExpressionOf<"name">): Variable {
    const declared = this.scope.lookup(name.name);
    if (declared) return declared;
    const global = Object.assign(this.heap.variable(name.name, name, name.name === "this"), {
      unit: this.globals.unit,
      born: 0,
      readyAt: 0,
    });
    this.globals.variables.set(name.name, global);
    return global;
  }

  *mentionedIn({ start, end }: Span): Iterable<Variable> {
    for (const [name] of this.text.slice(start, end).matchAll(IDENTIFIER)) {
      const variable = this.scope.lookup(name);
      if (variable) yield variable;
    }
  }

  either(arms: (() => boolean)[]): void {
    const { branch, heap } = this;
    const outcomes = arms.flatMap((arm) => {
      const { opaqueWrites } = heap;
      const result = { ends: false };
      this.branch = {};
      const outcome = heap.isolated(() => (result.ends = arm()));
      // What an arm stored in opaque values is not undone with it, so it is forgotten.
      if (heap.opaqueWrites !== opaqueWrites) heap.epoch++;
      return result.ends && this.attempts === 0 ? [] : [outcome];
    });
    this.branch = branch;
    heap.join(outcomes);
  }

  defer(fn: FunctionSyntax): void {
    this.deferred.push({ fn, scope: this.scope, branch: this.branch });
  }

  /** Inner functions are followed after their owner, when everything that they can refer to is declared. */
  private runUnit(parameters: Pattern[], body: Statement[], depth: number): void {
    checkNesting(depth);
    this.scope = new Scope(this.heap.unit, this.scope);
    for (const parameter of parameters) this.declareAndBind(parameter, undefined);
    this.block(body);
    for (const cell of this.heap.takeAllocated()) this.observer.observeOnce(cell);

    const { deferred } = this;
    for (const { fn, scope, branch } of deferred) {
      Object.assign(this, { scope, branch, deferred: [] });
      if (!this.isWorthFollowing(fn)) continue;
      const lowered = this.bodies.get(fn) ?? fn.lower();
      this.bodies.set(fn, lowered);
      this.heap.inUnit(fn, () => this.runUnit(lowered.parameters, lowered.body, depth + 1));
    }
  }

  private isWorthFollowing(fn: FunctionSyntax): boolean {
    if (WORTH_FOLLOWING.test(this.text.slice(fn.start, fn.end))) return true;
    for (const { constant, site, state } of this.mentionedIn(fn)) {
      const isDeclared = typeof site !== "string";
      if ((!constant && isDeclared) || candidatesOf(state.value).some(({ kind }) => kind !== "constant")) return true;
    }
    return false;
  }

  private declare(pattern: Pattern, scope: Scope, constant: boolean, readyAt?: number): void {
    for (const name of namesBoundBy(pattern)) {
      if (scope.variables.has(name.name)) continue;
      scope.variables.set(
        name.name,
        Object.assign(this.heap.variable(name, name, constant), readyAt !== undefined && { readyAt }),
      );
    }
  }

  /** For parameters and loop variables. Without a value, each name is opaque. */
  private declareAndBind(pattern: Pattern, value: Value | undefined): void {
    this.declare(pattern, this.scope, true);
    const span = namesBoundBy(pattern)[0] ?? { start: 0, end: 0 };
    bind(this, pattern, { value: value ?? opaque(span), span }, "initialize");
  }

  /** Returns true if the code after it is not reached. */
  private block(body: Statement[]): boolean {
    const outer = this.scope;
    this.scope = new Scope(outer.unit, outer);
    for (const statement of body) {
      if (statement.kind === "locals")
        for (const { name, constant } of statement.names)
          this.declare({ kind: "target", target: name }, this.scope.ofFunction, constant);
      if (statement.kind !== "declare") continue;
      this.declare(
        statement.pattern,
        statement.scope === "block" ? this.scope : this.scope.ofFunction,
        statement.constant,
        statement.value?.end,
      );
    }
    let ends = false;
    for (const statement of body) ends = this.execute(statement) || ends;
    this.scope = outer;
    return ends;
  }

  private execute(statement: Statement): boolean {
    switch (statement.kind) {
      case "declare": {
        const span = statement.value ?? { start: 0, end: 0 };
        const value: Value = statement.value
          ? evaluate(this, statement.value)
          : { kind: "constant", span, value: undefined };
        bind(this, statement.pattern, { value, span }, "initialize");
        return false;
      }
      case "locals":
        return false;
      case "import":
        this.imports.push(statement.source);
        return false;
      case "expression":
        evaluate(this, statement.value);
        return false;
      case "block":
        return this.block(statement.body);
      case "branch":
        for (const { test } of statement.arms) if (test) evaluate(this, test);
        this.either(
          statement.arms.map(
            ({ body }) =>
              () =>
                this.execute(body),
          ),
        );
        return false;
      case "try":
        this.attempts++;
        for (const part of [statement.body, ...statement.handlers]) this.perhapsRun(part);
        this.attempts--;
        if (statement.otherwise) this.perhapsRun(statement.otherwise);
        return statement.finalizer ? this.execute(statement.finalizer) : false;
      case "attempt":
        this.attempts++;
        this.perhapsRun(statement.body);
        this.attempts--;
        return false;
      case "loop":
        this.loop(statement);
        return false;
      case "exit":
        if (statement.value) this.handOver(evaluate(this, statement.value));
        return statement.how === "return" || statement.how === "throw";
    }
  }

  /** The caller may join a returned list to another. */
  private handOver(value: Value): void {
    markJoined(value);
    this.heap.escape(value);
  }

  private perhapsRun(body: Statement): void {
    this.either([() => this.execute(body), () => false]);
  }

  private loop(loop: Extract<Statement, { kind: "loop" }>): void {
    const { each } = loop;
    const outer = this.scope;
    const iterated = each && evaluate(this, each.of);
    this.scope = new Scope(outer.unit, outer);
    this.heap.epoch++;
    this.heap.inLoop(loop, () => {
      if (each && iterated) {
        markJoined(iterated);
        const value = readMember(this.heap, iterated, undefined, each.of);
        if (each.declares) this.declareAndBind(each.pattern, value);
        else bind(this, each.pattern, { value, span: each.of }, "assign");
      }
      for (const part of [loop.test, loop.update]) if (part) evaluate(this, part);
      this.perhapsRun(loop.body);
    });
    if (loop.otherwise) this.perhapsRun(loop.otherwise);
    this.scope = outer;
  }
}
