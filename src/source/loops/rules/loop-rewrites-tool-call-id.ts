import { t } from "@vscode/l10n";
import type { CodeFix } from "../../reading";
import type { Round } from "../flow/trace";
import { type Dict, From, type Value, keyNameOf, textOf } from "../flow/values";
import { type LoopReport, type LoopRule, loopKeyOf, onEveryPath } from "../rule";
import { type Turn, isDirect } from "../turns";
import type { CodeWriter } from "../writer";

export const loopRewritesToolCallId: LoopRule = {
  id: "loop-rewrites-tool-call-id",
  check: ({ turns, writer }) =>
    onEveryPath(
      turns,
      ({ round, results: [first] }) => first && `${loopKeyOf(round)} ${first.value.literal?.start}`,
      (turn) => judge(turn, writer),
    ),
};

function judge(turn: Turn, writer: CodeWriter): LoopReport | undefined {
  const { round, calls, results } = turn;
  if (!calls?.length || turn.obscured || !isDirect(turn) || round.mergeFaults.length > 0) return undefined;
  for (const { value: result } of results) {
    const id = result.slots.get("tool_call_id");
    if (!id || !calls.every((call) => differ(id, call.slots.get("id"), round))) continue;
    const onCall = isOriginal(id, round) ? calls[0] : undefined;
    const [culprit, key] = onCall ? [onCall, "id"] : [result, "tool_call_id"];
    const written = culprit.literal?.members.findLast((member) => keyNameOf(member) === key);
    const other = (onCall ? result : calls[0])?.literal;
    const span = written?.value ?? result.literal;
    if (!span) continue;
    return {
      severity: "error",
      message: onCall
        ? t(
            'This call goes back under another id than its result has, so Kimi answers 400 "tool_call_id is not found". Keep the id that the model gave it.',
          )
        : t(
            'This is not the id of the call in the assistant message, so Kimi answers 400 "tool_call_id is not found". Pass the call\'s id on unchanged.',
          ),
      span,
      related: other && [
        { span: other, message: onCall ? t("The result keeps the model's id.") : t("The call is built here.") },
      ],
      replaces: result.literal && [{ rule: "orphan-tool-result", span: result.literal }],
      fixes: () => (written ? useOriginal(culprit, key, written, round, writer) : []),
    };
  }
  return undefined;
}

function isOriginal(id: Value, { calls }: Round): boolean {
  return calls.some((call) => call.id === textOf(id));
}

/** Whether two ids certainly differ. Two that were changed may have been changed alike. */
function differ(a: Value, b: Value | undefined, round: Round): boolean {
  if (!b || a === b || [a, b].some((id) => id.kind === "constant" && !id.value)) return false;
  if (a.kind === "constant" && b.kind === "constant") return a.value !== b.value;
  const isChanged = ({ from, kind }: Value) =>
    kind === "unknown" && (from & From.Invented || (from & From.Altered && from & From.Id && !(from & From.Called)));
  if (isOriginal(a, round) || isOriginal(b, round)) return Boolean(isChanged(a) || isChanged(b));
  return a.kind === "unknown" && b.kind === "unknown" && isOnlyInvented(a) && isOnlyInvented(b) && a.key !== b.key;
}

function isOnlyInvented({ from }: Value): boolean {
  return (from & From.Invented) !== 0 && !(from & (From.Counter | From.Model));
}

function useOriginal(
  culprit: Dict,
  key: string,
  written: NonNullable<Dict["literal"]>["members"][number],
  round: Round,
  writer: CodeWriter,
): CodeFix[] {
  const { vantage } = culprit;
  const id = vantage?.callId ?? round.calls[0]?.id;
  const code = vantage && writer.nameOf(vantage, (value) => textOf(value) === id);
  if (code === undefined) return [];
  const { start, end } = written.value;
  return [
    {
      title: t("Use {0}", code),
      safe: false,
      edits: [{ start, end, text: written.shorthand ? `${key}: ${code}` : code }],
    },
  ];
}
