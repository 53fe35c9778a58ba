/** Finds the faults of every schema in a request. Unlike the server, it goes on after the first, and names the tool. */
import { t } from "@vscode/l10n";
import { type Data, type Path, Unknown, field, isGiven, isObject, isTemplate } from "../data";
import { Moved, fix, set } from "../edits";
import { type Reporter, type RuleContext, show, showAny } from "../rule";
import { MOST_BYTES, MOST_KEYS, MOST_LEVELS, checkDepth, exceedsSize } from "./limits";
import { type Node, type Schema, type SchemaFault, dropped, rejected } from "./model";
import { checkRecursion } from "./recursion";
import { isType, typeMeantBy } from "./types";
import { isMapOfSchemas, walk } from "./walk";

const FORMAT_SCHEMA: Path = ["response_format", "json_schema", "schema"];

export function reportSchemaFaults(context: RuleContext, rule: SchemaFault["rule"], report: Reporter): void {
  for (const fault of (context.schemaFaults ??= faultsIn(context))) if (fault.rule === rule) report(fault);
}

function faultsIn({ request, tools }: RuleContext): SchemaFault[] {
  const faults: SchemaFault[] = [];
  for (const { name, path, parameters, type } of tools) {
    if (!isGiven(parameters) || type === "builtin_function" || isTemplate(parameters)) continue;
    const add = (fault: SchemaFault) =>
      faults.push({ ...fault, message: t("Tool {0}: {1}", show(name), fault.message) });
    check(parameters, [...path, "function", "parameters"], add);
  }
  const format = request.response_format;
  const schema = isObject(format) && format.type === "json_schema" ? field(format.json_schema, "schema") : undefined;
  if (isObject(schema)) {
    const add = (fault: SchemaFault) => faults.push({ ...fault, message: t("Response schema: {0}", fault.message) });
    check(schema, FORMAT_SCHEMA, add);
  }
  return faults;
}

function check(root: Data, path: Path, add: Schema["add"]): void {
  if (!isObject(root)) {
    const message = t('parameters must be a schema of the type "object", not {0}, or Kimi answers 400.', showAny(root));
    return add({ rule: "schema-rejected", severity: "error", at: { path, key: true }, message });
  }
  const schema: Schema = { root, path, isTool: path !== FORMAT_SCHEMA, nodes: [], add };
  const isOversize = exceedsSize(root, MOST_BYTES);
  const { top, hasReferences, keyCount } = walk(schema, isOversize);
  if (schema.isTool) checkRootType(schema, top);
  else if (isType(root.type) && root.type !== "object")
    dropped(schema, [top, "type"], t("Kimi's JSON modes produce only objects. Put this value in a property of one."));
  if (isOversize)
    rejected(schema, [top], t("The schema is over 120,000 bytes of compact JSON, so Kimi answers 400. Shorten it."));
  if (keyCount > MOST_KEYS) {
    const message = t("The schema has {0} properties in all, so Kimi answers 400. Use at most 3,000.", keyCount);
    rejected(schema, [top], message);
  }
  if (hasReferences || keyCount > MOST_LEVELS) checkDepth(schema, top);
  if (hasReferences) checkRecursion(schema);
}

function checkRootType(schema: Schema, top: Node): void {
  const { root, path } = schema;
  const type = field(root, "type");
  if (type === "object" || type instanceof Unknown) return;
  const isObjectSchema = type === undefined ? root.items === undefined && root.enum === undefined : meansObject(type);
  const isEmpty = Object.keys(root).length === 0;
  const isBareMap = isMapOfSchemas(root);
  const edit = isEmpty
    ? set(path, { type: "object", properties: {} })
    : isBareMap
      ? set(path, { type: "object", properties: new Moved(path) })
      : set([...path, "type"], "object");
  rejected(
    schema,
    type === undefined ? [top] : [top, "type"],
    type === undefined
      ? (root.anyOf ?? root.oneOf) === undefined
        ? t('The parameters have no type, so Kimi answers 400. Add "type": "object".')
        : t(
            'The parameters are a union with no type, so Kimi answers 400. Make them an "object", with the choice inside a property.',
          )
      : t('The type of the parameters must be "object", not {0}, or Kimi answers 400.', showAny(type)),
    () => (isObjectSchema || isBareMap ? [fix(t('Give the parameters the type "object"'), edit)] : []),
    type === undefined ? "key" : "value",
  );
}

function meansObject(type: Data): boolean {
  return Array.isArray(type) ? type.includes("object") : typeMeantBy(type) === "object";
}
