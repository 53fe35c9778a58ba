/** Turns the evaluator's values into the plain data that rules see, at one moment of the program. */
import { type Data, type DataList, type DataObject, Gap, UNKNOWN_KEYS, Unknown } from "../../lint/data";
import { checkNesting } from "../limits";
import { type Origin, type Span, contains } from "../origin";
import { isHidden } from "./conditions";
import type { Flow } from "./flow";
import type { Members } from "./members";
import { asSent } from "./python/sdk";
import type { Send } from "./sends";
import {
  type ListCell,
  type ObjectCell,
  type Opaque,
  type Slot,
  type Value,
  gap,
  isNothing,
  keyOf,
  opaque,
  overridable,
} from "./values";

export interface Sighting {
  root: Value;
  data: Data;
  origin: Origin;
  /** On the heap's clock. */
  time: number;
  /** The number of values in it, counting one that occurs twice as two. */
  size: number;
  /** Set if this very data goes out in a request. */
  sent?: Send;
  foreignClient?: string;
  inTest: boolean;
  /** Arguments of the Python SDK that are no part of the body, and those that it refuses. */
  omitted: string[];
  refused: Map<string, Origin>;
}

/** `sdk`: the arguments of an SDK's method. `raw`: the body itself. `any`: it may turn out to be either. */
type Form = "sdk" | "raw" | "any";

interface Taken {
  data: Data;
  size: number;
  children?: Origin["children"];
}

interface Placed {
  data: Data;
  size: number;
  origin: Origin;
}

/** How many items of one list are looked at again and again before only its new end is. */
const MOST_REPEATED_ITEMS = 1000;
const OVERLAP = 3;
const MODEL_KEY = /^model(_?(id|name))?$/i;

export class Observer {
  readonly sightings: Sighting[] = [];
  readonly cellOfList = new WeakMap<DataList, ListCell>();
  readonly cellOfObject = new WeakMap<DataObject, ObjectCell>();
  isWanted = () => true;
  private readonly seen = new Map<ListCell, { length: number; total: number; isCut: boolean }>();

  constructor(private readonly flow: Flow) {
    flow.heap.beforeForgetting = (cell) => this.observeOnce(cell);
  }

  /** The value as it is now, as for a send. */
  observeNow(value: Value, form: Form): Sighting {
    return this.observe(value, form, (cell) => this.flow.heap.read(cell));
  }

  /** The cell as it was last known, unless that content has been seen. A list is wrong even if unseen code might repair it. */
  observeOnce(cell: ListCell | ObjectCell): void {
    if (cell.state.version.observed || cell.remote) return;
    if (!this.isWanted() || !mayHoldRequest(cell)) return void (cell.state.version.observed = true);
    this.observe(cell, "any", (part) => {
      if (part.kind === "list" || !this.flow.heap.isRewrittenElsewhere(part)) return part.state;
      return {
        ...part.state,
        unknownKeys: part.span,
        slots: new Map([...part.state.slots].map(([key, slot]) => [key, overridable(slot)])),
      };
    });
  }

  /** At the end of its function. A list of which only the ends were seen is seen whole. */
  observeLast(cell: ListCell | ObjectCell): void {
    if (cell.kind === "list" && this.seen.get(cell)?.isCut) {
      this.seen.delete(cell);
      cell.state.version.observed = false;
    }
    this.observeOnce(cell);
  }

