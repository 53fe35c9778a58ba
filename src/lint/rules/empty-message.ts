import { t } from "@vscode/l10n";
import { MISSING_RESULT } from "../chain/repairs";
import { type Data, type DataList, type DataObject, type Gap, field, isBlank, isList, isObject } from "../data";
import { type Fix, fix, remove, set } from "../edits";
import { isPlainRequest } from "../fields";
import { lastKnownPosition } from "../prefill";
import { type Reporter, type Rule, type RuleContext, show } from "../rule";
import { CHAT_ROLES } from "../shapes";
import { positionsWhere } from "../sift";

export const emptyMessage: Rule = {
  id: "empty-message",
  summary: () => t("No messages, a message that carries nothing, or an empty text part."),
  scope: "moonshot",
  check(context, report) {
    const { request, extent } = context;
    const { messages } = request;
    if (!isList(messages)) return;
    // An app's saved chat has a model and no messages yet, and is no request.
    if (messages.length === 0 && extent.start === "closed" && extent.end === "sent" && isPlainRequest(context)) {
      const message = t("There are no messages, so Kimi answers 400. Add at least one.");
      report({ severity: "error", at: { path: ["messages"] }, message });
    }
    // An empty turn before an orphaned result has lost its calls, and the result is reported.
    const lostCalls = context.chain.unsettled.filter(
      ({ message, results }) => message?.role === "assistant" && results.some(({ fate }) => fate === "orphan"),
    );
    const spared = lostCalls.length > 0 ? new Set(lostCalls.map(({ position }) => position)) : undefined;
    for (const position of positionsWhere(messages, mayBeEmpty)) {
      const message = messages[position];
      if (!isObject(message) || spared?.has(position)) continue;
      const content = field(message, "content");
      if (isBlank(content)) checkBlank(context, message, position, report);
      else if (isList(content)) checkParts(message, content, position, report);
    }
  },
};

function mayBeEmpty(message: Data | Gap): boolean {
  if (!isObject(message)) return false;
  const { content } = message;
  return isBlank(content) ? !carriesMoreThanContent(message) : isList(content) && content.some(isEmptyPart);
}

function isEmptyPart(part: Data | Gap): boolean {
  return isObject(part) && part.type === "text" && (field(part, "text") ?? "") === "";
}

function carriesMoreThanContent(message: DataObject): boolean {
  return !isBlank(field(message, "tool_calls")) || !isBlank(field(message, "tools")) || message.function_call != null;
}

function checkBlank({ chain, extent }: RuleContext, message: DataObject, position: number, report: Reporter): void {
  const { role, content } = message;
  if (!CHAT_ROLES.has(role) || role === "function") return;
  const at = { path: ["messages", position, content === undefined ? "role" : "content"] };
  if (role === "tool") {
    // What an empty string does in a result is not known.
    if (content != null) return;
    const text = t("This tool result has no content, which Moonshot's documents require. Say what the tool did.");
    report({ severity: "error", at, message: text, fixes: () => [emptied(message, position)] });
    return;
  }
  // A prefill may be empty, and in a list that is still being built, so may the reply that is about to stream in.
  const isOpenReply = role === "assistant" && (extent.end !== "sent" || Boolean(field(message, "partial")));
  if (isOpenReply && position === lastKnownPosition(chain.messages)) return;

  const hasReasoning = role === "assistant" && !isBlank(field(message, "reasoning_content"));
  report({
    severity: hasReasoning ? "warning" : "error",
    at,
    message: hasReasoning
      ? t("This turn holds only reasoning, as when the token budget ran out, and Kimi may answer 400. Leave it out.")
      : role === "assistant"
        ? t("This assistant message is empty, so Kimi answers 400. Give it content, or leave it out.")
        : t(
            "This {0} message is empty, which Moonshot's documents rule out. Give it content, or leave it out.",
            show(role),
          ),
    fixes: () => [emptied(message, position)],
  });
}

function checkParts(message: DataObject, parts: DataList, position: number, report: Reporter): void {
  parts.forEach((part, index) => {
    if (!isEmptyPart(part)) return;
    const path = ["messages", position, "content", index];
    report({
      severity: "error",
      at: { path: [...path, "text"] },
      message: t("This text part is empty, so Kimi answers 400. Leave it out."),
      fixes: () => [
        parts.every(isEmptyPart) ? emptied(message, position) : fix(t("Remove the empty part"), remove(path)),
      ],
    });
  });
}

/** The repair of a message whose content is of no use. */
function emptied(message: DataObject, position: number): Fix {
  const content = ["messages", position, "content"];
  if (message.role === "tool") return fix(t("Add a placeholder for the result"), set(content, MISSING_RESULT));
  if (message.partial === true && message.content !== "") return fix(t("Empty the prefill"), set(content, ""));
  return carriesMoreThanContent(message)
    ? fix(t("Remove the empty content"), remove(content))
    : fix(t("Remove the empty message"), remove(["messages", position]));
}
