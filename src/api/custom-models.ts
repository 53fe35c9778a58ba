/** The `models` key of the config: rows that a user adds to the table, or changes in it. */
import { t } from "@vscode/l10n";
import { isRecord } from "./json";
import { MODELS, type Model, type ModelTable, SAMPLING_FIELDS, findModel } from "./models";

/** A row as it is written. `null` forgets an inherited fact, and `usd` and `fixed` are merged key by key. */
export type ModelOverride = { extends?: string } & {
  [Key in Exclude<keyof Model, "id">]?: Key extends "usd" | "fixed"
    ? { [Inner in keyof NonNullable<Model[Key]>]?: number | null } | null
    : Model[Key] | null;
};

/** Says what a value must be, if it is not. */
type Check = (value: unknown) => string | undefined;
interface Shape {
  [key: string]: Check | Shape;
}

const text: Check = (value) => (typeof value === "string" && value !== "" ? undefined : t("a string"));
const flag: Check = (value) => (typeof value === "boolean" ? undefined : t("true or false"));
const number: Check = (value) => (typeof value === "number" ? undefined : t("a number"));
const price: Check = (value) => (typeof value === "number" && value >= 0 ? undefined : t("a number, 0 or more"));
const tokens: Check = (value) =>
  typeof value === "number" && Number.isInteger(value) && value > 0 ? undefined : t("a whole number above 0");
const oneOf =
  (...allowed: string[]): Check =>
  (value) =>
    allowed.some((each) => each === value) ? undefined : allowed.map((each) => `"${each}"`).join(" | ");
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && !value.some(check) ? undefined : t("an array, each item {0}", check(undefined) ?? "");

const ROW = {
  extends: text,
  status: oneOf("current", "retiring", "retired"),
  retirement: text,
  successor: text,
  kimiCode: flag,
  contextTokens: tokens,
  defaultCompletionTokens: tokens,
  maxCompletionTokens: tokens,
  usd: { input: price, cached: price, output: price, cacheWrite5m: price, cacheWrite1h: price },
  thinking: oneOf("optional", "always", "never"),
  thinkingControl: oneOf("reasoning_effort", "thinking"),
  efforts: listOf(text),
  keepsReasoning: oneOf("always", "on-request"),
  fixed: Object.fromEntries([...SAMPLING_FIELDS, "temperatureWithoutThinking"].map((key) => [key, number])),
  forcedChoiceWhileThinking: listOf(oneOf("required", "named")),
  dynamicTools: flag,
} satisfies Record<keyof ModelOverride, Check | Shape>;

/** The built-in table with the rows of `models`. Throws an error that names the first value at fault. */
export function withCustomModels(models: unknown): ModelTable {
  if (models === undefined) return MODELS;
  if (!isRecord(models)) throw new Error(t("models must be an object that holds a row for each model id."));
  const rows = new Map<string, Model>();

  const resolve = (id: string, heirs: string[]): Model | undefined => {
    if (!Object.hasOwn(models, id)) return findModel(id);
    if (heirs.includes(id)) throw new Error(t("These models extend each other: {0}.", [...heirs, id].join(" → ")));
    if (rows.has(id)) return rows.get(id);
    const place = `models["${id}"]`;
    if (id === "") throw new Error(t("A model id in models is empty."));
    checkShape(models[id], ROW, place);
    const { extends: parentId, ...own } = models[id] as ModelOverride;
    const parent = parentId == null || parentId === id ? findModel(id) : resolve(parentId, [...heirs, id]);
    if (parentId != null && !parent) throw new Error(t('{0} extends "{1}", which is no known model.', place, parentId));
    // A new model does not retire with the one that it resembles.
    const lifecycle = parent?.id === id ? {} : { status: null, retirement: null, successor: null };
    const row = { status: "current", ...merge(merge({ ...parent }, lifecycle), own), id } as Model;
    const missing = row.usd && ["input", "cached", "output"].find((key) => !Object.hasOwn(row.usd ?? {}, key));
    if (missing) throw new Error(t("{0} is missing.", `${place}.usd.${missing}`));
    rows.set(id, row);
    return row;
  };

  for (const id of Object.keys(models)) resolve(id, []);
  const current = (row: Model) => rows.get(row.id) ?? row;
  const added = [...rows.values()].filter(({ id }) => !findModel(id));
  const table: ModelTable = [current(MODELS[0]), ...MODELS.slice(1).map(current), ...added];
  for (const { id, successor } of rows.values()) {
    if (successor !== undefined && !findModel(successor, table))
      throw new Error(t('{0} is "{1}", which is no known model.', `models["${id}"].successor`, successor));
  }
  return table;
}

function checkShape(value: unknown, shape: Shape, place: string): void {
  if (!isRecord(value)) throw new Error(t("{0} must be an object.", place));
  for (const [key, child] of Object.entries(value)) {
    const expected = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (!expected)
      throw new Error(t('{0} has no field "{1}". Its fields are: {2}.', place, key, Object.keys(shape).join(", ")));
    if (child == null) continue;
    const wanted = typeof expected === "function" ? expected(child) : checkShape(child, expected, `${place}.${key}`);
    if (wanted) throw new Error(t("{0} must be {1}.", `${place}.${key}`, wanted));
  }
}

function merge(base: Record<string, unknown>, changes: Record<string, unknown>): Record<string, unknown> {
  const merged = { ...base };
  for (const [key, value] of Object.entries(changes)) {
    const inherited = base[key];
    if (value !== undefined) merged[key] = isRecord(value) ? merge(isRecord(inherited) ? inherited : {}, value) : value;
  }
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null));
}
