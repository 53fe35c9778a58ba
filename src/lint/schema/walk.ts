/** Visits each subschema once, from a queue, so that no nesting can overflow the stack. */
import { t } from "@vscode/l10n";
import { type Data, type DataObject, type Gap, type Path, Unknown, isHole, isList, isObject, isSame } from "../data";
import { Moved, fix, remove, set } from "../edits";
import { show, showAny } from "../rule";
import { checkBound, checkBoundOrder } from "./bounds";
import { checkEnum } from "./enum";
import { type Node, type Place, type Schema, flattened, pathOf, rejected, removeIfNull, risky } from "./model";
import { linkReferences } from "./references";
import { checkRequired } from "./required";
import { checkAnyOfSiblings } from "./siblings";
import { checkKeywordFitsType, checkType, typeMeantBy } from "./types";
import { checkDefinitionsPlace, checkRootOnly, checkUnsupported } from "./unsupported";

const MOST_BRANCHES = 500;
/** What lies deeper is not looked at, since the path to each fault would be as long. */
const MOST_NESTING = 500;
const RESERVED_NAMES = new Set(["$defs", "anyOf", "required", "additionalProperties"]);

/** Code can put one object in many places. Within the size limit that is cheap; past it, `once` keeps the walk linear. */
export function walk(schema: Schema, once: boolean): { top: Node; hasReferences: boolean; keyCount: number } {
  const { nodes, root } = schema;
  const seen = once ? new Set<DataObject>() : undefined;
  const enter = (value: DataObject, parent: Node | undefined, via: Node["via"], member?: Node["member"]): Node => {
    const nesting = parent ? parent.nesting + 1 : 0;
    const isInDefinition = via === "$defs" || parent?.isInDefinition === true;
    const node = { schema: value, parent, via, member, nesting, isInDefinition, target: undefined };
    if (nesting <= MOST_NESTING && !seen?.has(value)) nodes.push(node);
    seen?.add(value);
    return node;
  };
  const top = enter(root, undefined, "root");
  // Its keys are the names of parameters, and the missing wrapper is the one mistake.
  if (schema.isTool && root.type === undefined && isMapOfSchemas(root))
    return { top, hasReferences: false, keyCount: 0 };

  let keyCount = 0;
  let visited = 0;
  const referring: Node[] = [];
  const visitNew = () => {
    for (let node = nodes[visited]; node; node = nodes[++visited]) {
      keyCount += visit(schema, node, enter);
      if (node.schema.$ref !== undefined) referring.push(node);
    }
  };
  visitNew();
  const enterTarget = (value: DataObject, path: Path) => {
    enter(value, undefined, "pointer", path);
    visitNew();
  };
  // Where a reference is at fault, definitions in the wrong place are the same mistake.
  if (referring.length === 0 || linkReferences(schema, referring, enterTarget))
    for (const node of nodes) checkDefinitionsPlace(schema, node);
  return { top, hasReferences: referring.length > 0, keyCount };
}

/** Whether it maps names to schemas, as `properties` does. */
export function isMapOfSchemas(object: DataObject): boolean {
  const members = Object.entries(object);
  const isProperty = ([key, value]: (typeof members)[number]) =>
    key !== "items" && key !== "additionalProperties" && isObject(value) && typeof value.type === "string";
  return members.length > 0 && members.every(isProperty);
}

type Enter = (value: DataObject, parent: Node, via: Node["via"], member?: Node["member"]) => void;

/** Returns the number of its properties. */
function visit(schema: Schema, node: Node, enter: Enter): number {
  let keyCount = 0;
  for (const keyword in node.schema) {
    const value = node.schema[keyword];
    // A value from code may also turn out to be undefined, which sends no keyword.
    if (value === undefined || value instanceof Unknown) continue;
    switch (keyword) {
      case "type":
        checkType(schema, node, value);
        continue;
      case "description":
        if (typeof value !== "string") notAString(schema, node, keyword, value);
        continue;
      case "title":
      case "default":
      case "$ref":
      case "definitions":
        continue;
      case "$id":
        if (typeof value !== "string" && value !== null) notAString(schema, node, keyword, value);
        else checkRootOnly(schema, node, keyword);
        continue;
      case "enum":
        checkEnum(schema, node, value);
        continue;
      case "anyOf":
        visitBranches(schema, node, value, enter);
        continue;
      case "$defs":
        visitDefinitions(schema, node, value, enter);
        continue;
      case "properties":
        keyCount = visitProperties(schema, node, value, enter);
        break;
      case "items":
        if (isObject(value)) enter(value, node, keyword);
        else notOneSchema(schema, node, value);
        break;
      case "additionalProperties":
        if (isObject(value)) enter(value, node, keyword);
        else if (typeof value !== "boolean") {
          const message = t(
            "additionalProperties must be a boolean or a schema, not {0}, or Kimi answers 400.",
            showAny(value),
          );
          rejected(schema, [node, keyword], message, removeIfNull(schema, node, keyword));
        }
        break;
      case "required":
        if (!checkRequired(schema, node, value)) continue;
        break;
      case "pattern":
        if (typeof value !== "string" && value !== null) notAString(schema, node, keyword, value);
        break;
      case "minimum":
      case "minLength":
      case "minItems":
        checkBoundOrder(schema, node, keyword, value);
        checkBound(schema, node, keyword, value);
        break;
      case "maximum":
      case "maxLength":
      case "maxItems":
        checkBound(schema, node, keyword, value);
        break;
      default:
        checkUnsupported(schema, node, keyword, value);
        continue;
    }
    if (value !== null) checkKeywordFitsType(schema, node, keyword);
  }
  return keyCount;
}

