import type { Parser, Point, Tree } from "@vscode/tree-sitter-wasm";
import { sharedEnds } from "../../api/text";
import type { CodeLanguage } from "../languages";
import { type Span, contains } from "../origin";
import { unbalancedStatement, withoutStatement } from "./python/recovery";

const MOST_SKIPPED = 5;
const MAY_OPEN_LONG_STRING = /"""|'''|\\\s*$/;
/** The parser copies what it is handed each time that it jumps over a node, and by default that is ten times as much. */
const PIECE_LENGTH = 512;

/** Keeps its last tree, so that the next keystroke or a trial fix only parses what has changed. */
export class CodeParser {
  /** The statements that the last tree leaves out, because they would have spoiled the rest. */
  skipped: Span[] = [];
  private given: string | undefined;
  private last: { text: string; tree: Tree } | undefined;

  constructor(
    private readonly parser: Parser,
    readonly language: CodeLanguage,
  ) {}

  /** The tree is valid until another text is parsed. */
  parse(text: string): Tree {
    if (this.last && this.given === text) return this.last.tree;
    const known = this.stillUnbalanced(text);
    this.skipped = known ? [known] : [];
    let kept = known ? withoutStatement(text, known) : text;
    let tree = this.reparse(kept);
    while (this.language === "python" && tree.rootNode.hasError && this.skipped.length < MOST_SKIPPED) {
      const statement = unbalancedStatement(tree.rootNode, kept);
      if (!statement) break;
      this.skipped.push(statement);
      // Trees live in WebAssembly memory, which is not collected.
      tree.delete();
      tree = this.reparse((kept = withoutStatement(kept, statement)));
    }
    this.last?.tree.delete();
    this.last = { text: kept, tree };
    this.given = text;
    return tree;
  }

  isDamaged(text: string): boolean {
    return this.parse(text).rootNode.hasError || this.skipped.length > 0;
  }

  /** Starts from the last tree that was given out, since little can be reused from one that a bracket has spoiled. */
  private reparse(text: string): Tree {
    const { last } = this;
    const edit = last && smallEditBetween(last.text, text);
    const earlier = edit && last.tree.copy();
    if (edit) earlier?.edit(edit);
    const tree = this.treeOf(text, earlier);
    earlier?.delete();
    return tree;
  }

  /**
   * The one statement that was skipped, if an edit within it has left it unbalanced. It shows that on its own, while
   * in its file it would have all that follows parsed in vain.
   */
  private stillUnbalanced(text: string): Span | undefined {
    const { given, skipped } = this;
    const [statement] = skipped;
    // Another error may be the other end of what is being typed.
    if (given === undefined || !statement || skipped.length > 1 || this.last?.tree.rootNode.hasError) return undefined;
    const { head, tail } = sharedEnds(given, text);
    if (!contains({ start: statement.start + 1, end: statement.end }, { start: head, end: given.length - tail }))
      return undefined;
    const lineStart = text.lastIndexOf("\n", statement.start) + 1;
    const lines = text.slice(lineStart, statement.end + text.length - given.length);
    if (MAY_OPEN_LONG_STRING.test(lines)) return undefined;
    const tree = this.treeOf(lines);
    const found = unbalancedStatement(tree.rootNode, lines);
    tree.delete();
    const isSame = found?.start === statement.start - lineStart && found.end === lines.length;
    return isSame ? { start: statement.start, end: lineStart + lines.length } : undefined;
  }

  private treeOf(text: string, earlier?: Tree): Tree {
    const tree = this.parser.parse((start) => pieceAt(text, start), earlier);
    if (!tree) throw new Error("The parser has no language.");
    return tree;
  }
}

/** It splits no surrogate pair. */
function pieceAt(text: string, start: number): string {
  const end = start + PIECE_LENGTH;
  return text.slice(start, (text.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end);
}

/** Undefined if the texts have less than half in common, as two different files do. */
function smallEditBetween(before: string, after: string) {
  const { head, tail } = sharedEnds(before, after);
  if (2 * (head + tail) < after.length) return undefined;
  const [oldEndIndex, newEndIndex] = [before.length - tail, after.length - tail];
  return {
    startIndex: head,
    oldEndIndex,
    newEndIndex,
    startPosition: pointAt(before, head),
    oldEndPosition: pointAt(before, oldEndIndex),
    newEndPosition: pointAt(after, newEndIndex),
  };
}

function pointAt(text: string, offset: number): Point {
  let [row, lineStart] = [0, 0];
  for (let next = text.indexOf("\n"); next >= 0 && next < offset; next = text.indexOf("\n", lineStart)) {
    row++;
    lineStart = next + 1;
  }
  return { row, column: offset - lineStart };
}
