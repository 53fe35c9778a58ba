/** Turns a fix's data edits into text edits, or refuses the fix whole. */
import { Gap, type Path, isList } from "../../lint/data";
import { type Edit, type Fix, Moved, type NewValue, type Side } from "../../lint/edits";
import type { Container, Entry, Origin, Span } from "../origin";
import type { SourceRequest } from "../reading";
import { EntryEditor, type TextEdit } from "./entries";
import { belongsInExtraBody, emptiedExtraBody } from "./extra-body";
import type { Layout } from "./layout";
import { NewValues } from "./new-values";
import {
  type Dialect,
  type Printable,
  type Style,
  compactJson,
  print,
  printKey,
  printKeyword,
  printMember,
  quoted,
  styleOf,
} from "./print";
import { need, unlessRefused } from "./refusal";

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
  dialect: Dialect;
  /** In Python: the start of the line where an import can be added. */
  importOffset?: number;
}

/** Where the finding stands in code. */
export interface Standing {
  /** Items are only added and moved within the finding's own branch. */
  branch: object | undefined;
  /** Whether the entry is also part of a request that does not have this finding. */
  servesAnother(entry: Entry): boolean;
}

export function writeFix(fix: Fix, source: SourceRequest, canvas: Canvas, standing: Standing): WrittenFix | undefined {
  return unlessRefused(() => {
    const writer = new FixWriter(source, canvas, standing);
    for (const edit of fix.edits) writer.write(edit);
    return writer.finish(fix);
  });
}

/** For a keyword argument that the Python SDK only takes inside `extra_body`. */
export function moveIntoExtraBody(
  title: string,
  key: string,
  source: SourceRequest,
  canvas: Canvas,
): WrittenFix | undefined {
  return unlessRefused(() => {
    const writer = new FixWriter(source, canvas, { branch: undefined, servesAnother: () => false });
    writer.write({ op: "remove", path: [key] });
    writer.addKey([key], new Moved([key]));
    return writer.finish({ title, safe: false });
  });
}

class FixWriter {
  private readonly layout: Layout;
  private readonly entries: EntryEditor;
  /** New members, which go after whatever their literal has left once every removal is known. */
  private readonly added = new Map<Container, { literal: Span; members: ((indent: string) => string)[] }>();
  private readonly replacements = new Map<number, TextEdit>();
  private readonly anchors: Span[] = [];
  private readonly values: NewValues;
  private mayChangeMeaning = false;
  private removesEffects = false;

