/** Lowers the expressions of JavaScript and TypeScript. Common nodes spell out their span, since a spread is several times slower. */
import type { Node } from "@vscode/tree-sitter-wasm";
import { exactNumber } from "../../../api/json";
import { checkNesting } from "../../limits";
import type { Span } from "../../origin";
import type { Expression, Item, Member, Pattern, Statement } from "../syntax";
import { lowerClass, lowerFunction } from "./definitions";
import { hasOwnError, literal, partsOf, spanOf } from "./nodes";
import { lowerPattern } from "./patterns";
import { unescape } from "./strings";

const LOGICAL: Record<string, "nullish" | "or" | "and" | undefined> = { "??": "nullish", "||": "or", "&&": "and" };
const TYPE_NODES = new Set([
  "type_arguments",
  "type_annotation",
  "type_parameters",
  "jsx_text",
  "jsx_closing_element",
  "regex",
]);

export class ExpressionLowering {
  /** Set while in or just before a statement with a syntax error, where a stray bracket may have ended a literal early. */
  nearError = false;
  private depth = 0;

  constructor(
    private readonly text: string,
    readonly lowerBody: (body: Node) => Statement[],
  ) {}

  nested<T>(lower: () => T): T {
    checkNesting(++this.depth);
    const lowered = lower();
    this.depth--;
    return lowered;
  }

  expression(node: Node | null, parent: Node): Expression {
    return node ? this.nested(() => this.lower(node)) : { ...spanOf(parent), kind: "damaged" };
  }

  field(node: Node, name: string): Expression {
    return this.expression(node.childForFieldName(name), node);
  }

  pattern(node: Node | null, parent: Node): Pattern {
    return lowerPattern(this, node, parent);
  }

  private lower(node: Node): Expression {
    const span = spanOf(node);
    const { start, end } = span;
    const { type } = node;
    if (type === "object")
      return {
        start,
        end,
        kind: "object",
        members: partsOf(node).map((part) => this.member(part)),
        damaged: node.hasError || (this.nearError && mayBeCut(node)),
      };
    if (type === "array")
      return { start, end, kind: "list", items: this.items(node, this.nearError), damaged: node.hasError };
    if (type === "class") return lowerClass(this, node);
    if (type === "arrow_function" || type === "function_expression" || type === "generator_function")
      return lowerFunction(this, node);
    if (hasOwnError(node)) return { start, end, kind: "damaged" };

    switch (type) {
      case "string":
        return literal(span, unescape(this.text.slice(span.start + 1, span.end - 1)));
      case "template_string":
        return this.template(node, span);
      case "number":
        return literal(span, exactNumber(this.source(span).replace(/_|n$/g, "")));
      case "true":
      case "false":
        return literal(span, type === "true");
      case "null":
        return literal(span, null);
      case "undefined":
        return literal(span, undefined);
      case "identifier":
      case "shorthand_property_identifier":
      case "shorthand_property_identifier_pattern":
      case "this":
        return { start, end, kind: "name", name: this.source(span) };
      case "property_identifier":
      case "private_property_identifier":
        return literal(span, this.source(span));
      case "as_expression":
      case "satisfies_expression":
      case "non_null_expression":
      case "parenthesized_expression":
      case "computed_property_name":
        return this.expression(partsOf(node)[0] ?? null, node);
      case "type_assertion":
        return this.expression(partsOf(node).at(-1) ?? null, node);
      case "member_expression":
      case "subscript_expression":
        return {
          start,
          end,
          kind: "member",
          object: this.field(node, "object"),
          key: this.field(node, type === "member_expression" ? "property" : "index"),
        };
      case "call_expression":
      case "new_expression":
        return this.call(node, span);
      case "ternary_expression":
        return {
          start,
          end,
          kind: "conditional",
          test: this.field(node, "condition"),
          then: this.field(node, "consequence"),
          otherwise: this.field(node, "alternative"),
        };
      case "binary_expression":
        return this.binary(node, span);
      case "unary_expression":
        return this.unary(node, span);
      case "assignment_expression":
        return {
          start,
          end,
          kind: "assign",
          target: this.pattern(node.childForFieldName("left"), node),
          value: this.field(node, "right"),
        };
      case "augmented_assignment_expression":
      case "update_expression":
        return this.update(node, span);
      case "await_expression":
        return { start, end, kind: "await", value: this.expression(partsOf(node)[0] ?? null, node) };
      case "yield_expression":
        return { start, end, kind: "await", value: this.other(node, true) };
      default:
        return this.other(node, true);
    }
  }

