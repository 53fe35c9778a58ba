import { t } from "@vscode/l10n";
import { tryParse } from "../../api/json";
import { type Data, type DataList, Gap, isHole, isList } from "../data";
import { type Fix, fix, remove, set } from "../edits";
import { type JsonType, hasType } from "../fields";
import { showAny } from "../rule";
import { type Node, type Schema, lacks, pathOf, rejected, removeIfNull, risky } from "./model";
import { allowsEnum, asAnyOf, typeOfValues, typesOf } from "./types";

const MOST_VALUES = 1000;

export function checkEnum(schema: Schema, node: Node, values: Data): void {
  if (!isList(values)) {
    const message = t("enum must be an array, not {0}, or Kimi answers 400.", showAny(values));
    return rejected(schema, [node, "enum"], message, removeIfNull(schema, node, "enum"));
  }
  if (values.length === 0)
    return rejected(schema, [node, "enum"], t("enum is empty, so Kimi answers 400. List the values, or remove it."));
  if (values.length > MOST_VALUES && values.filter((value) => !(value instanceof Gap)).length > MOST_VALUES)
    rejected(schema, [node, "enum"], t("enum has {0} values, so Kimi answers 400. Use at most 1,000.", values.length));

  if (lacks(node.schema, "type")) {
    if (node.via === "root" && schema.isTool) return;
    const message = t("enum has no type beside it, so Kimi answers 400. Add one.");
    return rejected(schema, [node, "enum"], message, () => typeFromValues(schema, node, values));
  }
  const types = typesOf(node.schema);
  if (!types) return;
  if (!allowsEnum(types)) {
    const message = t(
      "The types {0} cannot stand beside enum, so Kimi answers 400. Use anyOf, or one scalar type and null.",
      types.join(" | "),
    );
    return rejected(schema, [node, "type"], message, () => asAnyOf(schema, node, types));
  }
  const isStray = (value: Data | Gap) => !isHole(value) && !types.some((type) => hasType(value, type));
  const first = values.findIndex(isStray);
  if (first < 0) return;
  risky(
    schema,
    [node, "enum", first],
    t(
      "The enum value {0} is not of the type {1}. Kimi refused that with a 400, and now drops the value. Make the two agree.",
      showAny(values[first] as Data),
      types.join(" | "),
    ),
    () => {
      const strays = values.flatMap((value, index) => (isStray(value) ? [index] : []));
      const removals = strays.map((index) => remove(pathOf(schema, node, "enum", index)));
      return [
        ...converted(schema, node, values, strays, types),
        ...typeFromValues(schema, node, values),
        ...(strays.length < values.length ? [fix(t("Remove the values of another type"), ...removals)] : []),
      ];
    },
  );
}

function typeFromValues(schema: Schema, node: Node, values: DataList): Fix[] {
  const type = typeOfValues(values);
  if (node.schema.type === "array" || node.schema.type === "object") return [];
  if (type !== undefined)
    return [fix(t("Use the type {0}", JSON.stringify(type)), set(pathOf(schema, node, "type"), type))];
  const isScalar = (value: Data | Gap) => value === null || typeof value !== "object";
  return values.every(isScalar) ? asAnyOf(schema, node, ["string", "number", "boolean", "null"]) : [];
}

/** Numbers and booleans that were written in quotes. */
function converted(schema: Schema, node: Node, values: DataList, strays: number[], types: readonly JsonType[]): Fix[] {
  const edits = strays.flatMap((index) => {
    const written = values[index];
    const value = typeof written === "string" ? tryParse(written) : undefined;
    const fits =
      (typeof value === "number" || typeof value === "boolean") && types.some((type) => hasType(value, type));
    return fits && String(value) === written ? [set(pathOf(schema, node, "enum", index), value)] : [];
  });
  return edits.length === strays.length ? [fix(t("Take the values out of their quotes"), ...edits)] : [];
}
