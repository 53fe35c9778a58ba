import { visit } from "jsonc-parser";
import { type Container, type Origin, type Span, addEntry } from "../origin";
import { type Bracketed, outlineOf } from "./brackets";

/** A list or an object whose entries are only read when they are asked for, since a finding needs few of them. */
export class LazyOrigin implements Origin {
  readonly span: Span;
  private level: Pick<Origin, "children" | "literal"> | undefined;

  constructor(
    private readonly text: string,
    start: number,
    private readonly brackets: Bracketed,
  ) {
    this.span = { start, end: start + brackets.length };
  }

  get children(): Origin["children"] {
    return (this.level ??= this.read()).children;
  }

  get literal(): Origin["literal"] {
    return (this.level ??= this.read()).literal;
  }

  private read(): Pick<Origin, "children" | "literal"> {
    const { text, brackets } = this;
    const { start } = this.span;
    const container: Container = {
      kind: text[start] === "[" ? "list" : "object",
      entries: [],
      damaged: false,
    };
    const items: Origin[] = [];
    const members = new Map<string, Origin>();
    /** From an offset in the outline to one in the text. It grows with each part that the outline leaves out. */
    let shift = start;
    let passed = 0;
    let key: { name: string; span: Span } | undefined;

    const add = (origin: Origin) => {
      origin.entry = addEntry(container, key ? { start: key.span.start, end: origin.span.end } : origin.span);
      if (!key) return void items.push(origin);
      origin.key = key.span;
      origin.overrides = members.get(key.name);
      members.set(key.name, origin);
    };
    const onBegin = (offset: number) => {
      const child = offset > 0 ? brackets.inner[passed++] : undefined;
      if (!child) return;
      add(new LazyOrigin(text, start + child.offset, child));
      shift += child.length - 2;
    };
    const spanAt = (offset: number, length: number) => ({ start: shift + offset, end: shift + offset + length });
    visit(outlineOf(text, start, brackets), {
      onObjectBegin: onBegin,
      onArrayBegin: onBegin,
      onObjectProperty: (name, offset, length) => void (key = { name, span: spanAt(offset, length) }),
      onLiteralValue: (_, offset, length) => add({ span: spanAt(offset, length) }),
    });
    return container.kind === "list" ? { children: items } : { children: members, literal: container };
  }
}
