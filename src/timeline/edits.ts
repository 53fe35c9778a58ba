/** What is left of a timeline when the user edits an entry to run again from there. */
import type { AssistantMessage } from "../api/wire";
import type { Edit } from "./events";
import { type CallState, type Entry, FRESH_BUDGET, type Round, type Timeline, isRound } from "./state";

/** Undefined if the edit does not fit the entry. */
export function afterEdit(state: Timeline, position: number, edit: Edit): Timeline | undefined {
  const entry = state.entries[position];
  const kept = entry && edited(entry, edit);
  if (!kept) return undefined;
  const entries = [...state.entries.slice(0, position), ...kept];
  const repeatsFrom =
    state.repeatsFrom <= position ? state.repeatsFrom : entries.findLastIndex(({ kind }) => kind === "user") + 1;
  return {
    ...state,
    entries,
    rounds: entries.filter((each) => isRound(each) && each.message).length,
    budgeted: FRESH_BUDGET,
    repeatsFrom,
    verdict: entries
      .slice(repeatsFrom)
      .filter(isRound)
      .findLast((round) => round.verdict)?.verdict,
    retry: undefined,
    ending: undefined,
  };
}

function edited(entry: Entry, edit: Edit): Entry[] | undefined {
  if (edit.kind === "again") return isRound(entry) ? [] : [{ kind: "user", content: entry.content }];
  if (edit.kind === "user") return isRound(entry) ? undefined : [{ kind: "user", content: edit.content }];
  if (!isRound(entry) || !entry.message) return undefined;
  if (edit.kind === "reply") return [withReply(entry, entry.message, edit)];
  const call = entry.calls[edit.call];
  const result = { content: edit.content, source: "edited" } as const;
  const calls = call && entry.calls.with(edit.call, { ...call, result, previous: undefined });
  return calls && [{ ...entry, calls, verdict: undefined }];
}

function withReply(round: Round, message: AssistantMessage, edit: Edit & { kind: "reply" }): Round {
  const { content = round.content, reasoning = round.reasoning } = edit;
  const calls = round.calls.map((call, position): CallState => {
    const args = edit.arguments?.[position] ?? call.arguments;
    return args === call.arguments
      ? call
      : { id: call.id, name: call.name, arguments: args, slot: call.slot, edited: true };
  });
  const reasoningField = message.reasoning === undefined ? "reasoning_content" : "reasoning";
  const toolCalls = message.tool_calls?.map((call, position) => ({
    ...call,
    function: { ...call.function, arguments: calls[position]?.arguments ?? "" },
  }));
  return {
    ...round,
    content,
    reasoning,
    calls,
    message: {
      ...message,
      content,
      ...(reasoning !== round.reasoning && { [reasoningField]: reasoning, reasoning_details: undefined }),
      ...(toolCalls && { tool_calls: toolCalls }),
    },
    edited: true,
    output: undefined,
    verdict: undefined,
  };
}
