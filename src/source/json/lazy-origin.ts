import type { Data, Path } from "../../lint/data";
import type { Container, Entry, Origin, Span } from "../origin";
import type { Bracketed, Slot } from "./brackets";
import { slotsOf, valueIn } from "./slots";

/** Among so few members, a search is quicker than making a map. */
const FEW_MEMBERS = 16;

/** A list or an object whose entries are only read when they are asked for, since a finding needs few of them. */
export class LazyOrigin implements Origin {
  readonly span: Span;
  key: Span | undefined;
  entry: Entry | undefined;
  overrides: Origin | undefined;
  private level: Level | undefined;

  constructor(
    private readonly text: string,
    start: number,
    private readonly brackets: Bracketed,
    private readonly data: Data | undefined,
  ) {
    this.span = { start, end: start + brackets.length };
  }

  get children(): Origin["children"] {
    return this.read().children;
  }

  get literal(): Origin["literal"] {
    return this.read().kind === "object" ? this.read() : undefined;
  }

  inOrder(): Origin[] {
    return this.read().inOrder();
  }

  /** Like `originAt`, but it makes no origins beside the path. */
  at(path: Path, depth = 0): Origin | undefined {
    const step = path[depth];
    if (step === undefined) return this;
    const child = this.read().find(step);
    if (child instanceof LazyOrigin) return child.at(path, depth + 1);
    return depth + 1 === path.length ? child : undefined;
  }

  private read(): Level {
    const { text, span, brackets, data } = this;
    return (this.level ??= new Level(text, span.start, slotsOf(text, span.start, brackets, data), data));
  }
}

/** Makes the origin of each entry once, since the writer tells entries apart by identity. */
class Level implements Container {
  readonly kind: "list" | "object";
  readonly damaged = false;
  private readonly made: (Origin | undefined)[];
  private items: Origin[] | undefined;
  private members: Map<string, Origin> | undefined;
  private allEntries: Entry[] | undefined;

  constructor(
    private readonly text: string,
    private readonly start: number,
    private readonly slots: Slot[],
    private readonly data: Data | undefined,
  ) {
    this.kind = text[start] === "[" ? "list" : "object";
    this.made = new Array<undefined>(slots.length);
  }

  get entries(): Entry[] {
    return (this.allEntries ??= this.inOrder().flatMap(({ entry }) => entry ?? []));
  }

  get children(): Origin["children"] {
    return this.kind === "list" ? (this.items ??= this.inOrder()) : this.byKey();
  }

  inOrder(): Origin[] {
    return this.slots.map((slot, index) => this.originOf(slot, index));
  }

  find(step: string | number): Origin | undefined {
    const { kind, slots } = this;
    if (kind === "object" && (slots.length > FEW_MEMBERS || slots.some(({ key }) => key?.isHidden)))
      return this.byKey().get(String(step));
    const index = kind === "list" ? Number(step) : slots.findIndex(({ key }) => key?.name === String(step));
    const slot = slots[index];
    return slot && this.originOf(slot, index);
  }

  private byKey(): Map<string, Origin> {
    if (this.members) return this.members;
    this.members = new Map();
    for (const [index, slot] of this.slots.entries()) {
      const name = slot.key?.name ?? "";
      const origin = this.originOf(slot, index);
      origin.overrides = this.members.get(name);
      this.members.set(name, origin);
    }
    return this.members;
  }

  private originOf(slot: Slot, index: number): Origin {
    return (this.made[index] ??= this.make(slot, index));
  }

  private make(slot: Slot, index: number): Origin {
    const { start, end, key, brackets } = slot;
    const base = this.start;
    const origin: Origin = brackets
      ? new LazyOrigin(this.text, base + start, brackets, valueIn(this.data, slot, index))
      : { span: { start: base + start, end: base + end }, key: undefined, entry: undefined, overrides: undefined };
    origin.key = key && { start: base + key.start, end: base + key.end };
    const span = key ? { start: base + key.start, end: base + end } : origin.span;
    origin.entry = { container: this, index, span };
    return origin;
  }
}
