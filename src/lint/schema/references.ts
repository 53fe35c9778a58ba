/** Follows each `$ref` to its node. */
import { t } from "@vscode/l10n";
import { type Data, type DataObject, type Gap, type Path, UNKNOWN_KEYS, Unknown } from "../data";
import { isFullyKnown, isHole, isList, isObject, startsWith } from "../data";
import { Moved, type Edit, type Fix, type NewValue, fix, remove, rename, set } from "../edits";
import { show, showAny } from "../rule";
import { exceedsSize } from "./limits";
import { type Node, type Schema, lacks, pathOf, rejected, risky } from "./model";
import { checkReferenceSiblings } from "./siblings";

const DEFS = "#/$defs/";
const DEFINITIONS = "#/definitions/";
/** A larger schema belongs under $defs, where it is written once. */
const MOST_COPIED_BYTES = 2000;

/**
 * Returns whether all are sound. `enter` walks a target that lies under a keyword which the walk passes by,
 * and may add to `referring`.
 */
export function linkReferences(
  schema: Schema,
  referring: Node[],
  enter: (value: DataObject, path: Path) => void,
): boolean {
  let areSound = true;
  const nodeOf = new Map<DataObject, Node>();
  let indexed = 0;
  const find = (value: DataObject) => {
    for (let node = schema.nodes[indexed]; node; node = schema.nodes[++indexed])
      if (!nodeOf.has(node.schema)) nodeOf.set(node.schema, node);
    return nodeOf.get(value);
  };
  // Every reference into `definitions` shares one fix, which is built once.
  let renaming: Fix[] | undefined;
  const renameDefinitions = () => (renaming ??= definitionsToDefs(schema));

  for (const node of referring) {
    const reference = node.schema.$ref ?? null;
    if (reference instanceof Unknown) continue;
    const complain = (message: string, fixes?: () => Fix[]) =>
      rejected(schema, [node, "$ref"], message, fixes, "value");
    if (typeof reference !== "string") {
      complain(t("$ref must be a string, not {0}, or Kimi answers 400.", showAny(reference)));
      continue;
    }
    const found = reference === DEFS ? undefined : resolve(schema.root, reference);
    const isInDefs = reference === "#" || reference.startsWith(DEFS);
    areSound &&= isInDefs && found !== undefined;
    if (!found) {
      const message = reference.startsWith("#/")
        ? t("{0} leads to no schema, so Kimi answers 400. Define it under $defs, at the root.", show(reference))
        : t(
            'Kimi cannot follow {0}, and answers 400. Define it under $defs, and refer to it as "#/$defs/…".',
            show(reference),
          );
      complain(message, () => redirect(schema, node, reference, renameDefinitions));
      continue;
    }
    if (!isInDefs) {
      const message = t(
        "{0} does not start with #/$defs/, which Kimi has refused with a 400. Define it there.",
        show(reference),
      );
      const fixes = reference.startsWith(DEFINITIONS) ? renameDefinitions : () => inline(schema, node, found);
      risky(schema, [node, "$ref"], message, fixes, "value");
    }
    if (found === "unknown") continue;
    if (!find(found.value)) enter(found.value, found.path);
    node.target = find(found.value);
    checkReferenceSiblings(schema, node, found.value);
  }
  return areSound;
}

type Found = { value: DataObject; path: Path } | "unknown";

function resolve(root: DataObject, reference: string): Found | undefined {
  if (reference !== "#" && !reference.startsWith("#/")) return undefined;
  const path: (string | number)[] = [];
  let value: Data | Gap | undefined = root;
  for (const written of reference.split("/").slice(1)) {
    if (isList(value)) {
      if (value.some(isHole)) return "unknown";
      path.push(Number(written));
      value = value[Number(written)];
    } else if (isObject(value)) {
      const owner: DataObject = value;
      const key: string = Object.hasOwn(owner, written) ? written : unescaped(written);
      if (!Object.hasOwn(owner, key)) return owner[UNKNOWN_KEYS] === undefined ? undefined : "unknown";
      path.push(key);
      value = owner[key];
    } else {
      // A $defs that is no object is reported as that.
      return path.length === 1 && path[0] === "$defs" && value !== null ? "unknown" : undefined;
    }
    if (isHole(value)) return "unknown";
  }
  if (isObject(value)) return { value, path };
  return path.length === 2 && path[0] === "$defs" ? "unknown" : undefined;
}

function unescaped(step: string): string {
  const plain = step.replaceAll("~1", "/").replaceAll("~0", "~");
  try {
    return decodeURIComponent(plain);
  } catch {
    return plain;
  }
}

/** The definition is often there, under the other name for definitions or further down. */
function redirect(schema: Schema, node: Node, reference: string, renameDefinitions: () => Fix[]): Fix[] {
  const name = reference.slice(reference.lastIndexOf("/") + 1);
  const holds = (definitions: Data | undefined) => isObject(definitions) && Object.hasOwn(definitions, name);
  const { root } = schema;
  if (holds(root.$defs))
    return [fix(t("Refer to {0}", show(DEFS + name)), set(pathOf(schema, node, "$ref"), DEFS + name))];
  if (!reference.startsWith(DEFS) || !lacks(root, "$defs")) return [];
  if (holds(root.definitions)) return renameDefinitions();
  let owner: Node | undefined = node;
  while (owner && !holds(owner.schema.$defs)) owner = owner.parent;
  if (!owner) return [];
  const path = pathOf(schema, owner, "$defs");
  return [fix(t("Move $defs to the root"), remove(path), set([...schema.path, "$defs"], new Moved(path)))];
}

/** zod-to-json-schema writes a schema once, and points at it from wherever else it is used. */
function inline(schema: Schema, node: Node, target: Found): Fix[] {
  const isAlone = Object.keys(node.schema).length === 1 && node.schema[UNKNOWN_KEYS] === undefined;
  if (target === "unknown" || !isAlone || exceedsSize(target.value, MOST_COPIED_BYTES) || !isFullyKnown(target.value))
    return [];
  const [path, original] = [pathOf(schema, node), [...schema.path, ...target.path]];
  // A schema that holds the reference would have to be copied without end.
  if (startsWith(path, original)) return [];
  return [fix(t("Replace the reference by a copy of its schema"), set(path, target.value as NewValue))];
}

function definitionsToDefs({ root, path }: Schema): Fix[] {
  if (!lacks(root, "$defs")) return [];
  const edits: Edit[] = [rename([...path, "definitions"], "$defs")];
  // References under keywords that Kimi deletes must follow too, for the schema's other readers.
  const pending = new Map<Data | Gap | undefined, Path>([[root, path]]);
  for (const [value, at] of pending) {
    if (isHole(value)) return [];
    for (const [key, child] of Object.entries(value as DataObject)) {
      const step = isList(value) ? Number(key) : key;
      if (key === "$ref" && typeof child === "string" && child.startsWith(DEFINITIONS))
        edits.push(set([...at, step], DEFS + child.slice(DEFINITIONS.length)));
      else if (typeof child === "object" && child !== null && !pending.has(child)) pending.set(child, [...at, step]);
    }
  }
  return [fix(t("Rename definitions to $defs, in every reference too"), ...edits)];
}
