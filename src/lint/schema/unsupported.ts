/** Keywords that Kimi accepts and deletes. */
import { t } from "@vscode/l10n";
import { type Data, type DataObject, isGiven, isHole, isList, isObject } from "../data";
import { Moved, type Fix, fix, remove, rename, set } from "../edits";
import { show } from "../rule";
import { type Node, type Schema, dropped, flattened, lacks, pathOf, removal } from "./model";
import { typeOfValues } from "./types";

/** These only describe, so nothing is lost by removing them. */
const ANNOTATION = /^(\$schema|\$comment|examples?|deprecated|readOnly|writeOnly|x-.*)$/;

export function checkUnsupported(schema: Schema, node: Node, keyword: string, value: Data): void {
  // A closed tuple is reported at its items, and a condition is one construct with its arms.
  if (keyword === "prefixItems" && node.schema.items === false) return;
  if ((keyword === "then" || keyword === "else") && node.schema.if !== undefined) return;
  const isToolRoot = node.via === "root" && schema.isTool;
  // A union in the place of the root's type is reported as that.
  if (keyword === "oneOf" && isToolRoot && lacks(node.schema, "type")) return;
  const fixes = () =>
    ANNOTATION.test(keyword) ? removal(schema, node, keyword)() : rewrites(schema, node, keyword, value);
  const step =
    keyword === "oneOf"
      ? isToolRoot
        ? t("Put the choice inside a property, as anyOf.")
        : t("Use anyOf.")
      : keyword === "const"
        ? t("Use enum, with a type.")
        : ANNOTATION.test(keyword)
          ? t("It can be left out.")
          : t("Say it in the description, and check the value yourself.");
  if (holdsTheStructure(node.schema, keyword)) {
    const message = t("Kimi deletes {0}, and with it the structure of this value. {1}", show(keyword), step);
    flattened(schema, [node, keyword], message, fixes);
  } else {
    dropped(schema, [node, keyword], t("Kimi deletes the keyword {0}. {1}", show(keyword), step), fixes);
  }
}

function holdsTheStructure(schema: DataObject, keyword: string): boolean {
  const lacksAll = (...keywords: string[]) => keywords.every((each) => lacks(schema, each));
  if (keyword === "prefixItems") return lacksAll("items");
  if (keyword === "const") return lacksAll("type", "anyOf", "$ref");
  if (keyword !== "oneOf" && keyword !== "allOf") return false;
  const { type, properties } = schema;
  const hasProperties = isObject(properties) ? Object.keys(properties).length > 0 : !lacksAll("properties");
  return (
    (type === undefined || type === "object" || type === "array") &&
    !hasProperties &&
    lacksAll("items", "anyOf", "$ref", "enum")
  );
}

function rewrites(schema: Schema, node: Node, keyword: string, value: Data): Fix[] {
  const at = (...steps: (string | number)[]) => pathOf(schema, node, ...steps);
  const { type } = node.schema;
  if (keyword === "oneOf" && isList(value) && lacks(node.schema, "anyOf")) {
    // A type beside anyOf is a fault of its own, and is not needed where each branch has one.
    const isTyped = value.every((branch) => isObject(branch) && (branch.type ?? branch.$ref) !== undefined);
    if (type !== undefined && (!isTyped || node.via === "root")) return [];
    return [fix(t("Use anyOf"), rename(at(keyword), "anyOf"), ...(type === undefined ? [] : [remove(at("type"))]))];
  }
  if (keyword === "const") {
    if (!lacks(node.schema, "enum")) return removal(schema, node, keyword)();
    const needed = type === undefined ? typeOfValues([value]) : null;
    if (needed === undefined) return [];
    const edits = [rename(at(keyword), "enum"), set(at(keyword), [new Moved(at(keyword))])];
    return [fix(t("Use enum"), ...edits, ...(needed === null ? [] : [set(at("type"), needed)]))];
  }
  if (keyword === "allOf" && isList(value) && value.length === 1 && type === undefined && lacks(node.schema, "anyOf"))
    return isHole(value[0]) ? [] : [fix(t("Use anyOf"), rename(at(keyword), "anyOf"))];
  const inclusive = keyword === "exclusiveMinimum" ? "minimum" : keyword === "exclusiveMaximum" ? "maximum" : undefined;
  if (inclusive && type === "integer" && typeof value === "number" && lacks(node.schema, inclusive)) {
    const bound = inclusive === "minimum" ? Math.floor(value) + 1 : Math.ceil(value) - 1;
    return [fix(t("Use {0}", `${inclusive}: ${bound}`), rename(at(keyword), inclusive), set(at(keyword), bound))];
  }
  return [];
}

export function checkDefinitionsPlace(schema: Schema, node: Node): void {
  const { $defs, definitions } = node.schema;
  if (isObject($defs)) checkRootOnly(schema, node, "$defs");
  if (isGiven(definitions))
    dropped(schema, [node, "definitions"], t("Kimi deletes definitions. Keep them under $defs, at the root."));
}

export function checkRootOnly(schema: Schema, node: Node, keyword: "$defs" | "$id"): void {
  if (node.via === "root") return;
  dropped(
    schema,
    [node, keyword],
    t("Kimi deletes {0} anywhere but at the root of the schema. Move it there, or remove it.", keyword),
  );
}
