import { type Data, type DataObject, type Path, field, isList, isObject } from "./data";

export interface DeclaredTool {
  path: Path;
  namePath: Path;
  name: Data;
  type: Data | undefined;
}

/** The pattern of Moonshot's OpenAPI since 2026-09-03. */
export const VALID_TOOL_NAME = /^[a-zA-Z_][\w-]{0,127}$/;

/** Every named tool: those at the top level, then those of dynamic tool messages. */
export function declaredTools(request: DataObject): DeclaredTool[] {
  const declared: DeclaredTool[] = [];
  const collect = (tools: Data | undefined, listPath: Path) => {
    if (!isList(tools)) return;
    for (const [index, tool] of tools.entries()) {
      if (!isObject(tool) || !isObject(tool.function) || tool.function.name === undefined) continue;
      const path = [...listPath, index];
      declared.push({
        path,
        namePath: [...path, "function", "name"],
        name: tool.function.name,
        type: field(tool, "type"),
      });
    }
  };
  collect(request.tools, ["tools"]);
  if (isList(request.messages)) {
    request.messages.forEach((message, position) => {
      if (isObject(message) && message.tools !== undefined) collect(message.tools, ["messages", position, "tools"]);
    });
  }
  return declared;
}
