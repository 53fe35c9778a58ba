/** The limits on a schema as a whole. Each takes time in proportion to the schema as it is written. */
import { t } from "@vscode/l10n";
import { utf8Length } from "../bytes";
import { type Data, type DataObject, type Gap, isList, isObject } from "../data";
import { type Node, type Schema, rejected, risky } from "./model";

export const MOST_BYTES = 120_000;
export const MOST_KEYS = 3000;
export const MOST_LEVELS = 30;
const MOST_STEPS = 500_000;
/** A UTF-16 unit takes at most this many bytes of JSON, as an escape. */
const WIDEST = 6;

/** Whether what is known of the value is already over the limit, as compact JSON. */
export function exceedsSize(root: DataObject, limit: number): boolean {
  if (sizeUpTo(root, limit / WIDEST, (text) => text.length + 2) <= limit / WIDEST) return false;
  return (
    sizeUpTo(root, limit, (text) => (text.length > limit ? text.length : utf8Length(JSON.stringify(text)))) > limit
  );
}

function sizeUpTo(root: DataObject, limit: number, sizeOfText: (text: string) => number): number {
  const pending: (Data | Gap | undefined)[] = [root];
  let size = 0;
  while (pending.length > 0 && size <= limit) {
    const value = pending.pop();
    if (typeof value === "string") {
      size += sizeOfText(value);
    } else if (isList(value)) {
      size += Math.max(2, value.length + 1);
      for (const item of value) pending.push(item);
    } else if (isObject(value)) {
      const before = size;
      for (const key in value) {
        size += sizeOfText(key) + 2;
        pending.push(value[key]);
      }
      size += size === before ? 2 : 1;
    } else if (value === null || typeof value !== "object") {
      size += String(value).length;
    }
  }
  return size;
}

/** Where each node leads: to its subschemas, definitions aside, and to the target of its `$ref`. */
export function edgesOf({ nodes }: Schema): Map<Node, Node[]> {
  const edges = new Map(nodes.map((node) => [node, node.target ? [node.target] : []]));
  for (const node of nodes) if (node.parent && node.via !== "$defs") edges.get(node.parent)?.push(node);
  return edges;
}

interface Reach {
  /** The most `properties` on a way down from here. */
  levels: number;
  deepest?: Node;
  /** The nodes below, with every reference expanded. */
  steps: number;
}

/** A depth-first search that leaves out the edges which close a cycle, and measures each node once. */
export function checkDepth(schema: Schema, top: Node): void {
  const edges = edgesOf(schema);
  const isLevel = (from: Node, to: Node) => to.parent === from && to.via === "properties";
  const reach = new Map<Node, Reach>();
  const stack = [{ node: top, next: 0, sum: { levels: 0, steps: 1 } as Reach }];
  const entered = new Set([top]);
  for (let frame = stack.at(-1); frame; frame = stack.at(-1)) {
    const { node, sum } = frame;
    const child = edges.get(node)?.[frame.next];
    if (!child) {
      reach.set(node, sum);
      stack.pop();
    } else if (!entered.has(child)) {
      entered.add(child);
      stack.push({ node: child, next: 0, sum: { levels: 0, steps: 1 } });
    } else {
      frame.next++;
      const below = reach.get(child);
      if (!below) continue;
      sum.steps += below.steps;
      const levels = below.levels + Number(isLevel(node, child));
      if (levels > sum.levels) Object.assign(sum, { levels, deepest: child });
    }
  }

  const { levels = 0, steps = 0 } = reach.get(top) ?? {};
  if (levels > MOST_LEVELS) {
    let node = top;
    for (let level = 0, next = reach.get(node)?.deepest; next; next = reach.get(node)?.deepest) {
      if (isLevel(node, next) && ++level > MOST_LEVELS) break;
      node = next;
    }
    const message = t("properties are nested {0} levels deep, so Kimi answers 400. Use at most 30.", levels);
    rejected(schema, [node, "properties"], message);
  } else if (steps > MOST_STEPS) {
    risky(
      schema,
      top.schema.$defs === undefined ? [top] : [top, "$defs"],
      t("The references expand to over 500,000 schemas, which Kimi's newer validator may refuse. Simplify them."),
    );
  }
}
