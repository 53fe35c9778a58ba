import type { ExpressionOf, Local, Statement } from "../syntax";

const SHARING = /\b(?:global|nonlocal)[ \t]+[^\r\n#;]+/g;

/** The names that one function or module binds. In Python, a name that is bound anywhere in it is local throughout. */
export class Bindings {
  private readonly locals = new Map<string, Local>();
  private readonly outer = new Set<string>();

  bind(name: ExpressionOf<"name">): void {
    const known = this.locals.get(name.name);
    if (known) known.constant = false;
    else this.locals.set(name.name, { name, constant: true });
  }

  /** For `global` and `nonlocal`. */
  share(name: string): void {
    this.outer.add(name);
  }

  /** Inner functions are not lowered yet, so what they rebind is looked for in the text. */
  opening(start: number, text: string): Statement {
    const rebound = new Set(text.match(SHARING)?.flatMap((statement) => statement.split(/[\s,]+/)));
    const names = [...this.locals.values()].filter(({ name }) => !this.outer.has(name.name));
    for (const local of names) local.constant &&= !rebound.has(local.name.name);
    return { start, end: start, kind: "locals", names };
  }
}
