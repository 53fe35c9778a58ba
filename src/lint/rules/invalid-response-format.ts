import { t } from "@vscode/l10n";
import { type DataObject, type Path, UNKNOWN_KEYS, Unknown, field, isGiven, isObject, isTemplate } from "../data";
import { Moved, type NewValue, Placeholder, fix, remove, rename, set } from "../edits";
import { type Report, type Rule, show, showAny } from "../rule";

const TYPES: readonly unknown[] = ["text", "json_object", "json_schema"];
const FORMAT = ["response_format"];
const WRAPPER = [...FORMAT, "json_schema"];
const NAME = new Placeholder("response");

export const invalidResponseFormat: Rule = {
  id: "invalid-response-format",
  summary: () => t("A response_format with an unknown type, or a json_schema without its name or schema."),
  scope: "moonshot",
  check({ request }, report) {
    const format = request.response_format;
    if (!isGiven(format) || isTemplate(format)) return;
    const error = (path: Path, message: string, fixes?: Report["fixes"]) =>
      report({ severity: "error", at: { path, key: path === WRAPPER }, message, fixes });

    const type = isObject(format) ? field(format, "type") : format;
    const meant = TYPES.includes(type) ? type : field(format, "json_schema") == null ? "json_object" : "json_schema";
    const use = (path: Path, value: NewValue) => () =>
      typeof meant === "string" &&
      (meant === type || meant === "json_schema" || (typeof type === "string" && /json/i.test(type)))
        ? [fix(t("Use the type {0}", show(meant)), set(path, value))]
        : [];
    if (!isObject(format)) {
      const message = t(
        "response_format must be an object with a type, not {0}, or Kimi answers 400.",
        showAny(format),
      );
      error(FORMAT, message, use(FORMAT, { type: meant as string }));
    } else if (type === "json_schema") {
      checkWrapper(format, error);
    } else if (!(type instanceof Unknown) && !TYPES.includes(type)) {
      const message =
        type == null
          ? t('response_format has no type, so Kimi answers 400. Use "text", "json_object" or "json_schema".')
          : t(
              'Kimi knows no response_format type {0}, and answers 400. Use "text", "json_object" or "json_schema".',
              showAny(type),
            );
      error([...FORMAT, "type"], message, use([...FORMAT, "type"], meant as string));
    }
  },
};

function checkWrapper(format: DataObject, error: (path: Path, message: string, fixes?: Report["fixes"]) => void): void {
  const wrapper = field(format, "json_schema");
  if (wrapper instanceof Unknown || isTemplate(wrapper)) return;
  if (!isObject(wrapper)) {
    const message = t(
      'The type "json_schema" needs a json_schema object with a name and a schema, or Kimi answers 400.',
    );
    const fixes = () => {
      if (wrapper !== undefined || format.schema === undefined) return [];
      const others = ["name", "description", "strict"].filter((key) => format[key] !== undefined);
      const members = [...others, "schema"].map((key) => [key, new Moved([...FORMAT, key])] as const);
      const value = { name: NAME, ...Object.fromEntries(members) };
      const edits = [rename([...FORMAT, "schema"], "json_schema"), set([...FORMAT, "schema"], value)];
      return [fix(t("Wrap the schema in json_schema"), ...edits, ...others.map((key) => remove([...FORMAT, key])))];
    };
    return error(wrapper === undefined ? [...FORMAT, "type"] : WRAPPER, message, fixes);
  }
  const [name, schema, strict] = [field(wrapper, "name"), field(wrapper, "schema"), wrapper.strict];
  if (schema === undefined && name === undefined && (wrapper.type ?? wrapper.properties) !== undefined) {
    const message = t(
      'json_schema holds the schema itself, so Kimi answers 400. Put it under "schema", beside a name.',
    );
    const value = { name: NAME, schema: new Moved(WRAPPER) };
    return error(WRAPPER, message, () => [fix(t("Wrap the schema, and name it"), set(WRAPPER, value))]);
  }
  if (name == null || name === "") {
    const fixes = () => [fix(t("Name the schema"), set([...WRAPPER, "name"], NAME))];
    error([...WRAPPER, "name"], t("json_schema has no name, so Kimi answers 400. Add one."), fixes);
  } else if (isGiven(name) && typeof name !== "string") {
    error([...WRAPPER, "name"], t("The name of json_schema must be a string, not {0}.", showAny(name)));
  }
  if (schema == null || (isObject(schema) && schema[UNKNOWN_KEYS] === undefined && Object.keys(schema).length === 0)) {
    error(
      [...WRAPPER, "schema"],
      t("The schema of json_schema is missing or empty, so Kimi answers 400. Describe the object you expect."),
    );
  } else if (isGiven(schema) && !isObject(schema) && !isTemplate(schema)) {
    error([...WRAPPER, "schema"], t("The schema must be an object, not {0}, or Kimi answers 400.", showAny(schema)));
  }
  if (isGiven(strict) && typeof strict !== "boolean")
    error([...WRAPPER, "strict"], t("strict must be true or false, not {0}.", showAny(strict)));
}
