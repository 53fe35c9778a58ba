import { t } from "@vscode/l10n";
import { type Data, field, isHole, isList, isObject } from "../data";
import { type Edit, type Fix, fix, remove, set } from "../edits";
import { show, showAny } from "../rule";
import { nearest } from "../spelling";
import { type Node, type Schema, dropped, lacks, pathOf, rejected, removal, risky } from "./model";

/** Up to this length, searching the list is quicker than building a set. */
const SHORT = 16;

/** Returns whether it is left to be judged against the type. */
export function checkRequired(schema: Schema, node: Node, names: Data): boolean {
  if (!isList(names)) {
    const message =
      typeof names === "boolean"
        ? t(
            "required is {0}, so Kimi answers 400. List the required names in the object that holds them.",
            String(names),
          )
        : t("required must be an array, not {0}, or Kimi answers 400.", showAny(names));
    rejected(schema, [node, "required"], message, () => asList(schema, node, names));
    return false;
  }
  const properties = field(node.schema, "properties");
  // Where the root of a tool has another type, that is the one mistake.
  const isWrongRoot = node.via === "root" && schema.isTool && (node.schema.type ?? "object") !== "object";
  const isCheckable = !isWrongRoot && !isHole(properties);
  const seen = names.length > SHORT ? new Set<string>() : undefined;
  names.forEach((name, index) => {
    if (isHole(name)) return;
    if (typeof name !== "string") {
      const message = t("required must hold names, not {0}, or Kimi answers 400.", showAny(name));
      return rejected(schema, [node, "required", index], message);
    }
    const isRepeat = seen ? seen.size === seen.add(name).size : names.indexOf(name) < index;
    const isDeclared = properties !== undefined && !(isObject(properties) && lacks(properties, name));
    if (!isRepeat && (isDeclared || !isCheckable)) return;
    const path = pathOf(schema, node, "required", index);
    const takeOut = fix(t("Remove {0} from required", show(name)), remove(path));
    if (isRepeat) {
      const message = t("{0} is required twice. Kimi drops the repeat. Remove it.", show(name));
      return dropped(schema, [node, "required", index], message, () => [takeOut]);
    }
    risky(
      schema,
      [node, "required", index],
      t(
        "{0} is required, but is not among the properties beside it. Kimi refused that with a 400, and now drops the entry. Declare it, or remove it.",
        show(name),
      ),
      () => {
        const meant = isObject(properties) ? nearest(name, Object.keys(properties)) : undefined;
        const isFree = meant !== undefined && !names.includes(meant);
        return isFree ? [fix(t("Use {0}", show(meant)), set(path, meant)), takeOut] : [takeOut];
      },
    );
  });
  return properties !== undefined || names.length === 0;
}

function asList(schema: Schema, node: Node, value: Data): Fix[] {
  const path = pathOf(schema, node, "required");
  if (value === null || value === false) return removal(schema, node, "required")();
  if (typeof value === "string") return [fix(t("Put it in an array"), set(path, [value]))];
  const { parent, member: name } = node;
  if (value !== true || node.via !== "properties" || !parent || typeof name !== "string") return [];
  const listPath = pathOf(schema, parent, "required");
  const list = field(parent.schema, "required");
  const edits: Edit[] = [remove(path)];
  if (list === undefined || (isList(list) && list.length === 0)) edits.push(set(listPath, [name]));
  else if (!isList(list)) return [];
  else if (!list.includes(name))
    edits.push({ op: "insert", side: "after", anchor: [...listPath, list.length - 1], values: [name] });
  return [fix(t("List {0} in the object's required", show(name)), ...edits)];
}
