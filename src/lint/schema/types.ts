/** The `type` keyword, and which other keywords go with which type. */
import { t } from "@vscode/l10n";
import { type Data, type DataList, type DataObject, type Gap, UNKNOWN_KEYS, isHole, isList } from "../data";
import { Moved, type Fix, type NewValue, fix, remove, rename, set } from "../edits";
import { type JsonType, hasType } from "../fields";
import { show, showAny } from "../rule";
import { nearest } from "../spelling";
import { type Node, type Place, type Schema, dropped, flattened, pathOf, rejected, removal } from "./model";

const TYPES: readonly JsonType[] = ["string", "number", "integer", "boolean", "null", "array", "object"];

/** The names that programming languages have for them. */
const OTHER_NAMES: [RegExp, JsonType][] = [
  [/^(str|text)$/, "string"],
  [/^(u?int(8|16|32|64)?|long|bigint)$/, "integer"],
  [/^(float(32|64)?|double|decimal)$/, "number"],
  [/^bool$/, "boolean"],
  [/^(none|nonetype|nil)$/, "null"],
  [/^(list|tuple)$/, "array"],
  [/^(dict|map)$/, "object"],
];

/** By keyword, the type that it constrains. */
export const CONSTRAINTS: ReadonlyMap<string, JsonType> = new Map([
  ["properties", "object"],
  ["required", "object"],
  ["additionalProperties", "object"],
  ["items", "array"],
  ["minItems", "array"],
  ["maxItems", "array"],
  ["pattern", "string"],
  ["minLength", "string"],
  ["maxLength", "string"],
  ["minimum", "number"],
  ["maximum", "number"],
]);

export function isType(value: unknown): value is JsonType {
  return TYPES.includes(value as JsonType);
}

/** The distinct types of a schema. Undefined if it has none, or one that is invalid or unknown. */
export function typesOf({ type }: DataObject): readonly JsonType[] | undefined {
  if (isType(type)) return [type];
  return isList(type) && type.length > 0 && type.every(isType) ? [...new Set(type)] : undefined;
}

export function typeMeantBy(value: Data | Gap): JsonType | undefined {
  if (typeof value !== "string") return undefined;
  const name = value.trim().toLowerCase();
  return OTHER_NAMES.find(([names]) => names.test(name))?.[1] ?? (nearest(name, TYPES) as JsonType | undefined);
}

/** The narrowest `type` that allows the values, if Kimi takes it beside an `enum`. */
export function typeOfValues(values: DataList): NewValue | undefined {
  if (values.length === 0 || values.some(isHole)) return undefined;
  const present = (values as Data[]).filter((value) => value !== null);
  if (present.length === 0) return "null";
  const scalars = ["string", "integer", "number", "boolean"] as const;
  const type = scalars.find((each) => present.every((value) => hasType(value, each)));
  return type && present.length < values.length ? [type, "null"] : type;
}

function constrains(keyword: string, type: JsonType): boolean {
  return CONSTRAINTS.get(keyword) === (type === "integer" ? "number" : type);
}

export function checkType(schema: Schema, node: Node, type: Data): void {
  // The root of a tool has a stricter rule of its own.
  if (isType(type) || (node.via === "root" && schema.isTool)) return;
  if (!isList(type)) return invalidType(schema, [node, "type"], type);
  if (type.length === 0)
    return rejected(schema, [node, "type"], t("type is an empty array, so Kimi answers 400. Name a type."));
  type.forEach((each, index) => {
    if (isHole(each)) return;
    if (!isType(each)) return invalidType(schema, [node, "type", index], each);
    if (type.indexOf(each) === index) return;
    const fixes = () => [fix(t("Remove the repeat"), remove(pathOf(schema, node, "type", index)))];
    dropped(
      schema,
      [node, "type", index],
      t("The type {0} is listed twice. Kimi drops the repeat. Remove it.", show(each)),
      fixes,
    );
  });

  const types = typesOf(node.schema) ?? [];
  const constraint = Object.keys(node.schema).find((key) => CONSTRAINTS.has(key) && !isHole(node.schema[key]));
  const isRefused = node.schema.enum !== undefined && !allowsEnum(types);
  if (types.length < 2 || constraint === undefined || isRefused) return;
  flattened(
    schema,
    [node, "type"],
    t(
      "With several types beside {0}, Kimi replaces this whole schema by one that allows anything. Use anyOf.",
      constraint,
    ),
    () => asAnyOf(schema, node, types),
  );
}

/** One type, or one scalar type and null. */
export function allowsEnum(types: readonly JsonType[]): boolean {
  return (
    types.length < 2 ||
    (types.length === 2 && types.includes("null") && !types.includes("array") && !types.includes("object"))
  );
}

function invalidType(schema: Schema, place: Place, type: Data): void {
  const meant = type === null && place.length > 2 ? "null" : typeMeantBy(type);
  const message =
    meant === undefined
      ? t("The type cannot be {0}, or Kimi answers 400. Use one of: {1}.", showAny(type), TYPES.join(", "))
      : t("The type cannot be {0}, or Kimi answers 400. Use {1}.", showAny(type), show(meant));
  const fixes = () => (meant ? [fix(t("Use the type {0}", show(meant)), set(pathOf(schema, ...place), meant))] : []);
  rejected(schema, place, message, fixes, "value");
}

/** A branch for each type, with the constraints and the values of that type. */
export function asAnyOf(schema: Schema, node: Node, types: readonly JsonType[]): Fix[] {
  const { anyOf, $ref, enum: values } = node.schema;
  if ((anyOf ?? $ref ?? node.schema[UNKNOWN_KEYS]) !== undefined) return [];
  if (values !== undefined && (!isList(values) || values.some(isHole))) return [];
  const at = (...steps: (string | number)[]) => pathOf(schema, node, ...steps);
  const keywords = Object.keys(node.schema).filter((key) => CONSTRAINTS.has(key));
  const branches = types.flatMap((type) => {
    const own = keywords.filter((key) => constrains(key, type)).map((key) => [key, new Moved(at(key))]);
    const allowed = values?.flatMap((value, index) =>
      hasType(value as Data, type) ? [new Moved(at("enum", index))] : [],
    );
    if (allowed?.length === 0) return [];
    return [{ type, ...(allowed && type !== "null" && { enum: allowed }), ...Object.fromEntries(own) } as NewValue];
  });
  const [kept = "type", ...gone] = ["type", "enum", ...keywords].filter((key) => node.schema[key] !== undefined);
  const edits = [rename(at(kept), "anyOf"), set(at(kept), branches), ...gone.map((key) => remove(at(key)))];
  return branches.length > 0 ? [fix(t("Use anyOf, with a branch for each type"), ...edits)] : [];
}

export function checkKeywordFitsType(schema: Schema, node: Node, keyword: string): void {
  const { type } = node.schema;
  if (typeof type !== "string" || constrains(keyword, type as JsonType) || !isType(type)) return;
  // Where the type of a tool's root is wrong, that is the one mistake.
  if (node.via === "root" && schema.isTool && type !== "object") return;
  const message = t(
    "{0} means nothing for the type {1}, and Kimi deletes it. Remove it, or correct the type.",
    keyword,
    show(type),
  );
  dropped(schema, [node, keyword], message, removal(schema, node, keyword));
}
