import { t } from "@vscode/l10n";
import { type Turn, messagePath } from "../chain/model";
import { type Data, type DataObject, type Gap, UNKNOWN_KEYS, Unknown, field, isBlank, isObject } from "../data";
import { fix, rename, set } from "../edits";
import type { Report, Rule } from "../rule";
import { positionsWhere } from "../sift";
import { keepsReasoning } from "../thinking";

export const missingReasoningContent: Rule = {
  id: "missing-reasoning-content",
  summary: () => t("An assistant message that goes back to a thinking model without its reasoning."),
  scope: "kimi-model",
  check({ request, target, chain, model, thinks }, report) {
    const isHosted = target.kind === "hosted";
    if (thinks !== true || (isHosted && hasHostSwitch(request))) return;
    if (positionsWhere(chain.messages, lacksReasoning).length === 0) return;
    const keepsAll = keepsReasoning(request, model);
    let previous: Turn | undefined;
    for (const turn of chain.turns) {
      // The later parts of a split turn have no reasoning of their own, and the split is reported.
      const continues = previous !== undefined && previous.calls.length > 0 && previous.results.length === 0;
      previous = turn;
      const { message } = turn;
      if (continues) continue;
      if (!message || !lacksReasoning(message)) continue;
      // Other hosts take the reasoning back under their own names.
      if (isHosted && (message.reasoning ?? message.reasoning_details) != null) continue;
      if (turn.calls.length > 0) {
        const text = t(
          "This tool-call turn has no reasoning_content. Kimi Code answers 400, and elsewhere the model loses its reasoning. Send the reply back whole.",
        );
        report(missingIn(turn, "warning", text));
      } else if (keepsAll && !isBlank(message.content) && !message.partial && turn.endsOn !== "end") {
        const text = t(
          "This turn has no reasoning_content, and {0} reads the reasoning of every earlier turn. Send the reply back whole.",
          target.model ?? "",
        );
        report(missingIn(turn, "hint", text));
      }
    }
  },
};

function lacksReasoning(message: Data | Gap): boolean {
  return isObject(message) && message.role === "assistant" && field(message, "reasoning_content") == null;
}

/** Each host has its own way to switch thinking off. */
function hasHostSwitch(request: DataObject): boolean {
  if (request[UNKNOWN_KEYS] !== undefined) return true;
  return [request, request.extra_body].some((fields) => {
    const template = field(fields, "chat_template_kwargs");
    const reasoning = field(fields, "reasoning");
    return [
      field(template, "thinking"),
      field(template, "enable_thinking"),
      field(fields, "enable_thinking"),
      field(reasoning, "enabled"),
      field(reasoning, "effort"),
    ].some((value) => value === false || value === "none" || value instanceof Unknown);
  });
}

function missingIn(turn: Turn, severity: Report["severity"], message: string): Report {
  const { reasoning, reasoning_content: written } = turn.message ?? {};
  const path = messagePath(turn, "reasoning_content");
  const canRename = written === undefined && (typeof reasoning === "string" || reasoning instanceof Unknown);
  return {
    severity,
    message,
    at: { path: written === null ? path : messagePath(turn, "role") },
    fixes: () => [
      canRename
        ? fix(t("Rename reasoning to reasoning_content"), rename(messagePath(turn, "reasoning"), "reasoning_content"))
        : fix(t("Add an empty reasoning_content"), set(path, "")),
    ],
  };
}
