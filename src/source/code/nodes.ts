/** What the lowerings of all languages ask of tree-sitter's nodes. */
import type { Node, Tree } from "@vscode/tree-sitter-wasm";
import { checkNesting } from "../limits";
import type { Span } from "../origin";
import type { Expression, ExpressionOf, FunctionParts, Item, Pattern, Scalar, Statement } from "./syntax";

export function spanOf(node: Node): Span {
  return { start: node.startIndex, end: node.endIndex };
}

/** The named children, without comments and Python's line continuations. */
export function partsOf(node: Node | null): Node[] {
  return node?.namedChildren.filter((child): child is Node => child !== null && !isTrivia(child.type)) ?? [];
}

function isTrivia(type: string): boolean {
  return type === "comment" || type === "line_continuation";
}

const soundTrees = new WeakSet<Tree>();

/** Every question to a node is a call into WebAssembly, and in most trees this one need not be asked. */
export function noteIfSound(root: Node): void {
  if (root.hasError) soundTrees.delete(root.tree);
  else soundTrees.add(root.tree);
}

export function holdsError(node: Node): boolean {
  return !soundTrees.has(node.tree) && node.hasError;
}

export function isError(node: Node): boolean {
  return !soundTrees.has(node.tree) && node.isError;
}

/** Recovery may hang an error on a node beside its proper parts, where reading fields would pass it by. */
export function hasOwnError(node: Node): boolean {
  return (
    holdsError(node) &&
    (node.isError ||
      node.isMissing ||
      node.children.some((child) => child !== null && (child.isError || child.isMissing)))
  );
}

export function literal({ start, end }: Span, value: Scalar): Expression {
  return { start, end, kind: "literal", value };
}

export function nameOf(node: Node): ExpressionOf<"name"> {
  return { start: node.startIndex, end: node.endIndex, kind: "name", name: node.text };
}

export function damaged(node: Node): Expression {
  return { start: node.startIndex, end: node.endIndex, kind: "damaged" };
}

export function statementOf(value: Expression): Statement {
  return { start: value.start, end: value.end, kind: "expression", value };
}

export function blockOf({ start, end }: Span, body: Statement[]): Statement {
  return { start, end, kind: "block", body };
}

export function assignment({ start, end }: Span, target: Pattern, value: Expression): ExpressionOf<"assign"> {
  return { start, end, kind: "assign", target, value };
}

/** A function whose body is lowered once, so that all who walk it meet the same nodes. */
export function lazyFunction(node: Node, lower: () => FunctionParts): ExpressionOf<"function"> {
  let parts: FunctionParts | undefined;
  const name = node.childForFieldName("name")?.text;
  return { start: node.startIndex, end: node.endIndex, kind: "function", name, lower: () => (parts ??= lower()) };
}

/** Whether the subject equals one of the labels, as a `switch` or `match` asks. */
export function equalsAny(subject: Expression, labels: [Expression, ...Expression[]]): Expression {
  return labels
    .map((label): Expression => ({
      start: label.start,
      end: label.end,
      kind: "operation",
      operator: "==",
      operands: [subject, label],
    }))
    .reduce((left, right) => ({ start: left.start, end: right.end, kind: "logical", operator: "or", left, right }));
}

/** Evaluating it again does nothing, and gives the same. */
export function isReference(expression: Expression): boolean {
  return (
    expression.kind === "name" ||
    (expression.kind === "member" && expression.key.kind === "literal" && isReference(expression.object))
  );
}

/** Like a function, a class is lowered when its parts are first asked for. */
export function lazyClass(
  node: Node,
  lower: () => Pick<ExpressionOf<"class">, "name" | "bases" | "members">,
): Expression {
  return new LazyClass(node.startIndex, node.endIndex, lower);
}

class LazyClass {
  readonly kind = "class";
  private parts: ReturnType<LazyClass["lower"]> | undefined;

  constructor(
    readonly start: number,
    readonly end: number,
    private readonly lower: Parameters<typeof lazyClass>[1],
  ) {}

