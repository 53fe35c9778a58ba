/** The states of all cells: how they change, and what unseen code may do to them. */
import { t } from "@vscode/l10n";
import { LimitError } from "../limits";
import type { Container, Span } from "../origin";
import { joinStates } from "./joins";
import type { Changes, Lessons } from "./lessons";
import type { Members } from "./members";
import { type Cell, type Change, type ListCell, type ObjectCell, type Slot, type Value, type Variable } from "./values";
import { candidatesOf, contentsOf, gap, opaque, overridable, perhaps } from "./values";

type Site = Cell["site"];
export type States = Map<Cell, Cell["state"]>;

/** A helper makes a cell for each call. Older ones than this many are taken to be out of use. */
const MOST_CELLS_PER_SITE = 16;

export class Heap {
  /** Goes up whenever code that we cannot see may have run. */
  epoch = 0;
  /** Counts the writes into opaque values, which are not cells. */
  opaqueWrites = 0;
  /** Orders allocations, changes and sightings. */
  clock = 0;
  /** The function that is being followed on its own, or else the file. */
  unit: Span;
  /** The cells of the file's top level that any code changes or gives away. */
  readonly changedAtTop = new Set<Cell>();
  /** Called before the content of a list or an object is forgotten. */
  beforeForgetting: (cell: ListCell | ObjectCell) => void = () => undefined;
  firstDamage: Span | undefined;
  private stepsLeft: number;
  private damagedAt = 0;
  private allocated: (ListCell | ObjectCell)[] = [];
  private readonly bySite = new Map<Site, Cell[]>();
  private readonly layers: { began: number; saved: States }[] = [];
  private loops: { began: number; changes: Changes }[] = [];

  constructor(
    private readonly lessons: Lessons,
    private readonly steps: number,
    readonly top: Span,
  ) {
    this.stepsLeft = steps;
    this.unit = top;
  }

  /** A few lines can double a list again and again. */
  spend(steps: number): void {
    this.stepsLeft -= steps;
    if (this.stepsLeft < 0) throw new LimitError(t("Its lists and objects grow too large to follow."));
  }

  /** Runs code on a heap that is kept for longer than one analysis, with all its steps to spend. */
  afresh<T>(run: () => T): T {
    this.stepsLeft = this.steps;
    return run();
  }

  list(site: Site, span: Span, items: Slot[]): ListCell {
    this.spend(items.length);
    const state = { epoch: this.epoch, escaped: false, writer: undefined, version: { observed: false }, items };
    return this.register({
      kind: "list",
      site,
      span,
      born: ++this.clock,
      unit: this.unit,
      state,
      history: { sources: new Set() },
    });
  }

  object(site: Site, span: Span, literal: Container, { slots, unknownKeys }: Members): ObjectCell {
    this.spend(slots.size);
    const state = {
      epoch: this.epoch,
      escaped: false,
      writer: undefined,
      version: { observed: false },
      slots,
      unknownKeys,
    };
    return this.register({ kind: "object", site, span, born: ++this.clock, unit: this.unit, state, literal });
  }

  variable(site: Site, span: Span, constant: boolean): Variable {
    const state = {
      epoch: this.epoch,
      escaped: false,
      writer: undefined,
      version: { observed: false },
      value: opaque(span),
    };
    return this.register({
      kind: "variable",
      site,
      span,
      born: ++this.clock,
      unit: this.unit,
      state,
      constant,
      bindsOnce: undefined,
      importedAs: undefined,
      frame: undefined,
      readyAt: span.end,
      assignedAt: [],
    });
  }

  /** The lists and objects created since the last call, newest first, so that each comes before its parts. */
  takeAllocated(): (ListCell | ObjectCell)[] {
    const taken = this.allocated.reverse();
    this.allocated = [];
    return taken;
  }

  /** The state as it is now, allowing for whatever unseen code may have done since it was last read. */
  read<C extends Cell>(cell: C): C["state"] {
    const { state } = cell;
    const risk =
      state.epoch === this.epoch ? undefined : state.escaped ? "escape" : this.lessons.byOtherFunctions.get(cell.site);
    if (risk) this.blur(cell, risk);
    else if (cell.kind === "list" && state.epoch < this.damagedAt) this.blur(cell, "append");
    // An inner function may run before or after its owner's later changes.
    else if (state.writer && state.writer !== this.unit && cell.kind !== "object") this.blur(cell, "append");
    return cell.state;
  }

