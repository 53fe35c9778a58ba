import type { CodeSite, Entry } from "../origin";
import { type Expression, dottedPath, within } from "./syntax";
import type { Variable } from "./values";

const PURE_CALL = /^(JSON\.stringify|String|Number)$|\.(at|trim|toString)$/;

export class Scope {
  readonly variables = new Map<string, Variable>();

  constructor(
    /** The function that it belongs to. */
    readonly unit: object,
    readonly parent?: Scope,
  ) {}

  lookup(name: string): Variable | undefined {
    return this.variables.get(name) ?? this.parent?.lookup(name);
  }

  /** Where `var` declares. */
  get ofFunction(): Scope {
    return this.parent?.unit === this.unit ? this.parent.ofFunction : this;
  }
}

/** An expression in its scope and branch, which tells a writer where else the expression could stand. */
export class ExpressionSite implements CodeSite {
  constructor(
    private readonly expression: Expression,
    private readonly scope: Scope,
    readonly branch: object,
  ) {}

  hasEffects(): boolean {
    for (const part of within(this.expression)) {
      if (
        part.kind === "call"
          ? !PURE_CALL.test(dottedPath(part.callee))
          : ["assign", "delete", "await", "function", "damaged"].includes(part.kind)
      )
        return true;
    }
    return false;
  }

  meansSameAt(other: Entry): boolean {
    if (!(other.code instanceof ExpressionSite)) return false;
    const there = other.code.scope;
    if (there.unit !== this.scope.unit && this.hasEffects()) return false;
    const from = Math.min(this.expression.start, other.span.start);
    const to = Math.max(this.expression.start, other.span.start);
    for (const part of within(this.expression)) {
      // We have not read what a nested function refers to.
      if (part.kind === "function" && there !== this.scope) return false;
      if (part.kind !== "name") continue;
      const variable = this.scope.lookup(part.name);
      if (variable !== there.lookup(part.name) || (part.name === "this" && there.unit !== this.scope.unit))
        return false;
      if (variable?.unit === there.unit && variable.readyAt > other.span.start) return false;
      if (variable?.assignedAt.some((offset) => from < offset && offset < to)) return false;
    }
    return true;
  }
}
