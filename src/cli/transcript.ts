/** A running session as text, printed as it happens. */
import { t } from "@vscode/l10n";
import { excerpt } from "../api/text";
import type { McpServer, SessionEvent } from "../timeline/events";
import { describeEndpoint, describeSpending } from "../timeline/describe";
import { type Timeline, lastRound } from "../timeline/state";
import { inert, paint } from "./terminal";

export function transcriptPrinter(write: (text: string) => void): (event: SessionEvent, timeline: Timeline) => void {
  /** The kind of text on the line that is still open. */
  let open: "reasoning" | "content" | undefined;
  let streamed = false;
  const line = (text: string) => {
    write(`${open ? "\n" : ""}${text}\n`);
    open = undefined;
  };
  const flow = (kind: "reasoning" | "content", text: string | undefined) => {
    if (!text) return;
    write((open && open !== kind ? "\n" : "") + (kind === "reasoning" ? paint("dim", text) : inert(text)));
    open = kind;
  };

  return (event, timeline) => {
    const round = lastRound(timeline);
    switch (event.type) {
      case "started":
      case "resumed":
        return line(inert(`${timeline.request.model} · ${describeEndpoint(event.endpoint)}`));
      case "request": {
        const { number = 0, attempts = [], prefix } = round ?? {};
        const heading =
          attempts.length > 0 ? t("Round {0}, retry {1}", number, attempts.length) : t("Round {0}", number);
        streamed = false;
        line(`\n${paint("bold", heading)}`);
        return flow("content", prefix);
      }
      case "deltas":
        streamed = true;
        for (const { reasoning, content } of event.deltas) {
          flow("reasoning", reasoning);
          flow("content", content);
        }
        return;
      case "self-repeat":
        return line(
          paint("yellow", `! ${t("The reply is repeating itself: “{0}” Ctrl+C stops it.", event.repeat.passage)}`),
        );
      case "servers":
        return event.servers.flatMap(describeServer).forEach(line);
      case "output":
        return event.problem === undefined ? line(paint("dim", t("The answer fits the json_schema."))) : undefined;
      case "reply":
        if (!streamed) {
          flow("reasoning", round?.reasoning);
          flow("content", round?.content);
        }
        for (const call of round?.calls ?? [])
          line(`→ ${paint("bold", call.name)} ${inert(excerpt(call.arguments, 300))}`);
        for (const { message } of event.problems) line(paint("yellow", `! ${message}`));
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
        for (const { name, previous } of round?.calls ?? [])
          if (previous)
            line(paint("dim", t("Progress: the result of {0} has changed since round {1}.", name, previous.round)));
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

function describeServer({ name: server, tools }: McpServer): string[] {
  const offered = tools.filter(({ disabled }) => !disabled).length;
  const notes = tools.flatMap(({ name, alias, disabled }) => {
    if (disabled)
      return paint("yellow", `! ${t("{0} is left out, because of {1}: {2}", name, disabled.rule, disabled.message)}`);
    return alias === undefined ? [] : paint("dim", t("{0} is offered as {1}.", name, alias));
  });
  return [inert(t("MCP server {0}. Tools: {1}", server, offered)), ...notes];
}
