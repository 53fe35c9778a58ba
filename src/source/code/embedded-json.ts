/** JSON that is written inside a string. Where the string has no escapes, each part keeps its place in the file. */
import { type Node, parseTree } from "jsonc-parser";
import { tryParse } from "../../api/json";
import { checkNesting } from "../limits";
import { type Container, type Span, addEntry } from "../origin";
import type { Flow } from "./flow";
import type { Scalar } from "./syntax";
import type { Slot, Value } from "./values";

/** Undefined unless the value is a string that holds a JSON object or list. */
export function parseEmbedded({ heap, text }: Flow, string: Value): Value | undefined {
  if (string.kind !== "constant" || typeof string.value !== "string" || !/^\s*[[{]/.test(string.value))
    return undefined;
  if (tryParse(string.value) === undefined) return undefined;
  const written = text.slice(string.span.start, string.span.end);
  // A string has no carriage returns where its literal has them.
  const json = written.includes(string.value) ? string.value : string.value.replaceAll("\n", "\r\n");
  const offset = string.remote ? -1 : written.indexOf(json);
  const remote = offset < 0;
  const spanOf = (node: Node): Span => {
    const start = string.span.start + offset + node.offset;
    return remote ? string.span : { start, end: start + node.length };
  };

  const build = (node: Node, depth: number): Value => {
    checkNesting(depth);
    const span = spanOf(node);
    if (node.type !== "array" && node.type !== "object")
      return { kind: "constant", span, value: node.value as Scalar, remote };
    const container: Container = {
      kind: node.type === "array" ? "list" : "object",
      entries: [],
      damaged: remote,
      dialect: "json",
    };
    const slots = (node.children ?? []).map((child): [string, Slot] => {
      const [key, value = child] = child.type === "property" ? (child.children ?? []) : [];
      const entry = addEntry(container, spanOf(child));
      return [
        String(key?.value),
        { value: build(value, depth + 1), span: spanOf(value), key: key && spanOf(key), entry },
      ];
    });
    const cell =
      node.type === "array"
        ? heap.list(
            span,
            span,
            slots.map(([, slot]) => slot),
          )
        : heap.object(span, span, container, { slots: new Map(slots) });
    cell.remote = remote;
    return cell;
  };
  const root = parseTree(json);
  return root && build(root, 1);
}
