/** Lowers the expressions of Python. Common nodes spell out their span, since a spread is several times slower. */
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
  nameOf,
  operatorOf,
  partsOf,
  spanOf,
  unary,
} from "../nodes";
import { type Clause, type Expression, type Member, type Pattern, type Statement, dottedPath } from "../syntax";
import { Bindings } from "./bindings";
import { lowerFunction } from "./definitions";
import { unescape } from "./strings";

/** The SDK's typed dicts are plain dicts at run time. */
const MAKES_DICT =
  /^(dict|(collections\.)?OrderedDict)$|(^|\.)(ChatCompletion\w+Param|FunctionDefinition|ResponseFormat(JSONSchema|JSONObject|Text)|CompletionCreateParams\w*)$/;
const ONLY_TYPES = /^(typing\.|t\.)?cast$/;
const SAME_MEANING: Record<string, string | undefined> = { is: "==", "is not": "!=", "<>": "!=" };
const PATTERN_LISTS = new Set(["pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"]);

export class ExpressionLowering extends Lowering {
  /** Of the function, class or module that is being lowered. */
  bindings = new Bindings();

  constructor(
    text: string,
    readonly lowerBody: (body: Node) => Statement[],
  ) {
    super(text);
  }

  /** What is assigned to. Its names become local unless they belong to a comprehension. */
  pattern(node: Node | null | undefined, parent: Node, binds = true): Pattern {
    if (node?.type === "identifier") {
      const target = nameOf(node);
      if (binds) this.bindings.bind(target);
      return { kind: "target", target };
    }
    if (node?.type === "list_splat_pattern" || node?.type === "list_splat")
      return { kind: "rest", pattern: this.pattern(partsOf(node)[0], node, binds) };
    if (!node || !PATTERN_LISTS.has(node.type)) return { kind: "target", target: this.expression(node, parent) };
    const patterns = partsOf(node).map((part) => this.nested(() => this.pattern(part, node, binds)));
    const isPositional = patterns.every(({ kind }) => kind !== "rest");
    const parts = patterns.map((pattern, index) => ({
      key: isPositional ? literal(spanOf(node), index) : undefined,
      pattern,
    }));
    return { kind: "parts", parts };
  }