  constructor(
    private readonly source: SourceRequest,
    private readonly canvas: Canvas,
    private readonly standing: Standing,
  ) {
    this.layout = canvas.layout;
    this.entries = new EntryEditor(canvas.layout, canvas.dialect === "python");
    this.values = new NewValues(source, this.layout, this.entries);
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
      case "redefine":
        return this.redefine(edit.path, edit.value);
      case "rename":
        return this.rename(edit.path, edit.key);
      case "stringify":
        return this.stringify(edit.path);
    }
  }

  finish({ title, safe }: Pick<Fix, "title" | "safe">): WrittenFix {
    this.dropEmptyExtraBody();
    for (const [container, { literal, members }] of this.added) this.placeMembers(container, literal, members);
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
      placeholders: [...this.values.placeholders],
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
      // Code that reads a key would miss it.
      this.removesEffects ||=
        origin.entry?.code?.hasEffects() === true || (origin.key !== undefined && origin.entry?.isRead === true);
    }
  }

  private styleAt(path: Path, ownLine: boolean): Style {
    const { definition, span, literal, entry } = this.origin(path);
    const isEmbedded = (literal ?? entry?.container)?.dialect === "json";
    const style = styleOf(this.layout, definition ?? span, isEmbedded ? "json" : this.canvas.dialect, ownLine);
    // The string around it may not hold a line break.
    return isEmbedded && style.shape === "fitted" ? { ...style, shape: "inline" } : style;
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
        values.map((value) => ({ text: print(this.values.resolve(value, anchor), style, indent, used) })),
      );
    });
  }

  private move(path: Path, side: Side, items: Path[]): void {
    const positions = [path, ...items].map((each) => Number(each[1]));
    const { messages } = this.source.request;
    // What a gap holds could be anything that the order matters to.
    const crossed =
      isList(messages) && path[0] === "messages" ? messages.slice(Math.min(...positions), Math.max(...positions)) : [];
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

  private redefine(path: Path, value: NewValue): void {
    const { definition, span, remote } = this.origin(path);
    need(!remote);
    this.replace(definition ?? span, this.printAt(definition ?? span, path, this.values.resolve(value, undefined)));
  }

  /** The key keeps its quotes, or its lack of them. */
  private rename(path: Path, name: string): void {
    const { key: span, shorthand, entry } = this.origin(path);
    const key = need(!entry?.isRead && span);
    const written = this.layout.slice(key);
    const isBare = /^[\w$]+$/.test(written);
    const style = {
      ...this.styleAt(path.slice(0, -1), false),
      keyQuote: isBare ? "" : (/^["']/.exec(written)?.[0] ?? '"'),
    };
    const label = printKey(name, style);
    // Only in a literal can a bare key take quotes.
    need(!isBare || label === name || (entry?.container.kind === "object" && this.canvas.dialect !== "python"));
    need(
      !belongsInExtraBody([...path.slice(0, -1), name], this.source, this.canvas.dialect) ||
        entry?.container === this.source.origin(["extra_body"])?.literal,
    );
    // A key that is given by a constant is other code's too.
    need(isBare ? written === String(path.at(-1)) : /^["'`]/.test(written));
    const isValueReplaced = shorthand && this.replacements.get(key.start);
    if (isValueReplaced) this.replacements.delete(key.start);
    const value = isValueReplaced ? isValueReplaced.text.slice(written.length + 2) : written;
    this.replace(key, shorthand ? `${label}: ${value}` : label);
  }

  private set(path: Path, value: NewValue): void {
    const existing = this.source.origin(path);
    if (!existing) return this.addKey(path, value);
    const entry = this.unshared(existing.entry);
    if (entry.isPassedIn) return this.redefine(path, need(typeof value !== "object" && value));
    const text = this.printAt(existing.span, path, this.values.resolve(value, entry));
    const renamed = existing.shorthand ? this.replacements.get(existing.span.start)?.text.split(":")[0] : undefined;
    if (renamed) this.replacements.delete(existing.span.start);
    this.replaceValue(existing, renamed ?? String(path.at(-1)), text);
  }

  addKey(path: Path, value: NewValue): void {
    const key = String(path.at(-1));
    const owner = path.slice(0, -1);
    if (belongsInExtraBody(path, this.source, this.canvas.dialect)) {
      const hasExtraBody = this.source.origin(["extra_body"]) !== undefined;
      return hasExtraBody ? this.addKey(["extra_body", key], value) : this.addKey(["extra_body"], { [key]: value });
    }
    const { literal, children, definition, span } = this.origin(owner);
    const container = need(literal?.damaged === false && literal);
    const style = this.styleAt(owner, false);
    const resolved = this.values.resolve(value, container.entries.at(-1));
    const member = (indent: string) =>
      container.dialect === "keywords"
        ? need(printKeyword(key, resolved, style, indent))
        : printMember(key, resolved, style, indent);
    // An id reads best after the role. Anything else goes last, where no spread can override it.
    const role = key === "tool_call_id" && children && "get" in children ? children.get("role")?.entry : undefined;
    if (role?.container === container) {
      this.entries.add(role, "after", [{ text: member("") }]);
      this.anchors.push(role.span);
      return;
    }
    this.added.set(container, {
      literal: definition ?? span,
      members: [...(this.added.get(container)?.members ?? []), member],
    });
  }

  private dropEmptyExtraBody(): void {
    const emptied = emptiedExtraBody(this.source, this.entries);
    if (!emptied || this.added.has(emptied.literal)) return;
    for (const each of emptied.literal.entries) this.entries.keep(each);
    this.entries.remove(this.sound(emptied.entry));
  }

  private placeMembers({ entries }: Container, literal: Span, members: ((indent: string) => string)[]): void {
    const { layout } = this;
    const last = entries.at(-1);
    const anchor = entries.findLast((entry) => !this.entries.isRemoved(entry));
    const texts = members.map((member) => member(layout.indentAt((anchor ?? last)?.span.start ?? literal.start)));
    if (anchor) {
      this.entries.add(
        anchor,
        "after",
        texts.map((text) => ({ text })),
      );
      this.anchors.push(anchor.span);
    } else if (last) {
      this.entries.keep(last);
      this.replace(last.span, texts.join(", "));
    } else {
      need(/^(\{|[\w.]+\()/.test(layout.slice(literal)));
      const padding = this.canvas.dialect === "python" || layout.slice(literal) !== "{}" ? "" : " ";
      this.replace({ start: literal.end - 1, end: literal.end - 1 }, padding + texts.join(", ") + padding);
    }
  }

  private stringify(path: Path): void {
    const origin = this.origin(path);
    const { span } = origin;
    const { dialect } = this.canvas;
    const entry = this.unshared(origin.entry);
    need(!entry.isPassedIn && entry.container.dialect !== "json");
    this.mayChangeMeaning ||= entry.isRead ?? false;
    if (dialect === "python") this.importJson(entry);
    if (dialect !== "json") {
      const call = `${dialect === "python" ? "json.dumps" : "JSON.stringify"}(${this.layout.slice(span)})`;
      return this.replaceValue(origin, String(path.at(-1)), call, true);
    }
    this.replace(span, JSON.stringify(compactJson(this.layout.slice(span))));
  }

  private importJson({ code }: Entry): void {
    const meaning = need(code).meaningOf("json");
    if (meaning === "json") return;
    const offset = need(meaning === undefined && this.canvas.importOffset);
    this.replace({ start: offset, end: offset }, `import json${this.layout.eol}`);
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
    const kept = (keepsComments ? [] : this.entries.commentsStayingIn(span)).map((comment) =>
      layout.beforeMore(comment, span.start),
    );
    const edit = { start: span.start, end: span.end, text: kept.join("") + text };
    // Several uses of one constant ask for the same edit.
    need((this.replacements.get(span.start)?.text ?? edit.text) === edit.text);
    this.replacements.set(span.start, edit);
  }
}

function dependsOnOrder({ code, isRead }: Entry): boolean {
  return isRead === true || code?.hasEffects() === true;
}
