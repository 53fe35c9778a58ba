/** Writes fixes in the names, style and language of the code around them. What cannot be written is left out. */
import type { ExpressionOf, Statement } from "../code/syntax";
import type { CodeLanguage } from "../languages";
import type { Span } from "../origin";
import type { TextEdit } from "../write/entries";
import { Layout } from "../write/layout";
import { type Printable, Verbatim, print, printMember, styleOf } from "../write/print";
import type { Place, Vantage } from "./flow/trace";
import { type Value, listIn } from "./flow/values";

const LONGEST_NAME = 5;
const IDENTIFIER = /^[\p{ID_Start}$_#][\p{ID_Continue}$]*$/u;

export class CodeWriter {
  private known: Layout | undefined;
  readonly isPython: boolean;
  readonly isTyped: boolean;

  constructor(
    readonly text: string,
    private readonly language: CodeLanguage,
    private readonly comments: () => Span[],
  ) {
    this.isPython = language === "python";
    this.isTyped = language === "typescript" || language === "tsx";
  }

  get layout(): Layout {
    return (this.known ??= new Layout(this.text, this.comments()));
  }

  /** The shortest expression for a value that passes the test, such as `response.choices[0].message`. */
  nameOf({ names, place }: Vantage, test: (value: Value) => boolean): string | undefined {
    const quote = this.quoteNear(place.statement);
    let level = [...names].map(([code, value]) => ({ code, value, subscripted: false }));
    const seen = new Set<Value>();
    for (let length = 0; length < LONGEST_NAME; length++) {
      const found = level.find(({ value }) => test(value));
      if (found) return found.code;
      level = level.flatMap(({ code, value, subscripted: inherited }) => {
        if (seen.has(value)) return [];
        seen.add(value);
        const subscripted = ("subscripted" in value ? value.subscripted : undefined) ?? inherited;
        const members = value.kind === "dict" ? value.slots : value.kind === "unknown" ? value.members : undefined;
        // Of all lists, only the one choice stands for the same thing on every run.
        const [choice] = /choices\W*$/.test(code) ? (listIn(value)?.entries ?? []) : [];
        if (choice) return { code: `${code}[0]`, value: choice.value, subscripted };
        return [...(members ?? [])]
          .filter(([key]) => IDENTIFIER.test(key) && (this.isPython || value.kind !== "dict" || !value.keyed))
          .filter(([key]) => value.kind !== "unknown" || key === "choices" || this.text.includes(`${code}.${key}`))
          .map(([key, member]) => ({
            code: this.isPython && subscripted ? `${code}[${quote}${key}${quote}]` : `${code}.${key}`,
            value: member,
            subscripted,
          }));
      });
    }
    return undefined;
  }

  quoteNear({ start }: Span): string {
    return /["']role["']|role:\s*["']/.exec(this.text.slice(start))?.[0].at(-1) ?? '"';
  }

  /** The semicolon that statements end with, if they do. */
  terminator({ start, end }: Span): string {
    return !this.isPython && /[)\]];[ \t]*\r?$/m.test(this.text.slice(Math.max(0, start - 500), end + 500)) ? ";" : "";
  }

  /** The statement of a block that starts where this one does. Undefined for the lone body of an `if`, or of an arrow. */
  statementAt(place: Place): Statement | undefined {
    if (this.isPython) return place.statement;
    let outermost = place;
    while (outermost.parent?.frame === place.frame && outermost.parent.statement.start === place.statement.start)
      outermost = outermost.parent;
    const { statement, parent } = outermost;
    const isArrowBody =
      statement.kind === "exit" && !/^(return|throw)\b/.test(this.text.slice(statement.start, statement.start + 7));
    const isInBlock = parent?.frame !== place.frame || parent.statement.kind === "block";
    return isInBlock && !isArrowBody ? statement : undefined;
  }

  /** Adds lines above a statement that starts its line, and above the comments that belong to it. */
  linesBefore(statement: Span, lines: string[]): TextEdit | undefined {
    const { layout } = this;
    const lineStart = layout.lineStartBefore(statement.start);
    if (lineStart === undefined) return undefined;
    const indent = layout.indentAt(statement.start);
    const start = layout.withCommentsAbove(lineStart);
    return { start, end: start, text: lines.map((line) => indent + line + layout.eol).join("") };
  }

  /** Removes a statement that has its lines to itself. */
  withoutLines(statement: Span): TextEdit | undefined {
    const { layout } = this;
    const start = layout.lineStartBefore(statement.start);
    const end = layout.spacesAfter(statement.end);
    return start === undefined || layout.lineEndAfter(end) !== end
      ? undefined
      : { start, end: layout.nextLine(end), text: "" };
  }

  /** Adds an entry to a literal, on a line of its own if the entry that it goes before has one. */
  entryBefore(next: Span, code: string): TextEdit {
    const { start } = next;
    return this.linesBefore(next, [`${code},`]) ?? { start, end: start, text: `${code}, ` };
  }

  /** A member in the style of a literal. */
  member(literal: ExpressionOf<"object">, key: string, code: string): string {
    if (literal.keywords) return `${key}=${code}`;
    return printMember(key, new Verbatim(code), styleOf(this.layout, literal, this.language, false), "");
  }

  /** A literal on one line, in the style of another. */
  object(sample: Span, members: Record<string, Printable>): string {
    return print(members, { ...styleOf(this.layout, sample, this.language, false), shape: "inline" }, "");
  }

  /** A name that the file does not use. */
  freshName(wanted: string): string {
    let name = wanted;
    for (let number = 2; new RegExp(`\\b${name}\\b`).test(this.text); number++) name = `${wanted}${number}`;
    return name;
  }
}
