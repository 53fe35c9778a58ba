/** Turns the values that a fix asks for into what can be printed at one place: data, or text from elsewhere in the file. */
import { isHole, valueAt } from "../../lint/data";
import { Copy, Moved, type NewValue, Placeholder } from "../../lint/edits";
import { type Entry, type Origin, contains } from "../origin";
import type { SourceRequest } from "../reading";
import type { EntryEditor } from "./entries";
import type { Layout } from "./layout";
import { type Printable, Verbatim } from "./print";
import { need } from "./refusal";

export class NewValues {
  readonly placeholders = new Set<string>();

  constructor(
    private readonly source: SourceRequest,
    private readonly layout: Layout,
    private readonly entries: EntryEditor,
  ) {}

  resolve(value: NewValue, at: Entry | undefined): Printable {
    if (value instanceof Placeholder) {
      this.placeholders.add(value.text);
      return value.text;
    }
    if (value instanceof Copy)
      return (value instanceof Moved ? this.lifted(value, at) : undefined) ?? this.copy(value, at);
    if (Array.isArray(value)) return value.map((item) => this.resolve(item, at));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, this.resolve(member, at)]));
  }

  private lifted({ path }: Moved, at: Entry | undefined): Verbatim | undefined {
    const origin = this.source.origin(path);
    const { entry } = origin ?? {};
    if (
      !origin ||
      !entry ||
      entry.container.damaged ||
      (isHole(valueAt(this.source.request, path)) && mayBeOverridden(origin))
    )
      return undefined;
    const isInPlace = !at || contains(at.span, origin.span) || at.container === entry.container;
    if (entry.code && !isInPlace && !entry.code.meansSameAt(at)) return undefined;
    this.entries.noteMoved(origin.span);
    return new Verbatim(this.layout.slice(origin.span), this.layout.indentAt(origin.span.start));
  }

  private copy({ path, otherwise }: Copy, at: Entry | undefined): Printable {
    const data = valueAt(this.source.request, path);
    const origin = this.source.origin(path);
    const code = origin?.entry?.code;
    const written = origin && this.layout.slice(origin.span);
    // An unknown that merely may be this expression, because a spread follows it, is not repeated.
    const isRepeatable =
      at &&
      code &&
      written &&
      !/^["']|\n/.test(written) &&
      !code.hasEffects() &&
      code.meansSameAt(at) &&
      !(isHole(data) && mayBeOverridden(origin));
    if (isRepeatable) return new Verbatim(written);
    if (data !== undefined && typeof data !== "object") return data;
    return this.resolve(need(otherwise), at);
  }
}

function mayBeOverridden({ entry }: Origin): boolean {
  return entry?.container.entries.slice(entry.index + 1).some((later) => later.isSpread) ?? false;
}
