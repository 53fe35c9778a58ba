/** The recorded state of a watch, kept to a fixed size. What leaves it stays in the journal. */
import type { WatchEvent } from "../timeline/watch/events";
import { reduceWatch } from "../timeline/watch/reducer";
import { type Conversation, EMPTY_WATCH, type Watch } from "../timeline/watch/state";

export interface Capacity {
  conversations: number;
  characters: number;
  /** After this many, a conversation goes on in a new part, so that its earlier parts can be let go. */
  requestsInOnePart: number;
}

const CAPACITY: Capacity = { conversations: 500, characters: 64_000_000, requestsInOnePart: 1000 };
/** Making more room than is needed keeps it a rare event. */
const FILL_AFTER_CLEARING = 0.8;

export class Ledger {
  watch: Watch = EMPTY_WATCH;
  /** By conversation, the one that was last active last. */
  private readonly sizes = new Map<number, { opening: number; growth: number }>();

  constructor(private readonly capacity = CAPACITY) {}

  conversation(id: number): Conversation | undefined {
    return this.watch.conversations.findLast((each) => each.id === id);
  }

  add(event: WatchEvent): void {
    // A slice of a text keeps all of that text alive, and a copy does not.
    const json = JSON.stringify(event);
    this.watch = reduceWatch(this.watch, JSON.parse(json) as WatchEvent);
    if (!("conversation" in event)) return;
    const size = this.sizes.get(event.conversation) ?? { opening: this.openingSize(event.conversation), growth: 0 };
    if (event.type !== "opened") size.growth += json.length;
    this.sizes.delete(event.conversation);
    this.sizes.set(event.conversation, size);
  }

  isPartFull(id: number): boolean {
    const { requestsInOnePart, characters } = this.capacity;
    const requests = this.conversation(id)?.exchanges.length ?? 0;
    return requests >= requestsInOnePart || (this.sizes.get(id)?.growth ?? 0) > characters / 4;
  }

  /** Undefined while all fit. Those that have ended go first, and one with a request under way never does. */
  chooseWhatToKeep(): number[] | undefined {
    let characters = [...this.sizes.values()].reduce((sum, { opening, growth }) => sum + opening + growth, 0);
    const fits = (fill: number) =>
      this.sizes.size <= this.capacity.conversations * fill && characters <= this.capacity.characters * fill;
    if (fits(1)) return undefined;

    const continued = new Set(this.watch.conversations.map(({ continues }) => continues));
    const idle = [...this.sizes.keys()]
      .slice(0, -1)
      .flatMap((id) => this.conversation(id) ?? [])
      .filter(({ exchanges }) => exchanges.length === 0 || exchanges.at(-1)?.settled);
    const mayGoOn = ({ id, timeline }: Conversation) => Number(!timeline.ending && !continued.has(id));
    for (const { id } of idle.sort((a, b) => mayGoOn(a) - mayGoOn(b))) {
      if (fits(FILL_AFTER_CLEARING)) break;
      const { opening = 0, growth = 0 } = this.sizes.get(id) ?? {};
      characters -= opening + growth;
      this.sizes.delete(id);
    }
    return this.sizes.size < this.watch.conversations.length ? [...this.sizes.keys()] : undefined;
  }

  private openingSize(id: number): number {
    const { fields = [], messages = [] } = this.conversation(id)?.opening ?? {};
    return [...fields.map(([, json]) => json), ...messages].reduce((sum, text) => sum + text.length, 0);
  }
}
