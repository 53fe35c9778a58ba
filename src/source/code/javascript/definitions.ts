/** Lowers functions, classes and enums, which can be statements or expressions. */
import type { Node } from "@vscode/tree-sitter-wasm";
import {
  assignment,
  damaged,
  holdsError,
  isError,
  lazyClass,
  lazyFunction,
  literal,
  partsOf,
  spanOf,
  statementOf,
} from "../nodes";
import { type ClassMember, type Expression, type Statement, namesBoundBy } from "../syntax";
import type { ExpressionLowering } from "./expressions";

export function lowerFunction(expressions: ExpressionLowering, node: Node): Expression {
  return lazyFunction(node, () => {
    const single = node.childForFieldName("parameter");
    const written = (single ? [single] : partsOf(node.childForFieldName("parameters"))).filter(
      (part) => part.childForFieldName("pattern")?.type !== "this",
    );
    const parameters = written.map((part) => expressions.pattern(part, node));
    // `constructor(private model: string)` assigns the field too.
    const fields = parameters
      .filter((_, index) => /^(private|protected|public|readonly)\s/.test(written[index]?.text ?? ""))
      .flatMap(namesBoundBy)
      .map((name) => {
        const target: Expression = {
          ...name,
          kind: "member",
          object: { ...name, name: "this" },
          key: literal(name, name.name),
        };
        return statementOf(assignment(name, { kind: "target", target }, name));
      });
    const self = node.type === "arrow_function" ? undefined : "this";
    return { self, parameters, body: [...fields, ...bodyOf(expressions, node)] };
  });
}

export function lowerClass(expressions: ExpressionLowering, node: Node): Expression {
  return lazyClass(node, () => {
    const heritage = partsOf(partsOf(node).find(({ type }) => type === "class_heritage") ?? null);
    const bases = heritage
      .filter(({ type }) => type !== "implements_clause")
      .map((base) => expressions.expression(base.childForFieldName("value") ?? base, node));
    const members = partsOf(node.childForFieldName("body")).flatMap((part) => classMember(expressions, part));
    return { name: node.childForFieldName("name")?.text, bases, members };
  });
}

function classMember(expressions: ExpressionLowering, node: Node): ClassMember[] {
  const span = spanOf(node);
  if (isError(node)) return [{ ...span, role: "other", value: damaged(node) }];
  if (node.type === "class_static_block") return [{ ...span, role: "other", value: lowerFunction(expressions, node) }];
  const label = node.childForFieldName("name") ?? node.childForFieldName("property");
  if (!label) return [];
  const name = label.text;
  const modifiers = expressions.text.slice(span.start, label.startIndex);
  if (node.type.endsWith("field_definition")) {
    expressions.nearError = holdsError(node);
    const value = node.childForFieldName("value") ? expressions.field(node, "value") : undefined;
    return [{ ...span, role: "field", name, value, readonly: /\breadonly\s/.test(modifiers) }];
  }
  if (node.type !== "method_definition") return [];
  const accessor = /\b([gs]et)\s+$/.exec(modifiers)?.[1];
  const role = accessor ? (accessor === "get" ? "getter" : "other") : name === "constructor" ? name : "method";
  return [{ ...span, role, name, value: lowerFunction(expressions, node) }];
}

/** Only the members with a value of their own can be told. */
export function lowerEnum(expressions: ExpressionLowering, node: Node): Expression {
  const assigned = partsOf(node.childForFieldName("body")).filter((part) => part.type === "enum_assignment");
  const members = assigned.map((part) => ({
    ...spanOf(part),
    key: expressions.field(part, "name"),
    value: expressions.field(part, "value"),
  }));
  return { ...spanOf(node), kind: "object", members, damaged: holdsError(node) };
}

/** An arrow function returns its expression. */
function bodyOf(expressions: ExpressionLowering, node: Node): Statement[] {
  const body = node.childForFieldName("body");
  if (!body) return [];
  if (body.type === "statement_block") return expressions.lowerBody(body);
  expressions.nearError = holdsError(node);
  return [{ ...spanOf(body), kind: "exit", how: "return", value: expressions.expression(body, node) }];
}
