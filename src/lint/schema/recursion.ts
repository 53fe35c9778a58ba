/** Recursion that no finite value can satisfy. Finiteness spreads from the leaves, over each edge once. */
import { t } from "@vscode/l10n";
import { isList } from "../data";
import { fix, remove } from "../edits";
import { show } from "../rule";
import { edgesOf } from "./limits";
import { type Node, type Schema, pathOf, rejected, risky } from "./model";

/** A node has a finite value once each of its needs has one. A need is met by any one of its nodes. */
type Needs = Map<Node, Node[][]>;

export function checkRecursion(schema: Schema): void {
  const edges = edgesOf(schema);
  const endless = endlessNodes(
    needsOf(edges, ({ schema: { minItems } }) => typeof minItems === "number" && minItems > 0),
  );
  for (const { closing, fixes } of cyclesIn(schema, endless)) {
    const message = t(
      "{0} must always hold another of itself, so no value fits and Kimi answers 400. Make a step optional, or allow null.",
      show(closing.schema.$ref),
    );
    rejected(schema, [closing, "$ref"], message, fixes, "value");
  }

  // The older validator does not see that an array may be empty.
  const olderNeeds = needsOf(
    edges,
    ({ schema: { minItems } }) => minItems === undefined || typeof minItems === "number",
  );
  for (const node of endless.keys()) olderNeeds.set(node, []);
  for (const { closing, fixes } of cyclesIn(schema, endlessNodes(olderNeeds))) {
    const message = t(
      "{0} requires an array of itself, which Kimi has refused as endless recursion. Make the array optional.",
      show(closing.schema.$ref),
    );
    risky(schema, [closing, "$ref"], message, fixes, "value");
  }
}

function needsOf(edges: Map<Node, Node[]>, needsAnItem: (array: Node) => boolean): Needs {
  const needs: Needs = new Map();
  for (const [node, next] of edges) {
    const { type, required, anyOf } = node.schema;
    const names = new Set(type === "object" && isList(required) ? required : []);
    const children = next.filter((child) => child.parent === node);
    const own = children
      .filter(({ via, member }) =>
        via === "items" ? type === "array" && needsAnItem(node) : via === "properties" && names.has(member as string),
      )
      .map((child) => [child]);
    const branches = [...new Set(children.filter(({ via }) => via === "anyOf"))];
    // A branch that cannot be seen may be the way out.
    if (isList(anyOf) && branches.length > 0 && branches.length === anyOf.length) own.push(branches);
    if (node.target) own.push([node.target]);
    needs.set(node, own);
  }
  return needs;
}

/** The nodes without a finite value, each with one node that it waits for. */
function endlessNodes(needs: Needs): Map<Node, Node> {
  const unmet = new Map<Node, Set<Node[]>>();
  const waiting = new Map<Node, { owner: Node; need: Node[] }[]>();
  const finite: Node[] = [];
  for (const [owner, own] of needs) {
    if (own.length === 0) finite.push(owner);
    else unmet.set(owner, new Set(own));
    for (const need of own) {
      for (const node of need) {
        const others = waiting.get(node);
        if (others) others.push({ owner, need });
        else waiting.set(node, [{ owner, need }]);
      }
    }
  }
  for (const node of finite) {
    for (const { owner, need } of waiting.get(node) ?? []) {
      const left = unmet.get(owner);
      if (!left?.delete(need) || left.size > 0) continue;
      unmet.delete(owner);
      finite.push(owner);
    }
  }
  return new Map(Array.from(unmet, ([owner, [need]]) => [owner, need?.[0] ?? owner]));
}

/** Each cycle once, by the last reference on it. What merely leads into a cycle is not at fault. */
function cyclesIn(schema: Schema, waitsFor: Map<Node, Node>) {
  const passed = new Set<Node>();
  return [...waitsFor.keys()].flatMap((start) => {
    const trail: Node[] = [];
    let node: Node | undefined = start;
    for (; node && !passed.has(node); node = waitsFor.get(node)) {
      passed.add(node);
      trail.push(node);
    }
    const cycle = node && trail.includes(node) ? trail.slice(trail.indexOf(node)) : [];
    const closing = cycle.findLast((each) => each.target === waitsFor.get(each));
    const step = cycle.findLast(
      (each) => each.via === "properties" && each.parent && waitsFor.get(each.parent) === each,
    );
    const fixes = () => {
      const { parent, member } = step ?? {};
      if (!parent || !isList(parent.schema.required) || typeof member !== "string") return [];
      const entry = pathOf(schema, parent, "required", parent.schema.required.indexOf(member));
      return [fix(t("Remove {0} from required", show(member)), remove(entry))];
    };
    return closing ? [{ closing, fixes }] : [];
  });
}
