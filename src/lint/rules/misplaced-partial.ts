import { t } from "@vscode/l10n";
import { type Data, type Gap, type Path, field, isObject } from "../data";
import type { Edit, Fix } from "../edits";
import { lastKnownPosition } from "../prefill";
import { type Rule, show } from "../rule";
import { positionsWhere } from "../sift";

export const misplacedPartial: Rule = {
  id: "misplaced-partial",
  summary: () => t("A partial flag anywhere but on a closing assistant message."),
  scope: "any",
  check({ request, chain: { messages }, extent }, report) {
    const flagged = positionsWhere(messages, isPartial);
    if (request.partial !== true && flagged.length === 0) return;
    const lastPosition = lastKnownPosition(messages);
    const last = messages.at(-1);
    const canBePrefill =
      isObject(last) &&
      last.role === "assistant" &&
      field(last, "tool_calls") == null &&
      field(last, "partial") === undefined;
    // Moving the flag must not create the conflict with JSON mode.
    const canMove = canBePrefill && field(request.response_format, "type") !== "json_object";
    const fixes = (path: Path) => (): Fix[] => {
      const remove: Edit = { op: "remove", path };
      const move: Edit[] = [remove, { op: "set", path: ["messages", lastPosition, "partial"], value: true }];
      return [
        ...(canMove ? [{ title: t("Move partial to the last assistant message"), safe: false, edits: move }] : []),
        { title: t("Remove partial"), safe: false, edits: [remove] },
      ];
    };

    // Outside a request, an object that holds messages is often an app's own state.
    if (request.partial === true && (extent.end === "sent" || request.model !== undefined)) {
      const message = t("partial is no field of the request. Put it on the last message, an assistant message.");
      report({ severity: "warning", at: { path: ["partial"], key: true }, message, fixes: fixes(["partial"]) });
    }
    for (const position of flagged) {
      const item = messages[position];
      if (!isObject(item) || typeof item.role !== "string") continue;
      if (item.role === "assistant" && position === lastPosition) continue;
      const path = ["messages", position, "partial"];
      report({
        severity: "warning",
        at: { path, key: true },
        message:
          item.role === "assistant"
            ? t(
                "partial only works on the last message, and another follows this one. Remove it once the prefill has been continued.",
              )
            : t(
                "partial only works on an assistant message, and this one has the role {0}. Put the prefix in a closing assistant message.",
                show(item.role),
              ),
        related:
          position < lastPosition
            ? [{ at: { path: ["messages", lastPosition, "role"] }, message: t("This is the last message.") }]
            : undefined,
        fixes: fixes(path),
      });
    }
  },
};

function isPartial(message: Data | Gap): boolean {
  return isObject(message) && message.partial === true;
}
