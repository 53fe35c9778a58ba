/** What stands beside `anyOf` or `$ref`. The older validator refuses most of it, and the newer merges it. */
import { t } from "@vscode/l10n";
import { type DataList, type DataObject, isHole, isList, isObject, isSame } from "../data";
import { Moved, type Fix, fix, remove, set } from "../edits";
import { type Node, type Schema, dropped, lacks, pathOf, removal, risky } from "./model";
import { CONSTRAINTS, isType } from "./types";

/** Both validators let a description and a title stand twice. The others have checks of their own. */
const MAY_REPEAT = new Set(["description", "title", "type", "anyOf", "$ref"]);

function has(schema: DataObject, keyword: string): boolean {
  return schema[keyword] !== undefined && !isHole(schema[keyword]);
}

export function checkAnyOfSiblings(schema: Schema, node: Node, branches: DataList): void {
  const hasType = has(node.schema, "type");
  if (hasType) {
    const message =
      node.via === "root" && schema.isTool
        ? t(
            "anyOf beside the root's type was refused with a 400 until September 2026. Put the choice inside a property.",
          )
        : t("type beside anyOf was refused with a 400 until September 2026. Put it in each branch.");
    risky(schema, [node, "type"], message, () => typeIntoBranches(schema, node, branches));
  }
  for (const keyword in node.schema) {
    if (MAY_REPEAT.has(keyword) || !has(node.schema, keyword)) continue;
    const own = branches.filter((branch) => isObject(branch) && has(branch, keyword));
    if (own.length > 0) {
      const isRedundant = branches.every((branch) => isObject(branch) && isSame(branch[keyword], node.schema[keyword]));
      risky(
        schema,
        [node, keyword],
        t(
          "{0} stands both beside anyOf and in a branch. Kimi refused that with a 400. Keep it in the branches.",
          keyword,
        ),
        isRedundant ? removal(schema, node, keyword) : undefined,
      );
    } else if (!hasType && CONSTRAINTS.has(keyword)) {
      dropped(schema, [node, keyword], t("Kimi merges {0} into the branches of anyOf. Write it there.", keyword));
    }
  }
}

function typeIntoBranches(schema: Schema, node: Node, branches: DataList): Fix[] {
  const { type } = node.schema;
  if ((node.via === "root" && schema.isTool) || !branches.every(isObject) || node.schema.enum !== undefined) return [];
  const typePath = pathOf(schema, node, "type");
  const untyped = branches.flatMap((branch, index) => (lacks(branch, "type") && lacks(branch, "$ref") ? [index] : []));
  if (untyped.length > 0 && !isType(type)) return [];
  const edits = untyped.map((index) => set(pathOf(schema, node, "anyOf", index, "type"), new Moved(typePath)));
  return [
    fix(untyped.length > 0 ? t("Move type into the branches") : t("Remove {0}", "type"), remove(typePath), ...edits),
  ];
}

export function checkReferenceSiblings(schema: Schema, node: Node, target: DataObject): void {
  const isInTarget = (keyword: string) =>
    has(target, keyword) || (isList(target.anyOf) && target.anyOf.some((each) => isObject(each) && has(each, keyword)));
  for (const keyword in node.schema) {
    if (!has(node.schema, keyword)) continue;
    const isRedundant = keyword === "default" || isSame(node.schema[keyword], target[keyword]);
    const fixes = isRedundant ? removal(schema, node, keyword) : undefined;
    if (keyword === "type") {
      const isNeeded = node.via === "root" && schema.isTool;
      const message = isNeeded
        ? t("$ref beside the root's type was refused with a 400. Write the definition's keywords at the root.")
        : t("type beside $ref was refused with a 400. Keep it in the definition alone.");
      risky(schema, [node, keyword], message, isNeeded ? undefined : fixes);
    } else if (!MAY_REPEAT.has(keyword) && isInTarget(keyword)) {
      const message = t(
        "{0} stands both beside $ref and in its target. Kimi refused that with a 400. Keep one.",
        keyword,
      );
      risky(schema, [node, keyword], message, fixes);
    } else if (CONSTRAINTS.has(keyword) && !has(node.schema, "type")) {
      const message = t(
        "Kimi merges {0} into the target of $ref, or drops it if that is recursive. Write it in the definition.",
        keyword,
      );
      dropped(schema, [node, keyword], message);
    }
  }
}
