/** Turns the evaluator's values into the plain data that rules see, at one moment of the program. */
import { type Data, type DataList, Gap, UNKNOWN_KEYS, Unknown } from "../../lint/data";
import { checkNesting } from "../limits";
import type { Origin, Span } from "../origin";
import type { Heap } from "./heap";
import { type ListCell, type ObjectCell, type Slot, type Value, overridable } from "./values";

export interface Sighting {
  data: Data;
  origin: Origin;
  /** On the heap's clock. */
  time: number;
  /** The number of values in it, counting one that occurs twice as two. */
  size: number;
  /** Set if this very data goes out in a request. */
  sent?: { call: Span; bySdk: boolean; url?: string; foreignClient?: string };
}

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

export class Observer {
  readonly sightings: Sighting[] = [];
  readonly cellOfList = new WeakMap<DataList, ListCell>();

  constructor(
    private readonly text: string,
    private readonly heap: Heap,
  ) {
    heap.beforeForgetting = (cell) => this.observeOnce(cell);
  }

  /** The value as it is now, as for a send. */
  observeNow(value: Value): Sighting {
    return this.observe(value, (cell) => this.heap.read(cell));
  }

  /** The cell as it was last known, unless that content has been seen. A list is wrong even if unseen code might repair it. */
  observeOnce(cell: ListCell | ObjectCell): void {
    if (cell.state.version.observed) return;
    this.observe(cell, (part) => {
      if (part.kind === "list" || !this.heap.isRewrittenElsewhere(part)) return part.state;
      return {
        ...part.state,
        unknownKeys: part.span,
        slots: new Map([...part.state.slots].map(([key, slot]) => [key, overridable(slot)])),
      };
    });
  }

  private observe(root: Value, stateOf: (cell: ListCell | ObjectCell) => (ListCell | ObjectCell)["state"]): Sighting {
    const memo = new Map<Value, Taken>();
    const source = ({ start, end }: Span) => this.text.slice(start, end);

    const place = (slot: Slot, depth: number): Placed => {
      const { data, size, children } = take(slot.value, slot.span, depth);
      return { data, size, origin: originOf(slot, children) };
    };

    const take = (value: Value, span: Span, depth: number): Taken => {
      this.heap.spend(1);
      if (value.kind === "constant") return { data: value.value ?? null, size: 1 };
      if (value.kind === "opaque") {
        const candidates = value.candidates.map((candidate) =>
          place({ value: candidate, span: candidate.span }, depth),
        );
        const data = new Unknown(
          source(span),
          candidates.map((candidate) => candidate.data),
          value,
          value.knownText,
        );
        return { data, size: 1, children: candidates.map((candidate) => candidate.origin) };
      }
      const known = memo.get(value);
      if (known) return known;
      checkNesting(depth);
      // Meeting the cell again inside itself gives this.
      memo.set(value, { data: new Unknown(source(span)), size: 1 });
      const state = stateOf(value);
      state.version.observed = true;
      const taken = "items" in state ? takeItems(state.items, depth + 1) : takeMembers(state, depth + 1);
      if (value.kind === "list") this.cellOfList.set(taken.data as DataList, value);
      memo.set(value, taken);
      return taken;
    };

    const takeItems = (items: Slot[], depth: number): Taken => {
      const placed = items.map((slot) => place(slot, depth));
      const data = placed.map((item, index) => (items[index]?.gap ? new Gap(source(item.origin.span)) : item.data));
      return {
        data,
        size: placed.reduce((sum, item) => sum + item.size, 1),
        children: placed.map((item) => item.origin),
      };
    };

    const takeMembers = ({ slots, unknownKeys }: ObjectCell["state"], depth: number): Taken => {
      const members: [string | symbol, Data][] = unknownKeys ? [[UNKNOWN_KEYS, source(unknownKeys)]] : [];
      const children = new Map<string, Origin>();
      let size = 1;
      for (const [key, slot] of slots) {
        const placed = place(slot, depth);
        // A key whose value is undefined is not sent, but a fix must know that it is written.
        if (slot.value.kind !== "constant" || slot.value.value !== undefined) members.push([key, placed.data]);
        children.set(key, placed.origin);
        size += placed.size;
      }
      return { data: Object.fromEntries(members), size, children };
    };

    const { data, origin, size } = place({ value: root, span: root.span }, 1);
    const sighting = { data, origin, size, time: ++this.heap.clock };
    this.sightings.push(sighting);
    return sighting;
  }
}

function originOf(
  { value, span, entry, key, shorthand, opens, closes, overrides }: Slot,
  children?: Origin["children"],
): Origin {
  const literal = value.kind === "object" ? value.literal : undefined;
  const earlier = overrides && originOf({ ...overrides, overrides: undefined });
  return { span, definition: value.span, entry, key, shorthand, opens, closes, overrides: earlier, literal, children };
}
