/** A running session as text, printed as it happens. */
import { t } from "@vscode/l10n";
import { excerpt } from "../api/text";
import type { SessionEvent } from "../timeline/events";
import { describeEndpoint, describeSpending } from "../timeline/describe";
import { type Timeline, lastRound } from "../timeline/state";
import { inert, paint } from "./terminal";

export function transcriptPrinter(): (event: SessionEvent, timeline: Timeline) => void {
  /** The kind of text on the line that is still open. */
  let open: "reasoning" | "content" | undefined;
  let streamed = false;
  const line = (text: string) => {
    process.stdout.write(`${open ? "\n" : ""}${text}\n`);
    open = undefined;
  };
  const flow = (kind: "reasoning" | "content", text: string | undefined) => {
    if (!text) return;
    process.stdout.write(
      (open && open !== kind ? "\n" : "") + (kind === "reasoning" ? paint("dim", text) : inert(text)),
    );
    open = kind;
  };

  return (event, timeline) => {
    const round = lastRound(timeline);
    switch (event.type) {
      case "started":
      case "resumed":
        return line(inert(`${timeline.request.model} · ${describeEndpoint(event.endpoint)}`));
      case "request":
        streamed = false;
        line(`\n${paint("bold", t("Round {0}", round?.number ?? 0))}`);
        return flow("content", round?.prefix);
      case "deltas":
        streamed = true;
        for (const { reasoning, content } of event.deltas) {
          flow("reasoning", reasoning);
          flow("content", content);
        }
        return;
      case "reply":
        if (!streamed) {
          flow("reasoning", round?.reasoning);
          flow("content", round?.content);
        }
        for (const call of round?.calls ?? [])
          line(`→ ${paint("bold", call.name)} ${inert(excerpt(call.arguments, 300))}`);
        for (const note of round?.notes ?? []) line(paint("yellow", `! ${note}`));
        return line(paint("dim", round?.spending ? describeSpending(round.spending) : t("No usage was reported.")));
      case "attempt-failed":
        if (event.retryInMs !== undefined)
          line(
            paint("yellow", `! ${event.failure.cause} ${t("Retrying in {0} s.", Math.ceil(event.retryInMs / 1000))}`),
          );
        return;
      case "result":
        return line(`← ${inert(round?.calls[event.call]?.name ?? "")}: ${inert(excerpt(event.content, 300))}`);
      case "verdict":
        if (event.verdict.count > 1)
          line(
            paint("yellow", t("Loop guard: repeat {0}. It stops at {1}.", event.verdict.count, timeline.guard.stopAt)),
          );
        if (event.verdict.action === "remind") line(paint("yellow", event.verdict.reminder));
        return;
      case "ended":
        return line("");
      default:
        return;
    }
  };
}
