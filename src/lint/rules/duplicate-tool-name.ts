import { t } from "@vscode/l10n";
import { type DataObject, type Path, identityOf, isList, valueAt } from "../data";
import { type Rule, show } from "../rule";
import type { DeclaredTool } from "../tools";

export const duplicateToolName: Rule = {
  id: "duplicate-tool-name",
  summary: () => t("Two tools with one name."),
  scope: "any",
  check({ request, tools }, report) {
    const firstByName = new Map<unknown, DeclaredTool>();
    for (const tool of tools) {
      const first = firstByName.get(identityOf(tool.name));
      if (!first) {
        if (tool.name !== "") firstByName.set(identityOf(tool.name), tool);
        continue;
      }
      report({
        severity: "error",
        at: { path: tool.namePath, item: tool.path },
        message: t("The tool {0} is declared twice, so Kimi answers 400. Keep one declaration.", show(tool.name)),
        related: [{ at: { path: first.namePath, item: first.path }, message: t("The first declaration is here.") }],
        fixes: () => [
          {
            title: t("Remove this declaration"),
            safe: false,
            edits: [{ op: "remove", path: pathToRemove(request, tool) }],
          },
        ],
      });
    }
  },
};

/** A dynamic tool message that loses its only tool would be an empty message, which Kimi refuses too. */
function pathToRemove(request: DataObject, { path }: DeclaredTool): Path {
  const siblings = valueAt(request, path.slice(0, -1));
  if (path[0] !== "messages" || !isList(siblings) || siblings.length > 1) return path;
  const message = path.slice(0, 2);
  return valueAt(request, [...message, "content"]) ? [...message, "tools"] : message;
}
