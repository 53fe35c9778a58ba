/** A program as a row of top-level statements, each with the names that it declares and the words that it holds. */
import { sharedEnds } from "../../api/text";
import { fieldsSetFromOutside } from "../code/classes";
import { lowerFile } from "../code/lower";
import type { CodeParser } from "../code/parser";
import { IDENTIFIER } from "../code/relevance";
import { type Pattern, type Statement, namesBoundBy } from "../code/syntax";
import { eachExpression, eachStatement } from "../code/walk";
import { lastAtOrBefore } from "../offsets";
import type { Span } from "../origin";
import { type Piece, split } from "./split";

/** Words that no code holds. They tie parts together as a name does. */
export const SCRIPT = "<script>";
const CALL_AT_TOP = "<call at the top>";
const WHOLE_FILE = "<whole file>";

/** All the command-line options of a file are taken for one parser's. */
const COMMAND_LINE = /\.(add_argument|option|parse_args|opts)\(/;
/** A key is also reported where it is only repeated. */
const SPEAKS_FOR_FILE = /kimi-lens-ignore-file|\bimport \*\s*(#|$)|\bsk-[\w-]{32}/m;

/** One statement or comment, or several that share a line. */
export class Part {
  readonly text: string;
  readonly declares: ReadonlySet<string>;
  private readonly isScript: boolean;
  private found: ReadonlySet<string> | undefined;

  constructor(
    text: string,
    statements: Statement[],
    readonly damage: Piece["damage"],
  ) {
    const { names, makesCall } = topLevelOf(statements);
    if (makesCall) names.push(CALL_AT_TOP);
    if (SPEAKS_FOR_FILE.test(text)) names.push(WHOLE_FILE);
    // A slice would keep the whole of its version of the text alive.
    ({ text: this.text, declares: this.declares } = structuredClone({
      text,
      declares: new Set([...names, ...fieldsSetFromOutside(text)]),
    }));
    this.isScript = !statements.every(onlyDeclares) || COMMAND_LINE.test(text);
  }

  /** Also those in strings and comments, since much is decided by a search of the text. */
  get words(): ReadonlySet<string> {
    return (this.found ??= new Set([
      ...(this.text.match(IDENTIFIER) ?? []),
      WHOLE_FILE,
      ...(this.isScript ? [SCRIPT, CALL_AT_TOP] : []),
    ]));
  }
}

/** One version of a program. */
export class Parts {
  private constructor(
    readonly text: string,
    readonly all: readonly Part[],
    private readonly starts: readonly number[],
  ) {}

  /** Shares the undamaged parts that an earlier version has too. */
  static of(text: string, parser: CodeParser, earlier?: Parts): Parts {
    const pieces = split(text, parser);
    const starts = pieces.map(({ start }) => start);
    const { head, tail } = sharedEnds(earlier?.text ?? "", text);
    const growth = text.length - (earlier?.text.length ?? 0);
    const kept = pieces.map(({ start, end, damage }) => {
      if (damage !== undefined) return undefined;
      if (end <= head) return earlier?.undamagedAt(start, end);
      return start >= text.length - tail ? earlier?.undamagedAt(start - growth, end - growth) : undefined;
    });

    const unread = pieces.flatMap(({ nodes }, index) => (kept[index] ? [] : nodes));
    const statements = new Map<number, Statement[]>();
    for (const statement of lowerFile(text, parser, unread).body) {
      const index = lastAtOrBefore(starts, statement.start);
      if (statement.kind !== "locals" && !statements.get(index)?.push(statement)) statements.set(index, [statement]);
    }
    const all = pieces.map(
      ({ start, end, damage }, index) =>
        kept[index] ?? new Part(text.slice(start, end), statements.get(index) ?? [], damage),
    );
    return new Parts(text, all, starts);
  }

  /** The same parts as a program of their own. */
  static joining(parts: Part[]): Parts {
    let next = 0;
    const starts = parts.map(({ text }) => (next += text.length) - text.length);
    return new Parts(parts.map(({ text }) => text).join(""), parts, starts);
  }

  /** Whether each reads as it did in its file. Beside a new neighbour, a line may go on, or an error spread otherwise. */
  areParsedAlikeBy(parser: CodeParser): boolean {
    const pieces = split(this.text, parser);
    return (
      pieces.length === this.all.length &&
      pieces.every(({ start, damage }, index) => start === this.starts[index] && damage === this.all[index]?.damage)
    );
  }

  /** A syntax error silences findings in all that is read after it, so its position bears on the whole file. */
  isDamagedLike({ all }: Parts): boolean {
    const positionsIn = (parts: readonly Part[]) =>
      parts.flatMap(({ damage }, index) => (damage === undefined ? [] : index)).join();
    return positionsIn(all) === positionsIn(this.all);
  }

  /** Where a span lies, in terms that hold for every version with that part. */
  placeOf({ start, end }: Span): Place {
    const index = lastAtOrBefore(this.starts, start);
    const [part, base] = [this.all[index], this.starts[index]];
    if (!part || base === undefined) throw new RangeError(`No part holds offset ${start}.`);
    return { part, start: start - base, end: end - base };
  }

  /** Gives the span of a place, whose part must be one of these. */
  locator(): (place: Place) => Span {
    const starts = new Map(this.all.map((part, index) => [part, this.starts[index] ?? 0]));
    return ({ part, start, end }) => {
      const base = starts.get(part) ?? 0;
      return { start: base + start, end: base + end };
    };
  }

  private undamagedAt(start: number, end: number): Part | undefined {
    const index = lastAtOrBefore(this.starts, start);
    const part = this.all[index];
    return this.starts[index] === start && part?.text.length === end - start && part.damage === undefined
      ? part
      : undefined;
  }
}

/** A span, counted from the start of its part. */
export interface Place extends Span {
  part: Part;
}

/** What statements do when the file is loaded. Their functions are not looked into. */
function topLevelOf(statements: Statement[]): { names: string[]; makesCall: boolean } {
  const names: string[] = [];
  let makesCall = false;
  const bind = (pattern: Pattern) => namesBoundBy(pattern).forEach(({ name }) => names.push(name));
  eachStatement(statements, (statement) => {
    if (statement.kind === "declare") bind(statement.pattern);
    if (statement.kind === "loop" && statement.each) bind(statement.each.pattern);
    if (statement.kind === "import") for (const { local } of statement.names) names.push(local.name);
    eachExpression(statement, (expression) => {
      if (expression.kind === "assign") bind(expression.target);
      makesCall ||= expression.kind === "call" || expression.kind === "await" || expression.kind === "damaged";
      return true;
    });
  });
  return { names, makesCall };
}

function onlyDeclares(statement: Statement): boolean {
  if (statement.kind !== "expression") return statement.kind === "declare" || statement.kind === "import";
  const { value } = statement;
  return value.kind === "assign" ? namesBoundBy(value.target).length > 0 : value.kind === "literal";
}
