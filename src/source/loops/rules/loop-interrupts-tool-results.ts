import { t } from "@vscode/l10n";
import { type Span, contains } from "../../origin";
import { outwards } from "../flow/trace";
import { isResult, roleOf, textOf } from "../flow/values";
import type { LoopRule } from "../rule";
import type { Message } from "../turns";

export const loopInterruptsToolResults: LoopRule = {
  id: "loop-interrupts-tool-results",
  *check({ turns }) {
    for (const { messages, replies, results, obscured, round } of turns) {
      if (obscured || round.mergeFaults.length > 0) continue;
      const pending = new Set<string | undefined>();
      for (const message of messages) {
        const { value, index } = message;
        if (isResult(value)) {
          pending.delete(textOf(value.slots.get("tool_call_id")));
          continue;
        }
        const late = results.find((result) => {
          const id = textOf(result.value.slots.get("tool_call_id"));
          return result.index > index && id !== undefined && pending.has(id);
        });
        const isReply = replies.includes(message);
        const span = late && spanOf(message, late, isReply);
        if (late && span) {
          yield {
            severity: "warning",
            message: isReply
              ? t(
                  "The reply is appended again before all its calls are answered, and Kimi answers 400. Append it once, before the first result.",
                )
              : t(
                  'This "{0}" message can land between the calls and their last result, and Kimi answers 400. Append it after all the results.',
                  roleOf(value) ?? "",
                ),
            span,
            related: late.value.literal && [{ span: late.value.literal, message: t("A result still follows it.") }],
            replaces: [
              { rule: "interrupted-tool-results", span: isReply ? span : (value.literal ?? span) },
              { rule: "orphan-tool-result", span: late.value.literal ?? span },
            ],
          };
          break;
        }
        const calls = isReply ? value.slots.get("tool_calls") : undefined;
        for (const { value: call } of calls?.kind === "list" ? calls.entries : [])
          if (call.kind === "dict") pending.add(textOf(call.slots.get("id")));
      }
    }
  },
};

/** A helper that only appends a message is right in itself: the mistake is to call it here. Not so a tool that does. */
function spanOf({ value, placed }: Message, late: Message, isReply: boolean): Span | undefined {
  const frames = new Set([...outwards(late.placed?.place)].map(({ frame }) => frame));
  const place = [...outwards(placed?.place)].find(({ frame }) => frames.has(frame));
  const literal = isReply ? undefined : value.literal;
  const onlyCalls = place?.statement.kind === "expression" && place.statement.value.kind === "call";
  if (!onlyCalls || place === placed?.place) return literal ?? placed?.place.statement;
  return literal && contains(place.statement, literal) ? literal : place.statement;
}