  private source({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  private other(node: Node, keeps: boolean): Expression {
    const parts = partsOf(node).filter((part) => !TYPE_NODES.has(part.type));
    return {
      start: node.startIndex,
      end: node.endIndex,
      kind: "other",
      parts: parts.map((part) => this.expression(part, node)),
      keeps,
    };
  }

  /** Wherever an error may have swallowed an item, there is a spread of something unknown. */
  private items(node: Node, mayGoOn: boolean): Item[] {
    const gapAt = (offset: number): Item => ({
      start: offset,
      end: offset,
      spread: true,
      value: { start: offset, end: offset, kind: "damaged" },
    });
    const items = partsOf(node).flatMap((part, index, parts): Item[] => {
      // A name just before an error may be the start of another.
      const endsAtError = part.type === "identifier" && (parts[index + 1]?.isError ?? hasOwnError(node));
      if (endsAtError) return [{ ...spanOf(part), spread: true, value: { ...spanOf(part), kind: "damaged" } }];
      const spread = part.type === "spread_element";
      const item = {
        start: part.startIndex,
        end: part.endIndex,
        spread,
        value: this.expression(spread ? (partsOf(part)[0] ?? null) : part, part),
      };
      return part.hasError || part.isMissing ? [item, gapAt(item.end)] : [item];
    });
    return mayGoOn || hasOwnError(node) ? [...items, gapAt(node.endIndex)] : items;
  }

  private member(node: Node): Member {
    const span = spanOf(node);
    const { start, end } = span;
    switch (node.type) {
      case "pair":
        return { start, end, key: this.field(node, "key"), value: this.field(node, "value") };
      case "shorthand_property_identifier":
        return {
          start,
          end,
          key: literal(span, this.source(span)),
          value: this.expression(node, node),
          shorthand: true,
        };
      case "method_definition":
        return { start, end, key: this.field(node, "name"), value: lowerFunction(this, node) };
      case "spread_element":
        return { start, end, value: this.expression(partsOf(node)[0] ?? null, node) };
      default:
        return { start, end, value: { start, end, kind: "damaged" } };
    }
  }

  private template(node: Node, { start, end }: Span): Expression {
    const parts: Expression[] = [];
    let from = start + 1;
    const addText = (to: number) => parts.push(literal({ start: from, end: to }, unescape(this.text.slice(from, to))));
    for (const hole of partsOf(node).filter((part) => part.type === "template_substitution")) {
      addText(hole.startIndex);
      parts.push(
        hasOwnError(hole) ? { ...spanOf(hole), kind: "damaged" } : this.expression(partsOf(hole)[0] ?? null, hole),
      );
      from = hole.endIndex;
    }
    addText(end - 1);
    const [only] = parts;
    return parts.length === 1 && only ? { ...only, start, end } : { start, end, kind: "concat", parts };
  }

  private call(node: Node, span: Span): Expression {
    const { start, end } = span;
    const callee = this.field(node, node.type === "new_expression" ? "constructor" : "function");
    const list = node.childForFieldName("arguments");
    if (list?.type === "template_string")
      return {
        start,
        end,
        kind: "other",
        parts: [callee, ...partsOf(list).map((part) => this.other(part, true))],
        keeps: true,
      };
    return { start, end, kind: "call", callee, args: list ? this.items(list, false) : [], damaged: node.hasError };
  }

  private binary(node: Node, span: Span): Expression {
    const { start, end } = span;
    const operatorOf = (of: Node) => of.childForFieldName("operator")?.type ?? "";
    const operator = LOGICAL[operatorOf(node)];
    if (operator)
      return {
        start,
        end,
        kind: "logical",
        operator,
        left: this.field(node, "left"),
        right: this.field(node, "right"),
      };
    if (operatorOf(node) !== "+") return this.other(node, false);
    // A long prompt is often hundreds of strings joined by "+". Flattened, they do not count as nesting.
    const parts: Expression[] = [];
    let left: Node | null = node;
    for (
      ;
      left?.type === "binary_expression" && operatorOf(left) === "+" && !hasOwnError(left);
      left = left.childForFieldName("left")
    ) {
      parts.push(this.field(left, "right"));
    }
    return { start, end, kind: "concat", parts: [this.expression(left, node), ...parts.reverse()] };
  }

  private unary(node: Node, span: Span): Expression {
    const { start, end } = span;
    const operator = node.childForFieldName("operator")?.type;
    const operand = this.field(node, "argument");
    if (operator === "delete") return { start, end, kind: "delete", target: operand };
    const isNegativeNumber =
      operator === "-" &&
      operand.kind === "literal" &&
      (typeof operand.value === "number" || typeof operand.value === "bigint");
    return isNegativeNumber
      ? literal(span, exactNumber(`-${String(operand.value)}`))
      : { start, end, kind: "other", parts: [operand], keeps: false };
  }

  /** `a += b` and `a++` are assignments of a value computed from `a`. */
  private update(node: Node, span: Span): Expression {
    const { start, end } = span;
    const left = this.field(node, node.type === "update_expression" ? "argument" : "left");
    const right = node.type === "update_expression" ? undefined : this.field(node, "right");
    const sign = node.childForFieldName("operator")?.type.slice(0, -1) ?? "";
    const operator = LOGICAL[sign];
    const value: Expression =
      right && operator
        ? { start, end, kind: "logical", operator, left, right }
        : { start, end, kind: "other", parts: right ? [right] : [], keeps: false };
    return { start, end, kind: "assign", target: { kind: "target", target: left }, value };
  }
}

/** Near an error, an object is known to be whole only if a list holds it and goes on with another object, or ends. */
function mayBeCut(object: Node): boolean {
  let holder = object.parent;
  while (holder?.type === "pair") holder = holder.parent?.parent ?? null;
  if (holder?.type !== "array") return true;
  let next = object.nextNamedSibling;
  while (next?.type === "comment") next = next.nextNamedSibling;
  return next !== null && next.type !== "object" && next.type !== "pair";
}
