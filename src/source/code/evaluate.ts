/** Follows the statements of a file in order, and records every list and object at the moments that matter. */
import { checkNesting } from "../limits";
import type { Span } from "../origin";
import { constructAlone, methodOf } from "./classes";
import { type Assumptions, NO_ASSUMPTIONS, choose, perhapsRun } from "./conditions";
import { bind, evaluate } from "./evaluate-expression";
import type { Ending, Flow, Frame } from "./flow";
import { enter } from "./functions";
import { Heap, type Lessons } from "./heap";
import { itemOf } from "./lists";
import { markJoined, readMember } from "./members";
import { IDENTIFIER, OuterData, isWorthImporting, mayMakeRequests } from "./relevance";
import { Scope } from "./scope";
import type { Traffic } from "./sends";
import { Observer } from "./snapshot";
import { expectsFailure, expectsRefusal } from "./tests";
import {
  type Expression,
  type ExpressionOf,
  type Pattern,
  type Statement,
  type StatementOf,
  namesBoundBy,
} from "./syntax";
import {
  type Class,
  type Closure,
  type Constant,
  type Slot,
  type Value,
  type Variable,
  candidatesOf,
  constant,
  opaque,
} from "./values";

export interface Program {
  text: string;
  isPython: boolean;
  body: Statement[];
  /** Only the values at the top of the file are wanted, and what could change them. */
  isImported?: boolean;
  /** Gives a module of the user's own, as a value in the flow. */
  load?: (flow: Flow, source: string, span: Span) => Value | undefined;
}

export interface Evaluation extends Flow {
  /** The modules that the file imports, as written. */
  readonly imports: string[];
  /** The variables at the top of the file. */
  readonly topScope: Scope;
}

interface Deferred {
  definition: Closure | Class;
  branch: object;
  assumptions: Assumptions;
  frame: Frame | undefined;
}

const BASE_STEPS = 1_000_000;
const STEPS_PER_CHARACTER = 4;
/** How much text may be followed through calls: this much, and the file's own length again. */
const BASE_CALL_CHARACTERS = 50_000;

export function evaluateProgram(program: Program): Evaluation {
  const lessons: Lessons = { byOtherFunctions: new Map(), byLoops: new Map(), followed: new Map(), count: 0 };
  const first = new Pass(program, lessons).run(true);
  // Loops and inner functions change things before the text says so. A second pass knows that from the start.
  return lessons.count === 0 ? first : new Pass(program, lessons).run(false);
}

class Pass implements Evaluation {
  readonly text: string;
  readonly isPython: boolean;
  readonly heap: Heap;
  readonly observer: Observer;
  readonly traffic: Traffic = { sends: [], destinations: [], clientUrls: new Set(), credentials: [] };
  readonly options = new Map<string, Value>();
  readonly modelsRead: Constant[] = [];
  readonly imports: string[] = [];
  readonly topScope: Scope;
  scope: Scope;
  branch: object = {};
  assumptions = NO_ASSUMPTIONS;
  frame: Frame | undefined;
  attempts = 0;

  private readonly globals = new Scope(undefined, true);
  private readonly outerData: OuterData;
  private readonly topUnit: object;
  private deferred: Deferred[] = [];
  private callCharactersLeft: number;

  constructor(
    private readonly program: Program,
    private readonly lessons: Lessons,
  ) {
    ({ text: this.text, isPython: this.isPython } = program);
    this.heap = new Heap(lessons, BASE_STEPS + STEPS_PER_CHARACTER * this.text.length);
    this.observer = new Observer(this);
    this.outerData = new OuterData(this);
    this.scope = this.topScope = new Scope(this.globals, true);
    this.topUnit = this.heap.unit;
    this.callCharactersLeft = BASE_CALL_CHARACTERS + this.text.length;
  }

  run(isFirst: boolean): Evaluation {
    // What a pass sees is of no use once it is certain to be repeated.
    this.observer.isWanted = () => !this.program.isImported && !(isFirst && this.lessons.count > 0);
    if (this.program.isImported && !this.isPython) this.provideCommonJs();
    this.statements(this.program.body);
    this.finishUnit(0);
    return this;
  }

  evaluate(expression: Expression): Value {
    return evaluate(this, expression);
  }

  bind(pattern: Pattern, slot: Slot, mode: "initialize" | "assign"): void {
    bind(this, pattern, slot, mode);
  }

