import { t } from "@vscode/l10n";
import { type Data, type DataObject, type Gap, type Path, UNKNOWN_KEYS, Unknown } from "../data";
import { field, isGiven, isHole, isObject, isTemplate } from "../data";
import { Moved, type Fix, fix, remove, set } from "../edits";
import { isPlainRequest } from "../fields";
import { type Report, type Rule, show, showAny } from "../rule";
import { forEachToolList } from "../tools";

/** By the key in a flat tool, the key under `function`. */
const FUNCTION_KEYS = new Map([
  ["name", "name"],
  ["description", "description"],
  ["parameters", "parameters"],
  ["inputSchema", "parameters"],
  ["input_schema", "parameters"],
  ["strict", "strict"],
]);

export const invalidTool: Rule = {
  id: "invalid-tool",
  summary: () => t("A tool with an unknown type, or without its function wrapper."),
  scope: "moonshot",
  check(context, report) {
    const { request, extent } = context;
    // An app's own list of tools, beside the model in its settings, is turned into the wire's form later.
    const mayBeOwnForm = () =>
      field(request, "messages") === undefined || extent.end === "bare" || !isPlainRequest(context);
    forEachToolList(request, (tools, listPath) =>
      tools.forEach((tool, index) => {
        if (isSound(tool) || (field(tool, "function") === undefined && mayBeOwnForm())) return;
        const fault = faultOf(tool, [...listPath, index]);
        if (fault) report({ severity: "error", ...fault });
      }),
    );
  },
};

function isSound(tool: Data | Gap): boolean {
  if (!isObject(tool) || tool.type !== "function" || !isObject(tool.function)) return false;
  const { name, description = "", strict = true } = tool.function;
  return typeof name === "string" && typeof description === "string" && typeof strict === "boolean";
}

function faultOf(tool: Data | Gap, path: Path): Omit<Report, "severity"> | undefined {
  if (isHole(tool) || isTemplate(tool)) return undefined;
  if (!isObject(tool))
    return { at: { path }, message: t('A tool is an object of the type "function", not {0}.', showAny(tool)) };
  const [type, definition] = [field(tool, "type"), field(tool, "function")];
  const name = field(definition, "name");
  const isBuiltIn = name instanceof Unknown || (typeof name === "string" && name.startsWith("$"));
  if (type === "plugin" || (type === "builtin_function" && isBuiltIn) || name === "$web_search") return undefined;

  const typePath = [...path, "type"];
  if (definition == null && tool.name !== undefined && (type == null || type === "function")) {
    return {
      at: { path: [...path, "name"], key: true },
      message: t(
        'The tool {0} is not wrapped, so Kimi answers 400. Put its fields under "function", beside "type": "function".',
        show(tool.name),
      ),
      fixes: () => [wrap(tool, path)],
    };
  }
  if (type !== "function" && !(type instanceof Unknown)) {
    return {
      at: { path: typePath },
      message:
        type == null
          ? t('This tool has no type. Add "type": "function".')
          : t('Kimi knows no tool type {0}, and answers 400. Declare the tool as a "function".', showAny(type)),
      fixes: () => (definition == null ? [] : [fix(t('Use the type "function"'), set(typePath, "function"))]),
    };
  }
  if (type !== "function" || definition instanceof Unknown) return undefined;
  const at = (key: string) => ({ path: [...path, "function", key] });
  if (!isObject(definition) || name == null)
    return { at: at("name"), message: t('This tool has no name. Give it a "function" object that holds one.') };
  for (const key of ["name", "description"]) {
    const value = definition[key];
    if (isGiven(value) && typeof value !== "string")
      return { at: at(key), message: t("The {0} of a tool must be a string, not {1}.", key, showAny(value)) };
  }
  const { strict } = definition;
  if (!isGiven(strict) || typeof strict === "boolean") return undefined;
  return { at: at("strict"), message: t("strict must be true or false, not {0}.", showAny(strict)) };
}

function wrap(tool: DataObject, path: Path): Fix {
  const title = t('Wrap the tool in "function"');
  const keys = Object.keys(tool).filter((key) => FUNCTION_KEYS.has(key));
  const definition = Object.fromEntries(keys.map((key) => [FUNCTION_KEYS.get(key) ?? key, new Moved([...path, key])]));
  const hasOtherKeys =
    tool[UNKNOWN_KEYS] !== undefined || Object.keys(tool).length > keys.length + Number("type" in tool);
  if (!hasOtherKeys) return fix(title, set(path, { type: "function", function: definition }));
  const [first = "name", ...others] = keys;
  return fix(
    title,
    { op: "rename", path: [...path, first], key: "function" },
    set([...path, first], definition),
    ...others.map((key) => remove([...path, key])),
    ...(tool.type === "function" ? [] : [set([...path, "type"], "function")]),
  );
}
