import type { Node } from "@vscode/tree-sitter-wasm";
import type { Span } from "../../origin";
import type { Expression, Scalar } from "../syntax";

export function spanOf(node: Node): Span {
  return { start: node.startIndex, end: node.endIndex };
}

export function partsOf(node: Node | null): Node[] {
  return node?.namedChildren.filter((child): child is Node => child !== null && child.type !== "comment") ?? [];
}

/** Recovery may hang an error on a node beside its proper parts, where reading fields would pass it by. */
export function hasOwnError(node: Node): boolean {
  return (
    node.hasError &&
    (node.isError ||
      node.isMissing ||
      node.children.some((child) => child !== null && (child.isError || child.isMissing)))
  );
}

export function literal({ start, end }: Span, value: Scalar): Expression {
  return { start, end, kind: "literal", value };
}