  protected lower(node: Node): Expression {
    const span = spanOf(node);
    const { start, end } = span;
    const { type } = node;
    if (type === "identifier" && start < end) return { start, end, kind: "name", name: this.source(span) };
    if (type === "dictionary")
      return this.object(
        node,
        partsOf(node).map((part) => this.member(part)),
      );
    // Items that have lost their opening bracket look like a tuple.
    if (type === "expression_list" && this.nearError) return damaged(node);
    if (type === "list" || type === "tuple" || type === "expression_list") {
      const items = this.items(node, this.nearError);
      return { start, end, kind: "list", items, damaged: holdsError(node), tuple: type !== "list" };
    }
    if (hasOwnError(node)) return damaged(node);

    switch (type) {
      case "string":
        return this.joined(span, this.stringParts(node, span));
      case "concatenated_string":
        return this.joined(
          span,
          partsOf(node).flatMap((part) => (holdsError(part) ? damaged(part) : this.stringParts(part))),
        );
      case "integer":
      case "float": {
        const digits = this.source(span).replaceAll("_", "");
        return /j$/i.test(digits) ? this.other(node, false) : literal(span, exactNumber(digits));
      }
      case "true":
      case "false":
        return literal(span, type === "true");
      case "none":
        return literal(span, null);
      case "parenthesized_expression":
        return this.expression(partsOf(node)[0], node);
      case "attribute": {
        const name = node.childForFieldName("attribute");
        const key = name ? this.label(name) : damaged(node);
        return { start, end, kind: "member", object: this.field(node, "object"), key };
      }
      case "subscript":
        return this.subscript(node, span);
      case "call":
        return this.call(node, span);
      case "conditional_expression": {
        const [then, test, otherwise] = partsOf(node);
        return {
          start,
          end,
          kind: "conditional",
          test: this.expression(test, node),
          then: this.expression(then, node),
          otherwise: this.expression(otherwise, node),
        };
      }
      case "boolean_operator": {
        const operator = operatorOf(node) === "and" ? "and" : "or";
        return {
          start,
          end,
          kind: "logical",
          operator,
          left: this.field(node, "left"),
          right: this.field(node, "right"),
        };
      }
      case "not_operator":
      case "unary_operator":
        return unary(span, type === "not_operator" ? "not" : operatorOf(node), this.field(node, "argument"));
      case "binary_operator": {
        const operator = operatorOf(node);
        if (operator === "+") return this.sum(node);
        return {
          start,
          end,
          kind: "operation",
          operator,
          operands: [this.field(node, "left"), this.field(node, "right")],
        };
      }
      case "comparison_operator":
        return this.comparison(node, span);
      case "assignment":
      case "augmented_assignment":
        return this.assign(node, span);
      case "named_expression":
        return assignment(span, this.pattern(node.childForFieldName("name"), node), this.field(node, "value"));
      case "list_comprehension":
      case "set_comprehension":
      case "dictionary_comprehension":
      case "generator_expression":
        return this.comprehension(node, span);
      case "lambda":
        return lowerFunction(this, node, false);
      case "await":
        return { start, end, kind: "await", value: this.expression(partsOf(node)[0], node) };
      case "yield": {
        const [value] = partsOf(node);
        return {
          start,
          end,
          kind: "await",
          yields: true,
          value: value ? this.expression(value, node) : literal(span, null),
        };
      }
      case "set":
        // Only what it holds is ever asked of a set.
        return { start, end, kind: "operation", operator: "set", operands: this.all(node) };
      default:
        return this.other(node, true);
    }
  }

  private label(name: Node): Expression {
    const span = spanOf(name);
    return literal(span, this.source(span));
  }

  private all(node: Node): Expression[] {
    return partsOf(node).map((part) => this.expression(part, node));
  }

  private other(node: Node, keeps: boolean): Expression {
    return { start: node.startIndex, end: node.endIndex, kind: "other", parts: this.all(node), keeps };
  }

  private member(node: Node): Member {
    const { startIndex: start, endIndex: end, type } = node;
    if (type === "pair") return { start, end, key: this.field(node, "key"), value: this.field(node, "value") };
    if (type === "dictionary_splat") return { start, end, value: this.expression(partsOf(node)[0], node) };
    const name = type === "keyword_argument" ? node.childForFieldName("name") : null;
    if (!name) return { start, end, value: damaged(node) };
    return { start, end, key: this.label(name), value: this.field(node, "value") };
  }

