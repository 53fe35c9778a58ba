import type { Value } from "./values";

export interface Variable {
  value: Value | undefined;
}

export class Scope {
  private variables: Map<string, Variable> | undefined;

  constructor(
    readonly parent: Scope | undefined,
    readonly isFunction: boolean,
    /** For a scope that was entered before the rehearsal: finds what it declares. */
    private readonly discover?: (name: string, scope: Scope) => Variable | undefined,
  ) {}

  lookup(name: string): Variable | undefined {
    return this.own(name) ?? this.discover?.(name, this) ?? this.parent?.lookup(name);
  }

  own(name: string): Variable | undefined {
    return this.variables?.get(name);
  }

  declare(name: string, value: Value | undefined): Variable {
    const variable = { value };
    (this.variables ??= new Map()).set(name, variable);
    return variable;
  }

  /** Where `var` declares. */
  get ofFunction(): Scope {
    return this.isFunction || !this.parent ? this : this.parent.ofFunction;
  }

  /** Every name in reach with its present value, nearest first. */
  names(found = new Map<string, Value>()): Map<string, Value> {
    for (const [name, { value }] of this.variables ?? []) if (value && !found.has(name)) found.set(name, value);
    return this.parent?.names(found) ?? found;
  }
}
