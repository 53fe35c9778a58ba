/** Lowers the expressions of JavaScript and TypeScript. Common nodes spell out their span, since a spread is several times slower. */
import type { Node } from "@vscode/tree-sitter-wasm";
import { exactNumber } from "../../../api/json";
import type { Span } from "../../origin";
import {
  Lowering,
  assignment,
  damaged,
  hasOwnError,
  holdsError,
  literal,
  operatorOf,
  partsOf,
  spanOf,
  unary,
} from "../nodes";
import type { Expression, Member, Pattern, Statement } from "../syntax";
import { lowerClass, lowerFunction } from "./definitions";
import { lowerPattern } from "./patterns";
import { unescape } from "./strings";

const LOGICAL: Record<string, "nullish" | "or" | "and" | undefined> = { "??": "nullish", "||": "or", "&&": "and" };
const SAME_MEANING: Record<string, string | undefined> = { "===": "==", "!==": "!=", "!": "not" };
const TYPE_NODES = new Set([
  "type_arguments",
  "type_annotation",
  "type_parameters",
  "jsx_text",
  "jsx_closing_element",
  "regex",
]);

export class ExpressionLowering extends Lowering {
  constructor(
    text: string,
    readonly lowerBody: (body: Node) => Statement[],
  ) {
    super(text);
  }

  pattern(node: Node | null, parent: Node): Pattern {
    return lowerPattern(this, node, parent);
  }

  protected lower(node: Node): Expression {
    const span = spanOf(node);
    const { start, end } = span;
    const { type } = node;
    if (type === "object")
      return this.object(
        node,
        partsOf(node).map((part) => this.member(part)),
      );
    if (type === "array")
      return { start, end, kind: "list", items: this.items(node, this.nearError), damaged: holdsError(node) };
    if (type === "class") return lowerClass(this, node);
    if (type === "arrow_function" || type === "function_expression" || type === "generator_function")
      return lowerFunction(this, node);
    if (hasOwnError(node)) return damaged(node);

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
        return this.expression(partsOf(node)[0], node);
      case "type_assertion":
        return this.expression(partsOf(node).at(-1), node);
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
        return assignment(span, this.pattern(node.childForFieldName("left"), node), this.field(node, "right"));
      case "augmented_assignment_expression":
      case "update_expression":
        return this.update(node, span);
      case "await_expression":
        return { start, end, kind: "await", value: this.expression(partsOf(node)[0], node) };
      case "yield_expression":
        return {
          start,
          end,
          kind: "await",
          yields: true,
          value: node.namedChildCount > 0 ? this.expression(partsOf(node)[0], node) : literal(span, undefined),
        };
      default:
        return this.other(node, true);
    }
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
        return { start, end, value: this.expression(partsOf(node)[0], node) };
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
      parts.push(hasOwnError(hole) ? { ...spanOf(hole), kind: "damaged" } : this.expression(partsOf(hole)[0], hole));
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
    return { start, end, kind: "call", callee, args: list ? this.items(list, false) : [], damaged: holdsError(node) };
  }

  private binary(node: Node, span: Span): Expression {
    const { start, end } = span;
    const written = operatorOf(node);
    const operator = LOGICAL[written];
    if (operator)
      return {
        start,
        end,
        kind: "logical",
        operator,
        left: this.field(node, "left"),
        right: this.field(node, "right"),
      };
    if (written === "+") return this.sum(node);
    const operands = [this.field(node, "left"), this.field(node, "right")];
    return { start, end, kind: "operation", operator: SAME_MEANING[written] ?? written, operands };
  }

  private unary(node: Node, span: Span): Expression {
    const operator = operatorOf(node);
    const operand = this.field(node, "argument");
    if (operator === "delete") return { ...span, kind: "delete", target: operand };
    return unary(span, SAME_MEANING[operator] ?? operator, operand);
  }

  private update(node: Node, span: Span): Expression {
    const isStep = node.type === "update_expression";
    const left = this.field(node, isStep ? "argument" : "left");
    const right = isStep ? literal(span, 1) : this.field(node, "right");
    const target: Pattern = { kind: "target", target: left };
    const sign = operatorOf(node).slice(0, -1);
    const operator = LOGICAL[sign];
    return operator
      ? assignment(span, target, { ...span, kind: "logical", operator, left, right })
      : { ...assignment(span, target, right), operator: sign };
  }
}
