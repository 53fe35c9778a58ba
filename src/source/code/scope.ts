import type { CodeSite, Entry } from "../origin";
import { type Expression, dottedPath, within } from "./syntax";
import type { Variable } from "./values";

const PURE_CALL =
  /^(JSON\.stringify|json\.dumps|String|Number|str|int|float|os\.getenv)$|\.(at|trim|toString|get|strip)$/;

export class Scope {
  readonly variables = new Map<string, Variable>();

  /** The outermost scope of its function, where `var` and Python declare. */
  readonly frame: Scope;

  constructor(
    readonly parent: Scope | undefined,
    opensFunction = false,
  ) {
    this.frame = parent && !opensFunction ? parent.frame : this;
  }

  lookup(name: string): Variable | undefined {
    return this.variables.get(name) ?? this.parent?.lookup(name);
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

  meaningOf(name: string): string | undefined {
    const variable = this.scope.lookup(name);
    return variable?.frame && (variable.importedAs ?? "");
  }

  meansSameAt(other: Entry): boolean {
    if (!(other.code instanceof ExpressionSite)) return false;
    const there = other.code.scope;
    if (there.frame !== this.scope.frame && this.hasEffects()) return false;
    const from = Math.min(this.expression.start, other.span.start);
    const to = Math.max(this.expression.start, other.span.start);
    for (const part of within(this.expression)) {
      // We have not read what a nested function refers to.
      if (part.kind === "function" && there !== this.scope) return false;
      if (part.kind !== "name") continue;
      const variable = this.scope.lookup(part.name);
      if (variable !== there.lookup(part.name)) return false;
      if (variable?.frame === there.frame && variable.readyAt > other.span.start) return false;
      if (variable?.assignedAt.some((offset) => from < offset && offset < to)) return false;
    }
    return true;
  }
}
