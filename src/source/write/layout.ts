/** Questions about the text around an entry. None scans more than the whitespace and comments next to it. */
import type { Span } from "../origin";

export class Layout {
  readonly eol: string;
  private readonly commentEnds: Map<number, number>;
  private readonly commentStarts: Map<number, number>;

  constructor(
    readonly text: string,
    private readonly comments: Span[],
  ) {
    this.eol = text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
    this.commentEnds = new Map(comments.map(({ start, end }) => [start, this.withoutCarriageReturn(end)]));
    this.commentStarts = new Map(comments.map(({ start, end }) => [this.withoutCarriageReturn(end), start]));
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  spacesAfter(offset: number): number {
    let end = offset;
    while (this.isSpace(end)) end++;
    return end;
  }

  spacesBefore(offset: number): number {
    let start = offset;
    while (this.isSpace(start - 1)) start--;
    return start;
  }

  /** The start of the line, if nothing but indentation comes before the offset. */
  lineStartBefore(offset: number): number | undefined {
    const start = this.spacesBefore(offset);
    return start === 0 || this.text[start - 1] === "\n" ? start : undefined;
  }

  /** The end of the line, if nothing but comments comes after the offset. */
  lineEndAfter(offset: number): number | undefined {
    const next = this.spacesAfter(offset);
    const commentEnd = this.commentEnds.get(next);
    if (commentEnd !== undefined) return this.lineEndAfter(commentEnd);
    return next === this.text.length || this.text[next] === "\n" || this.text[next] === "\r" ? next : undefined;
  }

  nextLine(lineEnd: number): number {
    return Math.min(this.text.length, lineEnd + (this.text[lineEnd] === "\r" ? 2 : 1));
  }

  /** The start of the comment lines directly above a line, which belong to what the line holds. */
  withCommentsAbove(lineStart: number): number {
    let start = lineStart;
    while (start > 0) {
      const comment =
        this.commentStarts.get(this.withoutCarriageReturn(start - 1)) ??
        this.commentStarts.get(this.spacesBefore(this.withoutCarriageReturn(start - 1)));
      const commentLine = comment === undefined ? undefined : this.lineStartBefore(comment);
      if (commentLine === undefined) break;
      start = commentLine;
    }
    return start;
  }

  /** The offset of the comma that follows an entry. */
  commaAfter(offset: number): number | undefined {
    const next = this.nextToken(offset);
    return this.text[next] === "," ? next : undefined;
  }

  nextToken(offset: number): number {
    let next = offset;
    while (/\s/.test(this.text[next] ?? "") || this.commentEnds.has(next))
      next = this.commentEnds.get(next) ?? next + 1;
    return next;
  }

  /** The end of the last thing before the offset that is neither space nor a comment. */
  previousTokenEnd(offset: number): number {
    let end = offset;
    while (/\s/.test(this.text[end - 1] ?? "") || this.commentStarts.has(end))
      end = this.commentStarts.get(end) ?? end - 1;
    return end;
  }

  /** The indentation of the line that holds the offset. In minified text there is none to look for. */
  indentAt(offset: number): string {
    const nearby = this.text.slice(Math.max(0, offset - 1000), offset);
    return /^[ \t]*/.exec(nearby.slice(nearby.lastIndexOf("\n") + 1))?.[0] ?? "";
  }

  commentsIn({ start, end }: Span): Span[] {
    let [low, high] = [0, this.comments.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.comments[middle]?.start ?? 0) < start) low = middle + 1;
      else high = middle;
    }
    const inside: Span[] = [];
    for (let comment = this.comments[low]; comment && comment.start < end; comment = this.comments[++low]) {
      inside.push({ start: comment.start, end: this.withoutCarriageReturn(comment.end) });
    }
    return inside;
  }

  /** A comment as it is written where more follows it at the offset. A line comment has to end its line. */
  beforeMore(comment: string, offset: number): string {
    return comment.startsWith("/*") ? `${comment} ` : comment + this.eol + this.indentAt(offset);
  }

  private isSpace(offset: number): boolean {
    return this.text[offset] === " " || this.text[offset] === "\t";
  }

  private withoutCarriageReturn(end: number): number {
    return this.text[end - 1] === "\r" ? end - 1 : end;
  }
}