  variable(name: ExpressionOf<"name">): Variable {
    const declared = this.scope.lookup(name.name);
    if (declared) return declared;
    const global = Object.assign(this.heap.variable(name.name, name, name.name === "this"), {
      unit: this.topUnit,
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

  defer(definition: Closure | Class): void {
    const { branch, assumptions, frame } = this;
    this.deferred.push({ definition, branch, assumptions, frame: frame && { ...frame, onReturn: undefined } });
  }

  afford({ start, end }: Span): boolean {
    if (end - start > this.callCharactersLeft) return false;
    this.callCharactersLeft -= end - start;
    return true;
  }

  load(source: string, span: Span): Value | undefined {
    return this.program.load?.(this, source, span);
  }

  declare(pattern: Pattern, scope = this.scope, isConstant = false, readyAt?: number): void {
    for (const name of namesBoundBy(pattern)) {
      if (scope.variables.has(name.name)) continue;
      const variable = this.heap.variable(name, name, isConstant);
      variable.frame = scope.frame;
      variable.readyAt = readyAt ?? name.end;
      scope.variables.set(name.name, variable);
    }
  }

  block(body: Statement[]): Ending {
    const outer = this.scope;
    if (!this.isPython && body.some(({ kind }) => kind === "declare")) this.scope = new Scope(outer);
    const ending = this.statements(body);
    this.scope = outer;
    return ending;
  }

  private provideCommonJs(): void {
    const span = { start: 0, end: 0 };
    const object = (slots: [string, Slot][]) =>
      this.heap.object({}, span, { kind: "object", entries: [], damaged: true }, { slots: new Map(slots) });
    const exports = object([]);
    const module = object([["exports", { value: exports, span }]]);
    for (const [name, value] of Object.entries({ exports, module }))
      this.heap.initialize(this.variable({ ...span, kind: "name", name }), value);
  }

  /** Inner functions are followed after their owner, when everything that they can refer to is declared. */
  private finishUnit(depth: number, more: Deferred[] = []): void {
    checkNesting(depth);
    for (const cell of this.heap.takeAllocated()) this.observer.observeLast(cell);
    for (const { definition, branch, assumptions, frame } of [...this.deferred, ...more]) {
      Object.assign(this, { scope: definition.scope, branch, assumptions, frame, deferred: [], attempts: 0 });
      if (!this.isWorthFollowing(definition) || (frame && !this.afford(definition.span))) continue;
      this.heap.inUnit(definition.syntax, () => {
        if (definition.kind === "class") return this.finishUnit(depth + 1, this.methodsOf(definition));
        const parts = definition.syntax.lower();
        if (expectsRefusal(this.text.slice(definition.span.start, definition.span.end)))
          this.assumptions = { ...assumptions, inTest: true };
        enter(this, definition, parts);
        this.block(parts.body);
        this.finishUnit(depth + 1);
      });
    }
    this.deferred = [];
  }

  private methodsOf(definition: Class): Deferred[] {
    const { branch, assumptions, frame } = this;
    const instance = constructAlone(this, definition);
    return definition.syntax.members.flatMap((member) => {
      if (member.value?.kind === "damaged") this.evaluate(member.value);
      const method =
        member.role === "field" || member.role === "constructor"
          ? undefined
          : methodOf(instance, (each) => each === member);
      return method ? { definition: method, branch, assumptions, frame } : [];
    });
  }

  private isWorthFollowing(definition: Closure | Class): boolean {
    let isWorthIt = this.lessons.followed.get(definition.syntax);
    if (isWorthIt === undefined || this.frame) {
      const text = this.text.slice(definition.span.start, definition.span.end);
      // What a call leaves behind is only of interest for what the call gave it.
      const needsData = this.program.isImported === true || (this.frame !== undefined && !/completion/i.test(text));
      isWorthIt = (!needsData && mayMakeRequests(text)) || this.outerData.isAtStakeIn(definition, text);
      if (!this.frame) this.lessons.followed.set(definition.syntax, isWorthIt);
    }
    return isWorthIt;
  }

  private statements(body: Statement[]): Ending {
    for (const statement of body) this.hoist(statement);
    for (const statement of body) if (isFunctionDeclaration(statement)) this.execute(statement);
    let ending: Ending;
    for (const statement of body) {
      // In a call, what comes after an exit changes nothing. It is read when the function is followed on its own.
      if (ending && this.frame?.onReturn) break;
      const ends = isFunctionDeclaration(statement) ? undefined : this.execute(statement);
      ending ??= ends;
    }
    return ending;
  }

  private hoist(statement: Statement): void {
    const { scope } = this;
    if (statement.kind === "declare") {
      this.declare(
        statement.pattern,
        statement.scope === "block" ? scope : scope.frame,
        statement.constant,
        statement.value?.end,
      );
    } else if (statement.kind === "import" && !this.isPython) {
      for (const { local } of statement.names) this.declare({ kind: "target", target: local }, scope, true);
    } else if (statement.kind === "locals") {
      for (const { name, constant: bindsOnce } of statement.names) {
        if (scope.frame.variables.has(name.name)) continue;
        this.declare({ kind: "target", target: name }, scope.frame, bindsOnce);
        const variable = this.variable(name);
        variable.bindsOnce = bindsOnce;
        variable.state.value = { kind: "opaque", span: name, candidates: [], unbound: true };
      }
    }
  }

  private execute(statement: Statement): Ending {
    switch (statement.kind) {
      case "declare": {
        const span = statement.value ?? statement;
        const value = statement.value ? evaluate(this, statement.value) : constant(span, undefined);
        bind(this, statement.pattern, { value, span }, "initialize");
        return undefined;
      }
      case "locals":
        return undefined;
      case "import":
        return this.import(statement);
      case "expression":
        evaluate(this, statement.value);
        return undefined;
      case "block":
        return this.isPython && expectsFailure(statement) ? this.failing(statement) : this.block(statement.body);
      case "branch": {
        const arms = statement.arms.map(({ test, body }) => ({
          test: test && evaluate(this, test),
          run: () => this.execute(body),
        }));
        return choose(this, arms).ending;
      }
      case "try":
        return this.try(statement);
      case "attempt":
        this.attempts++;
        perhapsRun(this, () => this.execute(statement.body));
        this.attempts--;
        return undefined;
      case "loop":
        return this.loop(statement);
      case "exit":
        return this.exit(statement);
    }
  }

  private import({ source, names }: StatementOf<"import">): undefined {
    this.imports.push(source);
    for (const { local, imported } of names) {
      if (this.isPython) this.variable(local).importedAs = imported === undefined ? source : `${source}.${imported}`;
      const isWanted = isWorthImporting(`${local.name} ${imported === "default" ? "" : (imported ?? "")}`);
      const module = isWanted ? this.load(source, local) : undefined;
      let value = module && imported !== undefined ? readMember(this, module, imported, local) : module;
      // `from . import config` names a module.
      if (isWanted && this.isPython && imported !== undefined && candidatesOf(value ?? opaque(local)).length === 0)
        value = this.load(`${source}${source.endsWith(".") ? "" : "."}${imported}`, local) ?? value;
      bind(
        this,
        { kind: "target", target: local },
        { value: value ?? opaque(local), span: local },
        this.isPython ? "assign" : "initialize",
      );
    }
  }

  private failing({ body }: StatementOf<"block">): undefined {
    const { assumptions } = this;
    this.assumptions = { ...assumptions, inTest: true };
    perhapsRun(this, () => this.block(body));
    this.assumptions = assumptions;
  }

  private exit({ how, value: written }: StatementOf<"exit">): Ending {
    const value = written && evaluate(this, written);
    if (how === "return" && this.frame?.onReturn) {
      this.frame.onReturn(value);
    } else if (value) {
      // The caller may join a returned list to another.
      markJoined(value);
      this.heap.handOver(value);
    }
    return how === "return" || how === "throw" ? how : "jump";
  }

  /** A handler starts from any point of the body. */
  private try({ body, handlers, otherwise, finalizer }: StatementOf<"try">): Ending {
    const { heap, assumptions } = this;
    const began = ++heap.clock;
    let partly = new Map() as ReturnType<Heap["capture"]>;
    const attempt = (): Ending => {
      this.attempts++;
      const ending = this.execute(body);
      this.attempts--;
      partly = heap.capture(began);
      return ending ?? (otherwise && this.execute(otherwise));
    };
    const recover = (handler: Statement) => (): Ending => {
      heap.join([partly, new Map()]);
      return this.execute(handler);
    };
    const succeeds = { ...opaque(body), usual: constant(body, true) };
    const arms = [
      { test: succeeds, run: attempt },
      ...handlers.map((handler) => ({ test: opaque(handler), run: recover(handler) })),
    ];
    const ending = handlers.length > 0 ? choose(this, arms).ending : this.execute(body);
    this.assumptions = assumptions;
    return (finalizer && this.execute(finalizer)) ?? ending;
  }

  private loop(loop: StatementOf<"loop">): undefined {
    const { each, test, update, body, otherwise } = loop;
    const outer = this.scope;
    const iterated = each && evaluate(this, each.of);
    if (each?.declares) this.scope = new Scope(outer);
    this.heap.epoch++;
    this.heap.inLoop(loop, () => {
      if (each && iterated) {
        markJoined(iterated);
        if (each.declares) this.declare(each.pattern);
        bind(
          this,
          each.pattern,
          { value: itemOf(this, iterated, each.of), span: each.of },
          each.declares ? "initialize" : "assign",
        );
      }
      for (const part of [test, update]) if (part) evaluate(this, part);
      perhapsRun(this, () => this.execute(body));
    });
    this.scope = outer;
    if (otherwise) perhapsRun(this, () => this.execute(otherwise));
  }
}

/** JavaScript can call it before the place where it is written. */
function isFunctionDeclaration(statement: Statement): boolean {
  return (
    statement.kind === "declare" && statement.value?.kind === "function" && statement.value.start === statement.start
  );
}