  private stringParts(node: Node, { start, end } = spanOf(node)): Expression[] {
    const whole = this.text.slice(start, end);
    const [opening = "", prefix = "", quote = ""] = /^(\w*)("""|'''|["'`])/.exec(whole) ?? [];
    const parts: Expression[] = [];
    let from = start + opening.length;
    const addText = (to: number) => {
      const value = unescape(this.text.slice(from, to), prefix);
      const span = { start: from, end: to };
      parts.push(value === undefined ? { ...span, kind: "other", parts: [], keeps: false } : literal(span, value));
    };
    for (const hole of /[ft]/i.test(prefix) ? partsOf(node).filter((part) => part.type === "interpolation") : []) {
      addText(hole.startIndex);
      const value = hasOwnError(hole) ? damaged(hole) : this.field(hole, "expression");
      // `!r`, `:>8` and `=` change the text.
      parts.push(hole.childCount === 3 ? value : { ...spanOf(hole), kind: "other", parts: [value], keeps: false });
      from = hole.endIndex;
    }
    addText(end - quote.length);
    return parts;
  }

  private joined({ start, end }: Span, parts: Expression[]): Expression {
    let text = "";
    for (const part of parts) {
      if (part.kind !== "literal" || typeof part.value !== "string") return { start, end, kind: "concat", parts };
      text += part.value;
    }
    return literal({ start, end }, text);
  }

  private subscript(node: Node, { start, end }: Span): Expression {
    const [value, index, another] = partsOf(node);
    if (another || !index) return this.other(node, false);
    const object = this.expression(value, node);
    if (index.type !== "slice") return { start, end, kind: "member", object, key: this.expression(index, node) };
    const bounds: (Expression | undefined)[] = [undefined];
    for (const child of index.children) {
      if (child?.type === ":") bounds.push(undefined);
      else if (child && child.type !== "comment") bounds[bounds.length - 1] = this.expression(child, index);
    }
    const [from, to, step] = bounds;
    return { start, end, kind: "slice", object, from, to, step };
  }

  private call(node: Node, { start, end }: Span): Expression {
    const callee = this.field(node, "function");
    const list = node.childForFieldName("arguments");
    if (list?.type !== "argument_list") {
      const value = this.expression(list, node);
      const args = [{ start: value.start, end: value.end, spread: false, value }];
      return { start, end, kind: "call", callee, args, damaged: holdsError(node) };
    }
    const parts = partsOf(list);
    const isKeyword = parts.map(({ type }) => type === "keyword_argument" || type === "dictionary_splat");
    const members = parts.filter((_, index) => isKeyword[index]).map((part) => this.member(part));
    const args = this.items(
      list,
      false,
      parts.filter((_, index) => !isKeyword[index]),
    );
    const path = dottedPath(callee);
    const hasError = holdsError(node);
    const isDamaged = hasError || (this.nearError && members.length > 0);
    const [first, second] = args;
    if (ONLY_TYPES.test(path) && second && !hasError) return second.value;
    if (MAKES_DICT.test(path) && !first)
      return { start, end, kind: "object", members, damaged: isDamaged, keywords: true };
    const from = members[0]?.start;
    const to = members.at(-1)?.end;
    if (from !== undefined && to !== undefined) {
      const value: Expression = { start: from, end: to, kind: "object", members, damaged: isDamaged, keywords: true };
      args.push({ start: from, end: to, spread: false, value });
    }
    return { start, end, kind: "call", callee, args, damaged: hasError };
  }

  private comparison(node: Node, { start, end }: Span): Expression {
    const operands = this.all(node);
    const [left, right] = operands;
    const written = node.childForFieldName("operators")?.type ?? "";
    if (!left || !right || operands.length > 2) return { start, end, kind: "other", parts: operands, keeps: false };
    return { start, end, kind: "operation", operator: SAME_MEANING[written] ?? written, operands };
  }

  private assign(node: Node, span: Span): Expression {
    const right = node.childForFieldName("right");
    // An annotation alone binds nothing.
    if (!right) return { ...span, kind: "other", parts: [], keeps: false };
    const lowered = assignment(span, this.pattern(node.childForFieldName("left"), node), this.expression(right, node));
    if (node.type === "augmented_assignment") lowered.operator = operatorOf(node).slice(0, -1);
    return lowered;
  }

  private comprehension(node: Node, { start, end }: Span): Expression {
    const [body, ...rest] = partsOf(node);
    const clauses: Clause[] = [];
    for (const part of rest) {
      if (part.type === "if_clause") {
        clauses.at(-1)?.tests.push(this.expression(partsOf(part)[0], part));
      } else {
        const pattern = this.pattern(part.childForFieldName("left"), part, false);
        clauses.push({ pattern, of: this.field(part, "right"), tests: [] });
      }
    }
    return body?.type === "pair"
      ? { start, end, kind: "comprehension", key: this.field(body, "key"), value: this.field(body, "value"), clauses }
      : { start, end, kind: "comprehension", value: this.expression(body, node), clauses };
  }
}
