/** What the parts of the evaluator need from one another. */
import type { Span } from "../origin";
import type { Assumptions } from "./conditions";
import type { Heap } from "./heap";
import type { Scope } from "./scope";
import type { Traffic } from "./sends";
import type { Observer } from "./snapshot";
import type { Expression, ExpressionOf, Pattern, Statement } from "./syntax";
import type { Class, Closure, Constant, Imported, ListCell, ObjectCell, Slot, Value, Variable } from "./values";

/** How code was left, if the code after it is not reached. `jump` is `break` or `continue`. */
export type Ending = "return" | "throw" | "jump" | undefined;

export interface Flow {
  readonly text: string;
  readonly isPython: boolean;
  readonly heap: Heap;
  readonly observer: Observer;
  readonly traffic: Traffic;
  /** The defaults of the command-line options that are declared so far. */
  readonly options: Map<string, Value>;
  /** Every Kimi model id that has been read, in order. */
  readonly modelsRead: Constant[];
  /** The modules that the file imports, as written, each with a statement that does. */
  readonly imports: Map<string, Span>;
  /** The modules of `from x import *`, which may define any name that the file does not. */
  readonly wildcards: Imported[];
  scope: Scope;
  branch: object;
  assumptions: Assumptions;
  /** The call of a helper that is being followed. */
  frame: Frame | undefined;
  /** Above zero where the code after an exit may still run, in a handler. */
  attempts: number;
  /** How many expressions are being evaluated, one inside another, across calls. */
  depth: number;
  evaluate(expression: Expression): Value;
  bind(pattern: Pattern, slot: Slot, mode: "initialize" | "assign"): void;
  declare(pattern: Pattern, scope?: Scope, isConstant?: boolean, readyAt?: number): void;
  block(body: Statement[]): Ending;
  variable(name: ExpressionOf<"name">): Variable;
  /** The variables that a stretch of text mentions, for text that is not evaluated. */
  mentionedIn(span: Span): Iterable<Variable>;
  /** It is followed on its own once its owner has been. */
  defer(definition: Closure | Class): void;
  /** False once following helpers has cost its share. */
  afford(helper: Span): boolean;
  load(source: string, span: Span): Value | undefined;
}

export interface Frame {
  syntax: ExpressionOf<"function" | "class">;
  caller: Frame | undefined;
  /** On the heap's clock. */
  began: number;
  hasArguments?: boolean;
  /** Absent in a function that is only followed after the call that created it has ended. */
  onReturn?: (value: Value | undefined) => void;
}

export interface Call {
  syntax: ExpressionOf<"call">;
  /** The callee as it is written, or by the full name that it was imported under. */
  path: string;
  /** What a method is called on, or else the function itself. */
  receiver: Value;
  method: string | undefined;
  /** With spreads expanded, and without Python's keyword arguments. */
  args: Slot[];
  keywords: ObjectCell | undefined;
  /** The lists that were spread into the arguments. */
  sources: Set<ListCell>;
}
