/** Lowers what values are bound to: names, members, parameters and destructuring. */
import type { Node } from "@vscode/tree-sitter-wasm";
import { literal, partsOf, spanOf } from "../nodes";
import type { Expression, Pattern } from "../syntax";
import type { ExpressionLowering } from "./expressions";

export function lowerPattern(expressions: ExpressionLowering, node: Node | null, parent: Node): Pattern {
  if (!node) return { kind: "target", target: expressions.expression(null, parent) };
  const inner = (name: string) => expressions.nested(() => expressions.pattern(node.childForFieldName(name), node));
  switch (node.type) {
    case "required_parameter":
    case "optional_parameter":
      return node.childForFieldName("value")
        ? { kind: "default", pattern: inner("pattern"), value: expressions.field(node, "value") }
        : inner("pattern");
    case "assignment_pattern":
    case "object_assignment_pattern":
      return { kind: "default", pattern: inner("left"), value: expressions.field(node, "right") };
    case "rest_pattern":
      return { kind: "rest", pattern: expressions.pattern(partsOf(node)[0] ?? null, node) };
    case "array_pattern": {
      // Holes shift positions, and then no part is tied to an index.
      const hasHoles = /[[,]\s*,|\/[/*]/.test(node.text);
      const parts = partsOf(node).map((part, index) => ({
        key: hasHoles || part.type === "rest_pattern" ? undefined : literal(spanOf(part), index),
        pattern: expressions.nested(() => expressions.pattern(part, node)),
      }));
      return { kind: "parts", parts };
    }
    case "object_pattern":
      return {
        kind: "parts",
        parts: partsOf(node).map((part) => expressions.nested(() => lowerPart(expressions, part))),
      };
    default:
      return { kind: "target", target: expressions.expression(node, parent) };
  }
}

function lowerPart(expressions: ExpressionLowering, node: Node): { key?: Expression; pattern: Pattern } {
  if (node.type === "pair_pattern")
    return { key: expressions.field(node, "key"), pattern: expressions.pattern(node.childForFieldName("value"), node) };
  const name = node.type === "object_assignment_pattern" ? node.childForFieldName("left") : node;
  const key = name?.type === "shorthand_property_identifier_pattern" ? literal(spanOf(name), name.text) : undefined;
  return { key, pattern: expressions.pattern(node, node) };
}