  /** Code that does not parse may be meant to add to any list, under a name that is still being typed. */
  passDamagedCode(span: Span): void {
    this.firstDamage ??= span;
    this.damagedAt = ++this.epoch;
  }

  isRewrittenElsewhere(cell: Cell): boolean {
    return this.lessons.byOtherFunctions.get(cell.site) === "rewrite";
  }

  /** The state, ready to be changed in the given way. */
  change<C extends Cell>(cell: C, change: Change): C["state"] {
    this.read(cell);
    this.learn(cell, change);
    this.stamp(cell);
    const state = this.own(cell);
    state.epoch = this.epoch;
    state.writer = this.unit;
    state.version = { observed: false };
    return state;
  }

  initialize(variable: Variable, value: Value): void {
    const state = this.own(variable);
    state.value = value;
    state.epoch = this.epoch;
  }

  /** From here on the field holds this value for every function that reads it, unless unseen code may set it. */
  settle(field: Variable, value: Value, escaped: boolean): void {
    Object.assign(this.own(field), { value, epoch: this.epoch, writer: undefined, escaped });
  }

  /** Code that we cannot see may add to it whenever it runs. */
  share(cell: ListCell | ObjectCell): void {
    if (cell.kind === "list") cell.history.escapes = true;
    this.noteIfAtTop(cell);
    if (!this.lessons.byOtherFunctions.has(cell.site)) this.lessons.byOtherFunctions.set(cell.site, "append");
  }

  /** The function that brings about what is written at the span, which may lie in a helper. */
  causeOf(span: Span): Span {
    return this.unit === this.top ? span : this.unit;
  }

  /** A function that we do not follow names the variable, and may do anything to what it holds. */
  concede(variable: Variable, mayAssign: boolean): void {
    const cells = contentsOf(variable.state.value).filter((each) => each.kind === "list" || each.kind === "object");
    if (mayAssign) this.noteOtherFunction(variable, "rewrite");
    for (const cell of cells) this.noteOtherFunction(cell, "escape");
    if (mayAssign || cells.length > 0) this.noteIfAtTop(variable);
  }

  /** A function that is followed on its own returns the value. What outlives the call is now in the caller's hands too. */
  handOver(value: Value): void {
    for (const cell of contentsOf(value)) {
      if (cell.kind === "list" && cell.unit !== this.unit) this.learn(cell, "append");
      else if (cell.kind === "list" || (cell.kind === "object" && cell.unit === this.unit)) this.escape(cell);
    }
  }

  /** The cell changes in a way that we do not follow. */
  disturb(cell: Cell, change: Change): void {
    this.learn(cell, change);
    this.blur(cell, change);
    this.stamp(cell);
    if (cell.kind === "list" && change === "rewrite") cell.history.rearranged = true;
  }

  /** Code that we cannot see gets hold of the value, and of everything in it. */
  escape(root: Value): void {
    const pending = [root];
    for (let value = pending.pop(); value; value = pending.pop()) {
      for (const cell of contentsOf(value)) {
        if (cell.kind !== "list" && cell.kind !== "object") continue;
        const wasEscaped = cell.state.escaped;
        const { state } = cell;
        const slots = "items" in state ? state.items : [...state.slots.values()];
        this.learn(cell, "escape");
        if (cell.kind === "list") cell.history.escapes = true;
        else if (cell.followed === "passed") cell.followed = undefined;
        if (wasEscaped && state.version.observed) continue;
        this.read(cell);
        this.blur(cell, "escape");
        this.own(cell).escaped = true;
        for (const slot of slots) pending.push(slot.value);
      }
    }
  }

  /** Runs code whose changes are then undone, and returns the states that it left. */
  isolated(run: () => void): States {
    const saved: States = new Map();
    this.layers.push({ began: ++this.clock, saved });
    run();
    this.layers.pop();
    if (saved.size === 0) return saved;
    const left: States = new Map();
    for (const cell of saved.keys()) if (cell.kind !== "variable") this.beforeForgetting(cell);
    for (const [cell, state] of saved) {
      left.set(cell, cell.state);
      cell.state = state;
    }
    return left;
  }

  /** The states of all that has changed since a time, and of the value, for a join with how it goes on. */
  capture(since: number, value?: Value): States {
    const cells = this.layers.flatMap(({ began, saved }) => (began > since ? [...saved.keys()] : []));
    for (const cell of value ? candidatesOf(value) : [])
      if (cell.kind === "list" || cell.kind === "object") cells.push(cell);
    return new Map(cells.map((cell) => [cell, this.copyOf(cell.state)]));
  }