  private observe(
    root: Value,
    form: Form,
    stateOf: (cell: ListCell | ObjectCell) => (ListCell | ObjectCell)["state"],
  ): Sighting {
    const { heap, text, assumptions, isPython } = this.flow;
    const memo = new Map<Value, Taken>();
    const omitted: string[] = [];
    const refused = new Map<string, Origin>();
    const source = ({ start, end }: Span) => text.slice(start, end);

    const place = (slot: Slot, depth: number, key = ""): Placed => {
      const { data, size, children } = take(slot.value, slot.span, depth, key);
      return { data, size, origin: originOf(slot, children) };
    };

    const take = (value: Value, span: Span, depth: number, key: string): Taken => {
      heap.spend(1);
      if (value.kind === "constant") {
        const isRuledOut =
          (assumptions.otherProvider || assumptions.hidden.size > 0) &&
          MODEL_KEY.test(key) &&
          !contains(span, value.span) &&
          (assumptions.otherProvider || isHidden(assumptions, value));
        return { data: isRuledOut ? new Unknown(source(span), [], value) : (value.value ?? null), size: 1 };
      }
      if (value.kind === "opaque") return takeUnknown(value, span, depth, key);
      if (value.kind !== "list" && value.kind !== "object")
        return { data: new Unknown(source(span), [], value), size: 1 };
      const known = memo.get(value);
      if (known) return known;
      checkNesting(depth);
      // Meeting the cell again inside itself gives this.
      memo.set(value, { data: new Unknown(source(span)), size: 1 });
      const state = stateOf(value);
      state.version.observed = true;
      const taken =
        "items" in state
          ? takeItems(value as ListCell, state.items, depth + 1)
          : takeMembers(state, depth + 1, value === root);
      if (value.kind === "list") this.cellOfList.set(taken.data as DataList, value);
      else this.cellOfObject.set(taken.data as DataObject, value);
      memo.set(value, taken);
      return taken;
    };

    const takeUnknown = (value: Opaque, span: Span, depth: number, key: string): Taken => {
      const shown = value.candidates.length === 0 ? [] : this.shownCandidates(value, key);
      const candidates = shown.map((candidate) => place({ value: candidate, span: candidate.span }, depth));
      const data = new Unknown(
        source(span),
        candidates.map((candidate) => candidate.data),
        value,
        value.knownText,
      );
      // What is written in another file is shown where it is used.
      const children = candidates.map(({ origin }) => (origin.remote ? { ...origin, span } : origin));
      return { data, size: 1, children };
    };

    const takeItems = (cell: ListCell, all: Slot[], depth: number): Taken => {
      const items = this.unseenEnd(cell, all);
      const data: (Data | Gap)[] = [];
      const children: Origin[] = [];
      let size = 1;
      for (const slot of items) {
        const placed = slot.gap ? undefined : place(slot, depth);
        data.push(
          placed
            ? placed.data
            : new Gap((slot.span === cell.span ? cell.history.name : undefined) ?? source(slot.span)),
        );
        children.push(placed?.origin ?? Object.assign(originOf(slot), { isGrowth: slot.isGrowth }));
        size += placed?.size ?? 1;
      }
      return { data, size, children };
    };

    const takeMembers = (written: Members, depth: number, isRoot: boolean): Taken => {
      const isSent = isRoot && form === "sdk";
      const sent =
        isPython && form !== "raw" && (isSent || written.slots.has("messages"))
          ? asSent(heap, written, isSent)
          : undefined;
      const { slots, unknownKeys } = sent ?? written;
      const data: Record<string | symbol, Data> = unknownKeys ? { [UNKNOWN_KEYS]: source(unknownKeys) } : {};
      const children = new Map<string, Origin>();
      let size = 1;
      for (const [key, slot] of slots) {
        const placed = place(slot, depth, key);
        // A key whose value is undefined is not sent, but a fix must know that it is written.
        const isSkipped = sent
          ? isNothing(slot.value)
          : slot.value.kind === "constant" && slot.value.value === undefined;
        if (!isSkipped && key !== "__proto__") data[key] = placed.data;
        children.set(key, placed.origin);
        size += placed.size;
      }
      if (sent) {
        const extra = written.slots.get("extra_body");
        if (extra) children.set("extra_body", originOf(extra));
        if (isRoot) omitted.push(...sent.omitted);
        for (const [key, slot] of isRoot ? sent.refused : []) refused.set(key, originOf(slot));
      }
      // What goes to a chat endpoint has messages, whether or not we can see them.
      if (isSent && unknownKeys) data.messages ??= new Unknown(source(unknownKeys));
      return { data, size, children };
    };

    // A pass that is going to be repeated only has to know that something was sent.
    const value = form === "sdk" && !this.isWanted() ? opaque(root.span) : root;
    const { data, origin, size } = place({ value, span: root.span }, 1);
    origin.isSdkCall = isPython && form === "sdk";
    const sighting = { root, data, origin, size, time: ++heap.clock, inTest: assumptions.inTest, omitted, refused };
    this.sightings.push(sighting);
    return sighting;
  }

  /** A default, any list, and for a model every id that it may be. What stands behind a guard is not shown. */
  private shownCandidates({ candidates, usual }: Opaque, key: string): Value[] {
    const { assumptions } = this.flow;
    const lists = candidates.filter((each) => each.kind === "list" && each.state.items.length > 0);
    if (assumptions.otherProvider) return lists;
    const isShown = (each: Value) =>
      !isHidden(assumptions, each) &&
      (each.kind === "constant" ? each.value != null && each.value !== "" : each.kind === "object");
    if (usual && isShown(usual)) return [usual, ...lists];
    return MODEL_KEY.test(key) ? candidates.filter((each) => each.kind === "constant" && isShown(each)) : lists;
  }

  /**
   * A list that grows and is sent hundreds of times would cost the square of its length. Once it has cost enough, each
   * look starts at the turn where the last one ended.
   */
  private unseenEnd(cell: ListCell, items: Slot[]): Slot[] {
    if (items.length < 16) return items;
    const { length = 0, total = 0, isCut = false } = this.seen.get(cell) ?? {};
    // The last look may have been inside a branch, whose items are gone again.
    const resumesAt = Math.max(0, Math.min(length, items.length) - OVERLAP);
    let start = total > MOST_REPEATED_ITEMS && !cell.history.rearranged ? resumesAt : 0;
    while (start > 0 && roleOf(items[start]) === "tool") start--;
    if (!cell.history.namedMessages && roleOf(items[0]) === undefined) start = 0;
    this.seen.set(cell, {
      length: items.length,
      total: total + items.length,
      isCut: isCut || start > 0,
    });
    return start > 0 ? [gap(cell.span), ...items.slice(start)] : items;
  }
}

function roleOf(slot: Slot | undefined): string | undefined {
  return slot?.value.kind === "object" ? keyOf(slot.value.state.slots.get("role")?.value) : undefined;
}

/** Most lists and objects hold only scalars, and cannot be a request, a conversation or a tool. */
function mayHoldRequest({ state }: ListCell | ObjectCell): boolean {
  if ("slots" in state && state.slots.has("messages")) return true;
  for (const { value, gap: isGap } of "items" in state ? state.items : state.slots.values()) {
    if (
      value.kind === "list" ||
      value.kind === "object" ||
      (value.kind === "opaque" && !isGap && value.candidates.length > 0)
    )
      return true;
  }
  return false;
}

function originOf(
  { value, span, entry, key, shorthand, opens, closes, overrides }: Slot,
  children?: Origin["children"],
): Origin {
  if ("remote" in value && value.remote) return { span, entry, key, shorthand, opens, closes, remote: true };
  const literal = value.kind === "object" ? value.literal : undefined;
  const earlier = overrides && originOf({ ...overrides, overrides: undefined });
  return { span, definition: value.span, entry, key, shorthand, opens, closes, overrides: earlier, literal, children };
}
