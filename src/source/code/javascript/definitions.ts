/** Lowers functions, classes and enums, which can be statements or expressions. */
import type { Node } from "@vscode/tree-sitter-wasm";
import type { Expression, Statement } from "../syntax";
import type { ExpressionLowering } from "./expressions";
import { partsOf, spanOf } from "./nodes";

export function lowerFunction(expressions: ExpressionLowering, node: Node): Expression {
  const lower = () => {
    const single = node.childForFieldName("parameter");
    const parameters = single ? [single] : partsOf(node.childForFieldName("parameters"));
    return { parameters: parameters.map((part) => expressions.pattern(part, node)), body: bodyOf(expressions, node) };
  };
  return { ...spanOf(node), kind: "function", lower };
}

/** Methods, field initialisers and static blocks all run later, like functions. */
export function lowerClass(expressions: ExpressionLowering, node: Node): Expression {
  const parts = partsOf(node.childForFieldName("body")).map((member): Expression =>
    member.isError ? { ...spanOf(member), kind: "damaged" } : lowerFunction(expressions, member),
  );
  return { ...spanOf(node), kind: "other", parts, keeps: false };
}

/** Only the members with a value of their own can be told. */
export function lowerEnum(expressions: ExpressionLowering, node: Node): Expression {
  const assigned = partsOf(node.childForFieldName("body")).filter((part) => part.type === "enum_assignment");
  const members = assigned.map((part) => ({
    ...spanOf(part),
    key: expressions.field(part, "name"),
    value: expressions.field(part, "value"),
  }));
  return { ...spanOf(node), kind: "object", members, damaged: node.hasError };
}

/** An arrow function returns its expression, and a class field assigns its own to `this`. */
function bodyOf(expressions: ExpressionLowering, node: Node): Statement[] {
  const body = node.childForFieldName("body") ?? node.childForFieldName("value");
  if (!body) return [];
  if (body.type === "statement_block") return expressions.lowerBody(body);
  expressions.nearError = node.hasError;
  const value = expressions.expression(body, node);
  if (!node.type.endsWith("field_definition")) return [{ kind: "exit", how: "return", value }];

  const span = spanOf(node);
  const key = expressions.expression(node.childForFieldName("name") ?? node.childForFieldName("property"), node);
  const target: Expression = { ...span, kind: "member", object: { ...span, kind: "name", name: "this" }, key };
  return [{ kind: "expression", value: { ...span, kind: "assign", target: { kind: "target", target }, value } }];
}
