/** Adds entries to literals and takes them out, leaving commas, lines and comments as the file has them. */
import type { Side } from "../../lint/edits";
import { type Container, type Entry, type Span, contains } from "../origin";
import type { Layout } from "./layout";
import { reindent } from "./print";

export interface TextEdit extends Span {
  text: string;
}

/** A new entry. A moved one brings its comments along. */
export interface Addition {
  text: string;
  commentsAbove?: string[];
  commentAfter?: string;
}

interface Plan {
  removed: Map<Entry, { commentsTravel: boolean }>;
  before: Map<Entry, Addition[]>;
  after: Map<Entry, Addition[]>;
}

/** Left behind, it would silence a line that it was not written for. */
const NEXT_LINE_DIRECTIVE = /^\/[/*]\s*(@ts-(expect-error|ignore)|eslint-disable-next-line)\b/;

/** Collects the changes to each container first, because where the commas go depends on all of them. */
export class EntryEditor {
  private readonly plans = new Map<Container, Plan>();
  private readonly moved: Span[] = [];

  constructor(
    private readonly layout: Layout,
    private readonly isPython = false,
  ) {}

  isRemoved(entry: Entry): boolean {
    return this.plans.get(entry.container)?.removed.has(entry) ?? false;
  }

  keep(entry: Entry): void {
    this.planFor(entry).removed.delete(entry);
  }

  /** The text is written somewhere else, with its comments. */
  noteMoved(span: Span): void {
    this.moved.push(span);
  }

  /** The comments in a stretch of text that do not move out of it. */
  commentsStayingIn(within: Span): string[] {
    const { layout } = this;
    return layout
      .commentsIn(within)
      .filter((comment) => !this.moved.some((item) => contains(item, comment)))
      .map((comment) => layout.slice(comment));
  }

  add(anchor: Entry, side: Side, additions: Addition[]): void {
    const beside = this.planFor(anchor)[side];
    beside.set(anchor, [...(beside.get(anchor) ?? []), ...additions]);
  }

  remove(entry: Entry): void {
    this.planFor(entry).removed.set(entry, { commentsTravel: false });
  }

  /** Takes an entry out, and returns it as it is to be written beside the anchor. */
  lift(entry: Entry, anchor: Entry): Addition {
    const { layout } = this;
    const item = entry.statement?.item ?? entry.span;
    const [from, to] = [layout.indentAt(entry.span.start), layout.indentAt(anchor.span.start)];
    const shifted = (span: Span) => reindent(layout.slice(span), from, to);
    const lines = this.linesOf(anchor) && this.linesOf(entry);
    this.planFor(entry).removed.set(entry, { commentsTravel: lines !== undefined });
    this.moved.push(item);
    if (!lines) return { text: shifted(item) };
    const comments = (span: Span) => layout.commentsIn(span).map(shifted);
    return {
      text: shifted(item),
      commentsAbove: comments({ start: layout.withCommentsAbove(lines.start), end: item.start }),
      commentAfter: comments({ start: item.end, end: lines.end }).join(" "),
    };
  }

  textEdits(): TextEdit[] {
    const isInsideRemoved = this.removedSpansTest();
    return [...this.plans]
      .flatMap(([container, plan]) => this.editsOf(container, plan))
      .filter((edit) => !isInsideRemoved(edit));
  }

  /** Calls that move out of a message need no edits of their own when the whole message goes. */
  private removedSpansTest(): (edit: TextEdit) => boolean {
    const outer = [...this.plans.values()].flatMap(({ removed }) =>
      [...removed].filter(([, how]) => !how.commentsTravel).map(([entry]) => entry.span),
    );
    if (this.plans.size < 2 || this.moved.length === 0) return () => false;
    return (edit) => outer.some((span) => span.start < edit.start && edit.end < span.end);
  }

  private planFor({ container }: Entry): Plan {
    const plan = this.plans.get(container) ?? { removed: new Map(), before: new Map(), after: new Map() };
    this.plans.set(container, plan);
    return plan;
  }

  private commaOf(entry: Entry): number | undefined {
    return entry.container.kind === "statement" ? undefined : this.layout.commaAfter(entry.span.end);
  }

  /** The lines of an entry that has them to itself, apart from its comma and comments. */
  private linesOf(entry: Entry): Span | undefined {
    const { layout } = this;
    const comma = this.commaOf(entry);
    if (comma !== undefined && layout.spacesAfter(entry.span.end) !== comma) return undefined;
    const start = layout.lineStartBefore(entry.span.start);
    const end = layout.lineEndAfter(comma === undefined ? entry.span.end : comma + 1);
    return start === undefined || end === undefined ? undefined : { start, end };
  }

  private editsOf(container: Container, plan: Plan): TextEdit[] {
    const last = container.entries.at(-1);
    const lastKept = container.entries.findLast((entry) => !plan.removed.has(entry));
    const separator = container.kind === "statement" ? "" : ",";
    const isLoneInTuple = container.dialect === "tuple" && container.entries.length - plan.removed.size === 1;
    const closing = isLoneInTuple || (last && this.commaOf(last) !== undefined) ? separator : "";
    const edits: TextEdit[] = [];

    for (const [anchor, additions] of plan.before) edits.push(this.insertBefore(anchor, additions, separator));
    for (const anchor of new Set([...plan.after.keys(), ...(lastKept && lastKept !== last ? [lastKept] : [])])) {
      edits.push(
        ...this.insertAfter(anchor, plan.after.get(anchor) ?? [], separator, anchor === lastKept ? closing : separator),
      );
    }
    for (const [entry, { commentsTravel }] of plan.removed)
      edits.push(...this.removal(entry, commentsTravel, entry.index > (lastKept?.index ?? -1)));
    return edits;
  }

  private wrap({ statement }: Entry, { text }: Addition): string {
    return statement ? statement.prefix + text + statement.suffix : text;
  }

  private asLines(anchor: Entry, addition: Addition, punctuation: string): string {
    const indent = this.layout.indentAt(anchor.span.start);
    const line = this.wrap(anchor, addition) + punctuation + (addition.commentAfter ? ` ${addition.commentAfter}` : "");
    return [...(addition.commentsAbove ?? []), line].map((each) => indent + each).join(this.layout.eol);
  }

  /** What stands between two entries that share a line, or between an entry and one on the next line. */
  private spacing(anchor: Entry): string {
    const { layout } = this;
    if (layout.lineStartBefore(anchor.span.start) !== undefined) return layout.eol + layout.indentAt(anchor.span.start);
    return /^\{?["']?\w+["']?:\S/.test(layout.text.slice(anchor.span.start, anchor.span.start + 60)) ? "" : " ";
  }

  private insertBefore(anchor: Entry, additions: Addition[], separator: string): TextEdit {
    const { layout } = this;
    const lineStart = layout.lineStartBefore(anchor.span.start);
    if (lineStart === undefined)
      return insertion(
        anchor.span.start,
        additions.map((each) => this.wrap(anchor, each) + separator + this.spacing(anchor)).join(""),
      );
    return insertion(
      layout.withCommentsAbove(lineStart),
      additions.map((each) => this.asLines(anchor, each, separator) + layout.eol).join(""),
    );
  }

  /** `closing` is what must follow the last addition, or the anchor itself if there is none. */
  private insertAfter(anchor: Entry, additions: Addition[], separator: string, closing: string): TextEdit[] {
    const comma = this.commaOf(anchor);
    const lines = additions.length > 0 ? this.linesOf(anchor) : undefined;
    const fixComma = (wanted: string): TextEdit[] => {
      if (comma === undefined) return wanted === "" ? [] : [insertion(anchor.span.end, wanted)];
      return wanted === "" ? [{ start: comma, end: comma + 1, text: "" }] : [];
    };
    if (!lines) {
      // Directly after the anchor, the additions take over its comma.
      const text = additions.map((each) => separator + this.spacing(anchor) + this.wrap(anchor, each)).join("");
      return [...(text === "" ? [] : [insertion(anchor.span.end, text)]), ...fixComma(closing)];
    }
    const text = additions.map(
      (each, index) =>
        this.layout.eol + this.asLines(anchor, each, index === additions.length - 1 ? closing : separator),
    );
    return [...fixComma(separator), insertion(lines.end, text.join(""))];
  }

  /** Whether this is the first statement of a Python block, and all of the block's statements go. */
  private emptiesBlock({ container, span }: Entry): boolean {
    const { layout } = this;
    if (
      !this.isPython ||
      container.kind !== "statement" ||
      layout.text[layout.previousTokenEnd(span.start) - 1] !== ":"
    )
      return false;
    const removed = new Map(
      [...this.plans.values()].flatMap((plan) =>
        [...plan.removed.keys()].map((each) => [each.span.start, each.span.end] as const),
      ),
    );
    const { length } = layout.indentAt(span.start);
    const isInBlock = (offset: number) => offset < layout.text.length && layout.indentAt(offset).length >= length;
    let next = span.start;
    for (let end = removed.get(next); end !== undefined && isInBlock(next); end = removed.get(next))
      next = layout.nextToken(end);
    return !isInBlock(next);
  }

  private removal(entry: Entry, commentsTravel: boolean, isAtEnd: boolean): TextEdit[] {
    const { layout } = this;
    const { span } = entry;
    const comma = this.commaOf(entry);
    const lines = this.linesOf(entry);
    const indent = layout.indentAt(span.start);
    // Without semicolons, the statements on either side could become one.
    const wouldJoin =
      entry.container.kind === "statement" &&
      !this.isPython &&
      /[([`+/-]/.test(layout.text[layout.nextToken(span.end)] ?? "");
    const filler = this.isPython ? "pass" : ";";
    const divider = wouldJoin || this.emptiesBlock(entry) ? indent + filler + layout.eol : "";
    if (lines && commentsTravel)
      return [{ start: layout.withCommentsAbove(lines.start), end: layout.nextLine(lines.end), text: divider }];

    if (lines) {
      const kept = this.commentsStayingIn(lines).map((comment) => indent + comment + layout.eol);
      const above = layout.commentsIn({ start: layout.withCommentsAbove(lines.start), end: lines.start }).at(-1);
      const directive =
        above && NEXT_LINE_DIRECTIVE.test(layout.slice(above)) ? layout.lineStartBefore(above.start) : undefined;
      return [{ start: directive ?? lines.start, end: layout.nextLine(lines.end), text: kept.join("") + divider }];
    }
    const kept = this.commentsStayingIn(span).map((comment) => layout.beforeMore(comment, span.start));
    // A statement may be all that its branch holds, or all that ends the one before it.
    const text = kept.join("") + (entry.container.kind === "statement" ? filler : "");
    const withComma = comma !== undefined && layout.spacesAfter(span.end) === comma;
    const end = withComma ? comma + 1 : span.end;
    const endsLine = layout.lineEndAfter(end) === layout.spacesAfter(end);
    const takesSpaceBefore = text === "" && (isAtEnd || endsLine) && layout.lineStartBefore(span.start) === undefined;
    const removed = takesSpaceBefore
      ? { start: layout.spacesBefore(span.start), end, text }
      : { start: span.start, end: withComma && !isAtEnd ? layout.spacesAfter(end) : end, text };
    return comma === undefined || withComma ? [removed] : [removed, { start: comma, end: comma + 1, text: "" }];
  }
}

function insertion(offset: number, text: string): TextEdit {
  return { start: offset, end: offset, text };
}