function notAString(schema: Schema, node: Node, keyword: string, value: Data): void {
  const message = t("{0} must be a string, not {1}, or Kimi answers 400.", keyword, showAny(value));
  rejected(schema, [node, keyword], message, removeIfNull(schema, node, keyword));
}

function visitProperties(schema: Schema, node: Node, properties: Data, enter: Enter): number {
  if (!isObject(properties)) {
    const message = t("properties must be an object, not {0}, or Kimi answers 400.", showAny(properties));
    const isNone = properties === null || (isList(properties) && properties.length === 0);
    rejected(schema, [node, "properties"], message, () =>
      isNone ? [fix(t("Use an empty object"), set(pathOf(schema, node, "properties"), {}))] : [],
    );
    return 0;
  }
  let count = 0;
  for (const name in properties) {
    const value = properties[name];
    if (value === undefined) continue;
    count++;
    if (!isObject(value)) {
      notASchema(schema, [node, "properties", name], value);
      continue;
    }
    enter(value, node, "properties", name);
    if (name === "$ref") {
      const message = t('A property named "$ref" was refused with a 400, and is now rewritten. Rename it.');
      risky(schema, [node, "properties", name], message);
    } else if (RESERVED_NAMES.has(name)) {
      const message = t(
        "Kimi reserves the name {0} for the keyword, and rewrites this property. Rename it.",
        show(name),
      );
      flattened(schema, [node, "properties", name], message);
    } else if (node.isInDefinition && name.includes("/")) {
      const message = t('No key under $defs may hold "/", as {0} does, or Kimi answers 400. Rename it.', show(name));
      rejected(schema, [node, "properties", name], message);
    }
  }
  return count;
}

function visitBranches(schema: Schema, node: Node, branches: Data, enter: Enter): void {
  if (!isList(branches)) {
    const message = t("anyOf must be an array, not {0}, or Kimi answers 400.", showAny(branches));
    return rejected(schema, [node, "anyOf"], message, removeIfNull(schema, node, "anyOf"));
  }
  if (branches.length === 0 || (branches.length > MOST_BRANCHES && branches.filter(isObject).length > MOST_BRANCHES))
    rejected(schema, [node, "anyOf"], t("anyOf has {0} branches, so Kimi answers 400. Use 1 to 500.", branches.length));
  branches.forEach((branch, index) => {
    if (isObject(branch)) enter(branch, node, "anyOf", index);
    else notASchema(schema, [node, "anyOf", index], branch);
  });
  checkAnyOfSiblings(schema, node, branches);
}

function visitDefinitions(schema: Schema, node: Node, definitions: Data, enter: Enter): void {
  if (!isObject(definitions)) {
    const message = t("$defs must be an object, not {0}, or Kimi answers 400.", showAny(definitions));
    return rejected(schema, [node, "$defs"], message, removeIfNull(schema, node, "$defs"));
  }
  for (const [name, value] of Object.entries(definitions)) {
    if (name === "" || name.includes("/")) {
      const message = t(
        'A definition cannot be named {0}, or Kimi answers 400. Give it a name that holds no "/".',
        show(name),
      );
      rejected(schema, [node, "$defs", name], message);
    }
    if (isObject(value)) enter(value, node, "$defs", name);
    else if (value !== undefined) notASchema(schema, [node, "$defs", name], value);
  }
}

function notASchema(schema: Schema, place: Place, value: Data | Gap): void {
  if (isHole(value)) return;
  const path = pathOf(schema, ...place);
  const key = path.at(-1);
  const isStrayKeyword =
    key === "required" ? isList(value) : key === "additionalProperties" && typeof value === "boolean";
  const type = typeMeantBy(value);
  const fixes = () => {
    const [node] = place;
    if (isStrayKeyword && node.schema[String(key)] === undefined) {
      const edits = [remove(path), set(pathOf(schema, node, String(key)), new Moved(path))];
      return [fix(t("Move {0} out of properties", String(key)), ...edits)];
    }
    if (value === true) return [fix(t("Use {0}, which also allows any value", "{}"), set(path, {}))];
    return type === undefined ? [] : [fix(t("Use a schema of the type {0}", show(type)), set(path, { type }))];
  };
  const message =
    typeof key === "string" && place[1] !== "items"
      ? t("The schema of {0} must be an object, not {1}, or Kimi answers 400.", show(key), showAny(value))
      : t("A schema must be an object, not {0}, or Kimi answers 400.", showAny(value));
  rejected(schema, place, message, fixes, "value");
}

function notOneSchema(schema: Schema, node: Node, items: Data): void {
  if (items === false) {
    const message = t(
      "items is false, as for a tuple, so Kimi answers 400. Use one schema for every item, with maxItems.",
    );
    return rejected(schema, [node, "items"], message);
  }
  if (!isList(items)) return notASchema(schema, [node, "items"], items);
  const path = pathOf(schema, node, "items");
  const [first] = items;
  const isUniform = isObject(first) && items.every((item) => isSame(item, first));
  rejected(
    schema,
    [node, "items"],
    t("items is a tuple, so Kimi answers 400. Use one schema for every item, with minItems and maxItems."),
    () => (isUniform ? [fix(t("Use the one schema of its items"), set(path, new Moved([...path, 0])))] : []),
  );
}