  get name() {
    return (this.parts ??= this.lower()).name;
  }

  get bases() {
    return (this.parts ??= this.lower()).bases;
  }

  get members() {
    return (this.parts ??= this.lower()).members;
  }
}

export abstract class Lowering {
  /** Set while in or just before a statement with a syntax error, where a stray bracket may have ended a literal early. */
  nearError = false;
  private depth = 0;

  constructor(readonly text: string) {}

  nested<T>(lower: () => T): T {
    checkNesting(++this.depth);
    const lowered = lower();
    this.depth--;
    return lowered;
  }

  expression(node: Node | null | undefined, parent: Node): Expression {
    if (!node) return damaged(parent);
    checkNesting(++this.depth);
    const lowered = this.lower(node);
    this.depth--;
    return lowered;
  }

  field(node: Node, name: string): Expression {
    return this.expression(node.childForFieldName(name), node);
  }

  protected abstract lower(node: Node): Expression;

  protected source({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  /** Wherever an error may have swallowed an item, there is a spread of something unknown. */
  protected items(node: Node, mayGoOn: boolean, parts = partsOf(node)): Item[] {
    const gapAt = (start: number, end = start): Item => ({
      start,
      end,
      spread: true,
      value: { start, end, kind: "damaged" },
    });
    const hasError = holdsError(node);
    const items: Item[] = [];
    parts.forEach((part, index) => {
      const { type, startIndex: start, endIndex: end } = part;
      // A name just before an error may be the start of another.
      if (hasError && type === "identifier" && (parts[index + 1]?.isError ?? hasOwnError(node)))
        return void items.push(gapAt(start, end));
      const spread = type === "spread_element" || type === "list_splat";
      const item = { start, end, spread, value: this.expression(spread ? partsOf(part)[0] : part, part) };
      // Beside an error, a string may be a piece of the object that it broke out of.
      if (hasError && item.value.kind === "literal") return void items.push(gapAt(start, end));
      items.push(item);
      if (hasError && (part.hasError || part.isMissing)) items.push(gapAt(end));
    });
    return mayGoOn || hasOwnError(node) ? [...items, gapAt(node.endIndex)] : items;
  }

  /** A long prompt is often hundreds of strings joined by "+". Flattened, they do not count as nesting. */
  protected sum(node: Node): Expression {
    const parts: Expression[] = [];
    let left: Node | null = node;
    for (; left?.type === node.type && operatorOf(left) === "+" && !hasOwnError(left);) {
      parts.push(this.field(left, "right"));
      left = left.childForFieldName("left");
    }
    return {
      start: node.startIndex,
      end: node.endIndex,
      kind: "concat",
      parts: [this.expression(left, node), ...parts.reverse()],
    };
  }

  protected object(node: Node, members: ExpressionOf<"object">["members"]): Expression {
    const isDamaged = holdsError(node) || (this.nearError && mayBeCut(node));
    return { start: node.startIndex, end: node.endIndex, kind: "object", members, damaged: isDamaged };
  }
}

export function operatorOf(node: Node): string {
  return node.childForFieldName("operator")?.type ?? "";
}

/** A sign before a number is part of it. */
export function unary({ start, end }: Span, operator: string, operand: Expression): Expression {
  const value = operand.kind === "literal" ? operand.value : undefined;
  if (operator === "-" && (typeof value === "number" || typeof value === "bigint"))
    return literal({ start, end }, value === 0 ? 0 : -value);
  return { start, end, kind: "operation", operator, operands: [operand] };
}

/** Near an error, an object is known to be whole only if a list holds it and goes on with another object, or ends. */
function mayBeCut(object: Node): boolean {
  let holder = object.parent;
  while (holder?.type === "pair") holder = holder.parent?.parent ?? null;
  if (holder?.type !== "array" && holder?.type !== "list") return true;
  let next = object.nextNamedSibling;
  while (next?.type === "comment") next = next.nextNamedSibling;
  return next !== null && next.type !== object.type && next.type !== "pair";
}
