/** Turns a fix's data edits into text edits, or refuses the fix whole. */
import { createScanner } from "jsonc-parser";
import { Gap, type Path, isHole, isList, valueAt } from "../../lint/data";
import { Copy, type Edit, type Fix, type NewValue, Placeholder, type Side } from "../../lint/edits";
import type { Entry, Origin, Span } from "../origin";
import type { SourceRequest } from "../reading";
import { EntryEditor, type TextEdit } from "./entries";
import type { Layout } from "./layout";
import { type Printable, type Style, Verbatim, print, printKey, printMember, quoted, styleOf } from "./print";

export interface WrittenFix {
  title: string;
  safe: boolean;
  /** Whether it may be applied without being picked from the list. */
  preferred: boolean;
  /** In text order, and not overlapping. */
  edits: TextEdit[];
  /** Text that the fix relies on without changing it. */
  anchors: Span[];
  /** Strings in the new text that the user has to replace. */
  placeholders: string[];
}

export interface Canvas {
  layout: Layout;
  isJson: boolean;
}

/** Where the finding stands in code. */
export interface Standing {
  /** Items are only added and moved within the finding's own branch. */
  branch: object | undefined;
  /** Whether the entry is also part of a request that does not have this finding. */
  servesAnother(entry: Entry): boolean;
}

class Refusal extends Error {}

