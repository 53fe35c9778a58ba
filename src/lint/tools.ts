import {
  type Data,
  type DataList,
  type DataObject,
  type Gap,
  type Path,
  field,
  hasItems,
  isList,
  isObject,
} from "./data";
import { positionsWhere } from "./sift";

export interface DeclaredTool {
  path: Path;
  namePath: Path;
  name: Data;
  type: Data | undefined;
  parameters: Data | undefined;
}

/** The pattern of Moonshot's OpenAPI since 2026-09-03. */
export const VALID_TOOL_NAME = /^[a-zA-Z_][\w-]{0,127}$/;

const TOP_LEVEL: Path = ["tools"];

export function carriesTools(message: Data | Gap): boolean {
  return isObject(message) && message.tools != null;
}

/** Visits the list of tools at the top level, then those of dynamic tool messages. */
export function forEachToolList({ tools, messages }: DataObject, visit: (tools: DataList, path: Path) => void): void {
  if (isList(tools)) visit(tools, TOP_LEVEL);
  if (!isList(messages)) return;
  for (const position of positionsWhere(messages, carriesTools)) {
    const message = messages[position];
    if (isObject(message) && isList(message.tools)) visit(message.tools, ["messages", position, "tools"]);
  }
}

/** Every named tool, in the order of `forEachToolList`. */
export function declaredTools(request: DataObject): DeclaredTool[] {
  const declared: DeclaredTool[] = [];
  forEachToolList(request, (tools, listPath) =>
    tools.forEach((tool, index) => {
      if (!isObject(tool) || !isObject(tool.function) || tool.function.name === undefined) return;
      const path = [...listPath, index];
      const { name, parameters } = tool.function;
      declared.push({ path, namePath: [...path, "function", "name"], name, type: field(tool, "type"), parameters });
    }),
  );
  return declared;
}

/** Whether the request certainly declares a tool. */
export function hasTools({ tools, functions, messages }: DataObject): boolean {
  const isDynamic = (message: DataList[number]) => isObject(message) && hasItems(message.tools);
  return hasItems(tools) || hasItems(functions) || (isList(messages) && messages.some(isDynamic));
}
