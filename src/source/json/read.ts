import { tryParse } from "../../api/json";
import type { Data, Path } from "../../lint/data";
import type { Extent } from "../../lint/rule";
import { type Surroundings, resolveTarget } from "../../lint/target";
import { type Discovery, discover, otherVendorIn, opensConversation } from "../discover";
import { checkNesting } from "../limits";
import { originAt } from "../origin";
import type { Reading, SourceRequest } from "../reading";
import { lazyOrigins, readJsonTree } from "./tree";

/** `exact` keeps integers above 2^53 whole, for a request that will be sent. */
export function readJson(text: string, around: Surroundings, exact: boolean): Reading {
  // Positions cost several times what the data does, and a clean file never needs them.
  const strict = exact ? undefined : (tryParse(text) as Data | undefined);
  if (strict !== undefined) checkDepth(strict, 1);
  const tree =
    strict === undefined ? readJsonTree(text) : { data: strict, origin: undefined, comments: [], syntaxFaults: [] };
  let origin = tree.origin;
  const originOf = (path: Path) => originAt((origin ??= lazyOrigins(text)), path);
  const foreignFile = tree.syntaxFaults.length > 0 ? otherVendorIn(text) : undefined;

  const requests = discover(tree.data).map((found): SourceRequest => ({
    request: found.request,
    body: found.body,
    extent: extentOf(found, around),
    target: resolveTarget(found.request, { ...around, ...found.around, foreignFile }),
    span: () =>
      (found.path.length > 0 ? originOf(found.path) : origin)?.span ?? { start: text.search(/\S/), end: text.length },
    origin: (path) => originOf(found.fromRoot(path)),
  }));
  return { requests, syntaxFaults: tree.syntaxFaults, comments: () => tree.comments };
}

function extentOf({ request, value, path }: Discovery, { kimiFile }: Surroundings): Extent {
  const isBareList = Array.isArray(value);
  if (!isBareList && (request.model !== undefined || kimiFile)) return { start: "closed", end: "sent" };
  if (!isBareList || path.length === 0) return { start: "closed", end: "bare" };
  return { start: "open", end: opensConversation(request.messages) ? "bare" : "open" };
}

function checkDepth(value: unknown, depth: number): void {
  if (typeof value !== "object" || value === null) return;
  checkNesting(depth);
  for (const child of Array.isArray(value) ? value : Object.values(value)) checkDepth(child, depth + 1);
}