export function writeFix(fix: Fix, source: SourceRequest, canvas: Canvas, standing: Standing): WrittenFix | undefined {
  const writer = new FixWriter(source, canvas, standing);
  try {
    for (const edit of fix.edits) writer.write(edit);
    return writer.finish(fix);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

function need<T>(value: T | undefined | false): T {
  if (value === undefined || value === false) throw new Refusal();
  return value;
}

class FixWriter {
  private readonly layout: Layout;
  private readonly isJson: boolean;
  private readonly entries: EntryEditor;
  private readonly replacements = new Map<number, TextEdit>();
  private readonly anchors: Span[] = [];
  private readonly placeholders = new Set<string>();
  private mayChangeMeaning = false;
  private removesEffects = false;

  constructor(
    private readonly source: SourceRequest,
    { layout, isJson }: Canvas,
    private readonly standing: Standing,
  ) {
    this.layout = layout;
    this.isJson = isJson;
    this.entries = new EntryEditor(layout);
  }

  write(edit: Edit): void {
    switch (edit.op) {
      case "insert":
        return this.insert(edit.anchor, edit.side, edit.values);
      case "move":
        return this.move(edit.anchor, edit.side, edit.items);
      case "remove":
        return this.remove(edit.path);
      case "set":
        return this.set(edit.path, edit.value);
      case "redefine": {
        const { definition, span } = this.origin(edit.path);
        return this.replace(
          definition ?? span,
          this.printAt(definition ?? span, edit.path, this.resolve(edit.value, undefined)),
        );
      }
      case "rename": {
        const { key, shorthand } = this.origin(edit.path);
        const label = printKey(edit.key, this.styleAt(edit.path.slice(0, -1), false));
        return this.replace(need(key), shorthand ? `${label}: ${this.layout.slice(need(key))}` : label);
      }
      case "stringify":
        return this.stringify(edit.path);
    }
  }

  finish({ title, safe }: Fix): WrittenFix {
    const sorted = [...this.entries.textEdits(), ...this.replacements.values()].sort(
      (a, b) => a.start - b.start || a.end - b.end,
    );
    const edits: TextEdit[] = [];
    for (const edit of sorted) {
      const previous = edits.at(-1);
      if (!previous || previous.end < edit.start) {
        edits.push({ ...edit });
        continue;
      }
      // Two removals may share the space between them. Any other overlap is a conflict.
      need(
        previous.end === edit.start ||
          (edit.text === "" &&
            this.layout.slice({ start: edit.start, end: Math.min(previous.end, edit.end) }).trim() === ""),
      );
      previous.end = Math.max(previous.end, edit.end);
      previous.text += edit.text;
    }
    return {
      title,
      safe: safe && !this.mayChangeMeaning,
      preferred: !this.removesEffects,
      edits,
      anchors: this.anchors,
      placeholders: [...this.placeholders],
    };
  }

  private origin(path: Path): Origin {
    return need(this.source.origin(path));
  }

  private sound(entry: Entry | undefined): Entry {
    return need(entry?.container.damaged === false && entry);
  }

  private unshared(entry: Entry | undefined): Entry {
    const sound = this.sound(entry);
    return need(!this.standing.servesAnother(sound) && sound);
  }

  private remove(path: Path): void {
    for (let origin: Origin | undefined = this.origin(path); origin; origin = origin.overrides) {
      this.entries.remove(this.unshared(origin.entry));
      this.removesEffects ||= origin.entry?.code?.hasEffects() ?? false;
    }
  }

  private styleAt(path: Path, ownLine: boolean): Style {
    const { definition, span } = this.origin(path);
    return styleOf(this.layout, definition ?? span, this.isJson, ownLine);
  }

  /** Beside a spread if the item begins or ends one, which leaves the spread list as it is for its other users. */
  private besideAnchor(path: Path, side: Side, place: (anchor: Entry) => void): void {
    const origin = this.origin(path);
    const spread = side === "before" ? origin.opens : origin.closes;
    const anchor = this.sound(spread ?? origin.entry);
    need(
      anchor.code?.branch === this.standing.branch &&
        (anchor.container.kind !== "statement" || anchor.statement !== undefined),
    );
    place(anchor);
    this.anchors.push(anchor.span);
  }

  private insert(path: Path, side: Side, values: NewValue[]): void {
    this.besideAnchor(path, side, (anchor) => {
      const style = this.styleAt(path, this.layout.lineStartBefore(anchor.span.start) !== undefined);
      const indent = this.layout.indentAt(anchor.span.start);
      const used = anchor.statement?.prefix.length;
      this.entries.add(
        anchor,
        side,
        values.map((value) => ({ text: print(this.resolve(value, anchor), style, indent, used) })),
      );
    });
  }

  private move(path: Path, side: Side, items: Path[]): void {
    const positions = [path, ...items].map((each) => Number(each[1]));
    const { messages } = this.source.request;
    // What a gap holds could be anything that the order matters to.
    const crossed =
      isList(messages) && !this.isJson ? messages.slice(Math.min(...positions), Math.max(...positions)) : [];
    need(!crossed.some((item) => item instanceof Gap));
    this.besideAnchor(path, side, (anchor) => {
      const lifted = items.map((item) => {
        const entry = this.unshared(this.origin(item).entry);
        const { code } = entry;
        if (code)
          need(
            code.branch === this.standing.branch && (entry.container === anchor.container || code.meansSameAt(anchor)),
          );
        this.mayChangeMeaning ||= dependsOnOrder(entry) || entry.container !== anchor.container;
        return this.entries.lift(entry, anchor);
      });
      this.mayChangeMeaning ||= dependsOnOrder(anchor);
      this.entries.add(anchor, side, lifted);
    });
  }

  private set(path: Path, value: NewValue): void {
    const key = String(path.at(-1));
    const existing = this.source.origin(path);
    if (existing)
      return this.replaceValue(
        existing,
        key,
        this.printAt(existing.span, path, this.resolve(value, this.unshared(existing.entry))),
      );
    const owner = path.slice(0, -1);
    const { literal, children } = this.origin(owner);
    // An id reads best after the role. Anything else goes last, where no spread can override it.
    const role = key === "tool_call_id" && children && "get" in children ? children.get("role")?.entry : undefined;
    const anchor = this.sound(role?.container === literal ? role : literal?.entries.at(-1));
    const text = printMember(key, this.resolve(value, anchor), this.styleAt(owner, false), "");
    this.entries.add(anchor, "after", [{ text }]);
    this.anchors.push(anchor.span);
  }

  private stringify(path: Path): void {
    const origin = this.origin(path);
    const { span } = origin;
    this.mayChangeMeaning ||= this.unshared(origin.entry).isRead ?? false;
    if (!this.isJson)
      return this.replaceValue(origin, String(path.at(-1)), `JSON.stringify(${this.layout.slice(span)})`, true);
    // From the tokens as they are written, so that no number is rounded.
    const source = this.layout.slice(span);
    const scanner = createScanner(source, true);
    const tokens: string[] = [];
    for (scanner.scan(); scanner.getTokenOffset() < source.length; scanner.scan()) {
      const token = source.slice(scanner.getTokenOffset(), scanner.getPosition());
      if (tokens.at(-1) === "," && (token === "}" || token === "]")) tokens.pop();
      tokens.push(token);
    }
    this.replace(span, JSON.stringify(tokens.join("")));
  }

  /** A string keeps the quotes of the one that it replaces. */
  private printAt(span: Span, path: Path, value: Printable): string {
    const first = this.layout.text[span.start];
    if (typeof value === "string" && (first === '"' || first === "'")) return quoted(value, first);
    return print(value, this.styleAt(path.slice(0, -1), false), this.layout.indentAt(span.start));
  }

  private replaceValue({ span, shorthand }: Origin, key: string, text: string, keepsComments = false): void {
    this.replace(span, shorthand ? `${key}: ${text}` : text, keepsComments);
  }

  private replace(span: Span, text: string, keepsComments = false): void {
    const { layout } = this;
    const kept = (keepsComments ? [] : layout.commentsIn(span)).map((comment) =>
      layout.beforeMore(layout.slice(comment), span.start),
    );
    const edit = { start: span.start, end: span.end, text: kept.join("") + text };
    // Several uses of one constant ask for the same edit.
    need((this.replacements.get(span.start)?.text ?? edit.text) === edit.text);
    this.replacements.set(span.start, edit);
  }

  private resolve(value: NewValue, at: Entry | undefined): Printable {
    if (value instanceof Placeholder) {
      this.placeholders.add(value.text);
      return value.text;
    }
    if (value instanceof Copy) return this.copy(value, at);
    if (Array.isArray(value)) return value.map((item) => this.resolve(item, at));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, this.resolve(member, at)]));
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

function dependsOnOrder({ code, isRead }: Entry): boolean {
  return isRead === true || code?.hasEffects() === true;
}

function mayBeOverridden({ entry }: Origin): boolean {
  return entry?.container.entries.slice(entry.index + 1).some((later) => later.isSpread) ?? false;
}
