import { t } from "@vscode/l10n";
import type { CodeFix } from "../../reading";
import { WHOLE_REASONING } from "../flow/script";
import type { Round } from "../flow/trace";
import { type Dict, From, carried, keyNameOf, textOf } from "../flow/values";
import { headOf } from "../flow/words";
import { type LoopContext, type LoopReport, type LoopRule, loopKeyOf, onEveryPath, spanOfMember } from "../rule";
import { type Turn, isDirect } from "../turns";
import type { CodeWriter } from "../writer";

export const loopDropsReasoning: LoopRule = {
  id: "loop-drops-reasoning",
  check: (context) =>
    onEveryPath(
      context.turns,
      ({ round, replies }) => (replies.length > 0 ? loopKeyOf(round) : undefined),
      (turn) => judge(turn, context),
    ),
};

function judge(turn: Turn, { text, destinationOf, writer }: LoopContext): LoopReport | undefined {
  const { round, replies } = turn;
  const { target, expectsReasoning } = destinationOf(round);
  const [first] = replies;
  if (!first || !expectsReasoning || target.model === undefined || turn.obscured || !isDirect(turn)) return undefined;
  if (replies.some(({ value }) => value.open || keepsReasoning(value, target.kind === "hosted"))) return undefined;
  const reply = first.value;
  const who = target.assumed ? t("{0}, the default model here,", target.model) : target.model;
  if (round.send?.byStreamHelper && round.message)
    return {
      severity: "warning",
      message: t(
        "The SDK's .stream() helper keeps only the last fragment of reasoning_content, and {0} needs all of it back. Join the fragments yourself, and set them on the message.",
        who,
      ),
      span: headOf(text, round.send.call),
    };

  const span = spanOfMember(reply, "tool_calls") ?? first.placed?.place.statement;
  if (!span) return undefined;
  return {
    severity: "warning",
    message: round.streamed
      ? t(
          "The streamed reply goes back without its whole reasoning_content, which {0} needs to carry on after a tool call. Join the fragments of delta.reasoning_content, and pass them on.",
          who,
        )
      : t(
          "The reply goes back without its reasoning_content, which {0} needs to carry on after a tool call. Pass it on, or append the reply whole.",
          who,
        ),
    span,
    replaces: reply.literal && [{ rule: "missing-reasoning-content", span: reply.literal }],
    fixes: () => passOn(reply, round, writer),
  };
}

/** Other hosts have other names for it. A text that is written out shows that the author chose to leave it behind. */
function keepsReasoning({ slots, literal }: Dict, isHosted: boolean): boolean {
  if (isHosted && [...slots.keys()].some((key) => /reasoning|thinking/.test(key))) return true;
  const value = slots.get("reasoning_content");
  if (!value) return false;
  if (literal?.members.some((member) => keyNameOf(member) === "reasoning_content" && member.value.kind === "literal"))
    return true;
  if (value.kind !== "constant") return true;
  return (
    textOf(value)?.includes(WHOLE_REASONING) === true || (Boolean(value.value) && !(carried(value) & From.Reasoning))
  );
}

function passOn(reply: Dict, { message }: Round, writer: CodeWriter): CodeFix[] {
  const { literal, vantage } = reply;
  const members = literal?.members ?? [];
  const next = members.find((member) => keyNameOf(member) === "tool_calls") ?? members.at(-1);
  if (!vantage || !literal || !next || reply.slots.has("reasoning_content")) return [];
  const title = t("Pass reasoning_content on");
  const source = message && writer.nameOf(vantage, (value) => value === message);
  const quote = writer.quoteNear(next);
  const key = `${quote}reasoning_content${quote}`;
  const code =
    source === undefined
      ? writer.nameOf(vantage, (value) => textOf(value) === WHOLE_REASONING)
      : !writer.isPython
        ? // The SDK's types do not know the field.
          `${writer.isTyped ? `(${source} as { reasoning_content?: string })` : source}.reasoning_content`
        : message?.subscripted
          ? `${source}.get(${key}, ${quote}${quote})`
          : `getattr(${source}, ${key}, ${quote}${quote})`;
  if (code === undefined) return [];
  return [{ title, safe: false, edits: [writer.entryBefore(next, writer.member(literal, "reasoning_content", code))] }];
}