  /** Continues from any one of the outcomes of `isolated`: from `usual`, if all defaults hold. */
  join(outcomes: States[], usual?: States): void {
    if (outcomes.every(({ size }) => size === 0)) return;
    const changed = new Set<Cell>();
    for (const outcome of outcomes) for (const cell of outcome.keys()) changed.add(cell);
    for (const cell of changed) {
      this.spend(outcomes.length);
      const states = [...new Set(outcomes.map((outcome) => outcome.get(cell) ?? cell.state))];
      const only = states[0];
      const usualState = usual && (usual.get(cell) ?? cell.state);
      this.save(cell);
      cell.state = states.length === 1 && only ? only : joinStates(this, cell, states, usualState);
    }
  }

  inLoop(loop: object, run: () => void): void {
    const changes = this.lessons.byLoops.get(loop) ?? new Map<Site, Change>();
    for (const [site, change] of changes) for (const cell of this.bySite.get(site) ?? []) this.blur(cell, change);
    this.loops.push({ began: ++this.clock, changes });
    run();
    this.loops.pop();
    if (changes.size > 0) this.lessons.byLoops.set(loop, changes);
  }

  inUnit(unit: Span, run: () => void): void {
    const { unit: outer, loops } = this;
    this.unit = unit;
    this.loops = [];
    this.epoch++;
    this.isolated(run);
    this.unit = outer;
    this.loops = loops;
  }

  private register<C extends Cell>(cell: C): C {
    const siblings = this.bySite.get(cell.site);
    if (!siblings) this.bySite.set(cell.site, [cell]);
    else if (siblings.push(cell) > MOST_CELLS_PER_SITE) siblings.shift();
    if (cell.kind !== "variable") this.allocated.push(cell);
    return cell;
  }

  private stamp(cell: Cell): void {
    if (cell.kind !== "variable") (cell.kind === "list" ? cell.history : cell).changedAt = ++this.clock;
  }

  private noteIfAtTop(cell: Cell): void {
    if (cell.unit === this.top) this.changedAtTop.add(cell);
  }

  private learn(cell: Cell, change: Change): void {
    this.noteIfAtTop(cell);
    if (cell.unit !== this.unit) this.noteOtherFunction(cell, change);
    for (const loop of this.loops) if (cell.born < loop.began) this.lessons.note(loop.changes, cell, change);
  }

  private noteOtherFunction(cell: Cell, change: Change): void {
    this.lessons.noteOtherFunction(cell, change, this.causeOf(cell.span));
  }

  /** True if the state was saved just now, and so must not be changed in place. */
  private save(cell: Cell): boolean {
    const layer = this.layers.at(-1);
    if (!layer || cell.born > layer.began || layer.saved.has(cell)) return false;
    layer.saved.set(cell, cell.state);
    return true;
  }

  private own<C extends Cell>(cell: C): C["state"] {
    if (this.save(cell)) cell.state = this.copyOf(cell.state);
    return cell.state;
  }

  private copyOf(state: Cell["state"]): Cell["state"] {
    const { epoch, escaped, writer, version } = state;
    if ("value" in state) return { epoch, escaped, writer, version, value: state.value };
    // Copying a list is far cheaper than any other step on its items.
    this.spend("items" in state ? state.items.length >> 4 : state.slots.size);
    return "items" in state
      ? { epoch, escaped, writer, version, items: state.items.slice() }
      : { epoch, escaped, writer, version, slots: new Map(state.slots), unknownKeys: state.unknownKeys };
  }

  private blur(cell: Cell, change: Change): void {
    const onlyGrows = cell.kind === "list" && change === "append";
    if (cell.kind !== "variable" && !onlyGrows) this.beforeForgetting(cell);
    const state = this.own(cell);
    state.epoch = this.epoch;
    state.writer = undefined;
    if ("value" in state) {
      state.value = perhaps(cell.span, [state.value]);
    } else if ("slots" in state) {
      for (const [key, slot] of state.slots) state.slots.set(key, overridable(slot));
      state.unknownKeys ??= cell.span;
    } else if (!onlyGrows) {
      state.items = [gap(cell.span)];
    } else if (!state.items.at(-1)?.gap) {
      state.items.push({ value: opaque(cell.span), span: cell.span, gap: true, isGrowth: true });
    }
  }
}
