/** Follows a file from the top, then each of its functions, and records every list and object at the moments that matter. */
import { checkNesting } from "../limits";
import type { Span } from "../origin";
import { bind } from "./bind";
import { constructAlone, methodOf } from "./classes";
import { type Assumptions, NO_ASSUMPTIONS } from "./conditions";
import { evaluate } from "./evaluate-expression";
import { executeAll } from "./execute";
import type { Ending, Flow, Frame } from "./flow";
import { enter } from "./functions";
import { Heap } from "./heap";
import { Lessons } from "./lessons";
import { IDENTIFIER, OuterData, isWorthImporting, mayMakeRequests } from "./relevance";
import { Scope } from "./scope";
import type { Traffic } from "./sends";
import { Observer } from "./snapshot";
import { expectsRefusal } from "./tests";
import { type Expression, type ExpressionOf, type Pattern, type Statement, namesBoundBy } from "./syntax";
import {
  type Class,
  type Closure,
  type Constant,
  type Imported,
  type Slot,
  type Value,
  type Variable,
  candidatesOf,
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
  /** The variables at the top of the file. */
  readonly topScope: Scope;
  readonly lessons: Lessons;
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
/** Calls multiply with depth, so from the third level on each helper has a share of its own. */
const MOST_FOR_DEEP_HELPER = 3000;

export function evaluateProgram(program: Program): Evaluation {
  const lessons = new Lessons();
  const first = new Pass(program, lessons).run(true);
  // Loops and inner functions change things before the text says so. A second pass knows that from the start.
  return lessons.count === 0 ? first : new Pass(program, lessons).run(false);
}

class Pass implements Evaluation {
  readonly text: string;
  readonly isPython: boolean;
  readonly heap: Heap;
  readonly observer: Observer;
  readonly traffic: Traffic = { sends: [], destinations: [], clientUrls: new Map(), credentials: [] };
  readonly options = new Map<string, Value>();
  readonly modelsRead: Constant[] = [];
  readonly imports = new Map<string, Span>();
  readonly wildcards: Imported[] = [];
  readonly topScope: Scope;
  scope: Scope;
  branch: object = {};
  assumptions = NO_ASSUMPTIONS;
  frame: Frame | undefined;
  attempts = 0;
  depth = 0;

  private readonly globals = new Scope(undefined, true);
  private readonly outerData: OuterData;
  private deferred: Deferred[] = [];
  private callCharactersLeft: number;
  private readonly spentOn = new Map<Span, number>();

  constructor(
    private readonly program: Program,
    readonly lessons: Lessons,
  ) {
    ({ text: this.text, isPython: this.isPython } = program);
    const { length } = this.text;
    this.heap = new Heap(lessons, BASE_STEPS + STEPS_PER_CHARACTER * length, { start: 0, end: length });
    this.observer = new Observer(this);
    this.outerData = new OuterData(this);
    this.scope = this.topScope = new Scope(this.globals, true);
    this.callCharactersLeft = BASE_CALL_CHARACTERS + length;
  }

  run(isFirst: boolean): Evaluation {
    // What a pass sees is of no use once it is certain to be repeated.
    this.observer.isWanted = () => !this.program.isImported && !(isFirst && this.lessons.count > 0);
    if (this.program.isImported && !this.isPython) this.provideCommonJs();
    executeAll(this, this.program.body);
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
    const global = this.heap.variable(name.name, name, name.name === "this");
    global.unit = this.heap.top;
    global.born = global.readyAt = 0;
    this.globals.variables.set(name.name, global);
    for (const module of this.wildcards.length > 0 && isWorthImporting(name.name) ? this.wildcards : []) {
      const value = module.member(name.name);
      // A list or an object would be taken for one that this function has made.
      if (value && candidatesOf(value).every(({ kind }) => kind === "constant" || kind === "client"))
        global.state.value = value;
    }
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

  afford(helper: Span): boolean {
    const length = helper.end - helper.start;
    const spent = this.spentOn.get(helper) ?? 0;
    if (length > this.callCharactersLeft || (this.frame?.caller && spent > MOST_FOR_DEEP_HELPER)) return false;
    this.spentOn.set(helper, spent + length);
    this.callCharactersLeft -= length;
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
    const ending = executeAll(this, body);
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
      this.scope = definition.scope;
      this.branch = branch;
      this.assumptions = assumptions;
      this.frame = frame;
      this.deferred = [];
      this.attempts = 0;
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
}
