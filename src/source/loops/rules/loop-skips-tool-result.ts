import { t } from "@vscode/l10n";
import type { Detour } from "../flow/trace";
import { From, textOf } from "../flow/values";
import { headOf } from "../flow/words";
import { type LoopContext, type LoopReport, type LoopRule } from "../rule";
import { type Turn, isShared } from "../turns";

export const loopSkipsToolResult: LoopRule = {
  id: "loop-skips-tool-result",
  *check(context) {
    const answering = new Set(
      context.turns.filter(({ results }) => results.length > 0).map(({ trace }) => trace.entry),
    );
    // One way to skip a result is often reached by several tests. The first shows the mistake, and the next shows once it is mended.
    const reported = new Set<number | undefined>();
    for (const turn of context.turns) {
      const key = turn.round.callsRead?.start;
      const report = reported.has(key) ? undefined : judge(turn, answering.has(turn.trace.entry), context);
      if (!report) continue;
      reported.add(key);
      yield report;
    }
  },
};

function judge(turn: Turn, answersSome: boolean, { text, destinationOf }: LoopContext): LoopReport | undefined {
  const { round, send, calls, results, replies } = turn;
  if (!calls || !round.callsRead || turn.obscured || round.mergeFaults.length > 0) return undefined;
  const asked = calls.map((call) => textOf(call.slots.get("id")));
  const answered = results.map(({ value }) => textOf(value.slots.get("tool_call_id")));
  if (asked.includes(undefined) || !answered.every((id) => asked.includes(id))) return undefined;
  const skipped = asked.find((id) => !answered.includes(id));
  if (skipped === undefined) return undefined;
  // If no path in sight answers, code that was given the calls may do it.
  if (!answersSome && (turn.trace.partial || (round.handed & From.Id && isShared(turn)))) return undefined;
  const related = send && [{ span: headOf(text, send.call), message: t("The next request is sent here.") }];
  const report = (span: LoopReport["span"], message: string): LoopReport => ({
    severity: "warning",
    message,
    span,
    related,
  });

  const detours = round.detours.filter(({ callId }) => callId === skipped || results.length > 0);
  if (round.picked && results.length > 0 && !detours.some(({ kind }) => kind !== "test")) {
    // Kimi ignores this setting, and other hosts honour it.
    const asksForOne = round.send?.request?.slots.has("parallel_tool_calls");
    if (asksForOne && destinationOf(round).target.kind !== "kimi") return undefined;
    return report(
      round.picked,
      t(
        "Only the first call is answered. Kimi often makes several at once, and answers 400 if one has no result. Loop over all the calls.",
      ),
    );
  }
  if (!send) return undefined;
  if (!answersSome)
    return report(
      replies[0]?.placed?.place.statement ?? round.callsRead,
      t(
        "The reply goes back with its calls, but no result is appended for them, so Kimi answers 400. Append a tool message for each call.",
      ),
    );
  const last = (kind: Detour["kind"]) => detours.findLast((detour) => detour.kind === kind);
  const cause = last("catch") ?? last("jump") ?? last("test");
  // A path that never comes to the calls may be one that a reply with calls cannot take.
  if (!cause && results.length === 0) return undefined;
  return report(
    cause ? headOf(text, cause.span) : round.callsRead,
    cause?.kind === "catch"
      ? t(
          "After this error a call is left without a result, and Kimi answers the next request with 400. Append the error as the call's result.",
        )
      : t(
          "On this path a call is left without a result, and Kimi answers the next request with 400. Answer every call, if only with an error.",
        ),
  );
}
