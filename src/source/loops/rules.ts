/** The rules about code, for lists of rules. It is kept apart from them, so that reading it loads no analysis. */
import { t } from "@vscode/l10n";

export const LOOP_RULES = [
  {
    id: "loop-missing-assistant-message",
    summary: () => t("A loop appends tool results, but not the reply that asked for them."),
  },
  { id: "loop-rewrites-tool-call-id", summary: () => t("A loop changes or invents a call's id on one side only.") },
  { id: "loop-skips-tool-result", summary: () => t("A loop can send again while a call has no result.") },
  {
    id: "loop-interrupts-tool-results",
    summary: () => t("A loop appends another message between the calls and their last result."),
  },
  { id: "loop-drops-reasoning", summary: () => t("A loop sends a reply back without its reasoning_content.") },
  { id: "loop-splits-history", summary: () => t("A history with tool turns is cut by position alone.") },
  { id: "loop-mismerges-stream", summary: () => t("Streamed tool calls are put together wrongly, or run too early.") },
  { id: "loop-repairs-arguments", summary: () => t("A tool runs on arguments that a JSON repair library completed.") },
  { id: "loop-unbounded", summary: () => t("Only the model can end a tool loop.") },
  { id: "hardcoded-api-key", summary: () => t("A Kimi API key is written in the code.") },
] as const;

export type LoopRuleId = (typeof LOOP_RULES)[number]["id"];
