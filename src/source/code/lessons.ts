import type { Span } from "../origin";
import { CHANGES, type Cell, type Change } from "./values";

export type Changes = Map<Cell["site"], Change>;

/** What a first pass over the file learns about code that runs out of text order. */
export class Lessons {
  /** Cells changed by a function other than the one that creates them. */
  readonly byOtherFunctions: Changes = new Map();
  readonly byLoops = new Map<object, Changes>();
  /** Fields and undeclared variables are known by their names alone. For each way one changes, the first code to do it. */
  readonly byName = new Map<string, Span>();
  /** Whether each function is followed on its own. */
  readonly followed = new Map<object, boolean>();
  /** How many changes were learned too late for the pass that learned them. */
  count = 0;

  /** Returns whether the change goes further than any that was known. */
  note(changes: Changes, { site }: Cell, change: Change): boolean {
    const known = changes.get(site);
    if (known && CHANGES.indexOf(change) <= CHANGES.indexOf(known)) return false;
    changes.set(site, change);
    this.count++;
    return true;
  }

  noteOtherFunction(cell: Cell, change: Change, cause: Span): void {
    if (this.note(this.byOtherFunctions, cell, change) && typeof cell.site === "string")
      this.byName.set(`${change} ${cell.site}`, cause);
  }
}
