/** A program as a row of top-level statements, each with the names that it declares and the words that it holds. */
import type { Node } from "@vscode/tree-sitter-wasm";
import { sharedEnds } from "../../api/text";
import { fieldsSetFromOutside } from "../code/classes";
import { lowerFile } from "../code/lower";
import type { CodeParser } from "../code/parser";
import { IDENTIFIER } from "../code/relevance";
import { type Pattern, type Statement, namesBoundBy } from "../code/syntax";
import { eachExpression, eachStatement } from "../code/walk";
import { lastAtOrBefore } from "../offsets";
import type { Span } from "../origin";
import { Suppressions } from "../suppressions";

/** Words that no code holds. They tie parts together as a name does. */
export const SCRIPT = "<script>";
const CALL_AT_TOP = "<call at the top>";
const WHOLE_FILE = "<whole file>";

/** All the command-line options of a file are taken for one parser's. */
const COMMAND_LINE = /\.(add_argument|option|parse_args|opts)\(/;
/** A key is also reported where it is only repeated. */
const SPEAKS_FOR_FILE = /kimi-lens-ignore-file|\bimport \*\s*(#|$)|\bsk-[\w-]{32}/m;

/** One statement with the comments above it, or several that share a line. */
export class Part {
  readonly text: string;
  readonly declares: ReadonlySet<string>;
  private readonly isScript: boolean;
  private found: ReadonlySet<string> | undefined;

  constructor(text: string, statements: Statement[]) {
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

/** One version of a program without syntax errors. */
export class Parts {
  private constructor(
    readonly text: string,
    readonly all: readonly Part[],
    private readonly starts: readonly number[],
  ) {}

  /** Shares the parts that an earlier version has too. Undefined if the text has a syntax error. */
  static of(text: string, parser: CodeParser, earlier?: Parts): Parts | undefined {
    const root = parser.parse(text).rootNode;
    if (root.hasError || parser.skipped.length > 0) return undefined;
    const { starts, nodes } = split(root, text);
    const { head, tail } = sharedEnds(earlier?.text ?? "", text);
    const growth = text.length - (earlier?.text.length ?? 0);
    const spans = starts.map((start, index) => ({ start, end: starts[index + 1] ?? text.length }));
    const kept = spans.map(({ start, end }) => {
      if (end <= head) return earlier?.exactlyAt(start, end);
      return start >= text.length - tail ? earlier?.exactlyAt(start - growth, end - growth) : undefined;
    });

    const unread = nodes.flatMap((each, index) => (kept[index] ? [] : each));
    const lowered = lowerFile(text, parser, unread).body.filter(({ kind }) => kind !== "locals");
    const statements = new Map<number, Statement[]>();
    for (const statement of lowered) {
      const index = lastAtOrBefore(starts, statement.start);
      if (!statements.get(index)?.push(statement)) statements.set(index, [statement]);
    }
    const all = spans.map(
      ({ start, end }, index) => kept[index] ?? new Part(text.slice(start, end), statements.get(index) ?? []),
    );
    return new Parts(text, all, starts);
  }

  /** The same parts as a program of their own. */
  static joining(parts: Part[]): Parts {
    let next = 0;
    const starts = parts.map(({ text }) => (next += text.length) - text.length);
    return new Parts(parts.map(({ text }) => text).join(""), parts, starts);
  }

  /** Whether each is still a part of its own. Without semicolons, a line can continue a new neighbour. */
  areParsedApartBy(parser: CodeParser): boolean {
    const root = parser.parse(this.text).rootNode;
    return !root.hasError && split(root, this.text).starts.length === this.starts.length;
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

  private exactlyAt(start: number, end: number): Part | undefined {
    const index = lastAtOrBefore(this.starts, start);
    const part = this.all[index];
    return this.starts[index] === start && part?.text.length === end - start ? part : undefined;
  }
}

/** A span, counted from the start of its part. */
export interface Place extends Span {
  part: Part;
}

/** A part begins with a line, and never after a comment, which may be about that line. */
function split(root: Node, text: string): { starts: number[]; nodes: Node[][] } {
  const starts = [0];
  const nodes: Node[][] = [[]];
  let followsStatement = false;
  for (const node of root.namedChildren) {
    if (!node) continue;
    const start = node.startIndex;
    const lineBefore = () => text.slice(text.lastIndexOf("\n", start - 2) + 1, start);
    if (followsStatement && text[start - 1] === "\n" && !Suppressions.mayBeIn(lineBefore())) {
      starts.push(start);
      nodes.push([]);
    }
    followsStatement = !node.isExtra;
    if (followsStatement) nodes.at(-1)?.push(node);
  }
  return { starts, nodes };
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
      makesCall ||= expression.kind === "call" || expression.kind === "await";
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
