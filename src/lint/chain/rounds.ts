import { stringifyExact } from "../../api/json";
import type { ToolExchange } from "../../api/wire";
import { field, isFullyKnown } from "../data";
import { type Chain, type Turn, functionField } from "./model";

/**
 * A history as the loop guard sees it. `exchanges` is absent where counting starts afresh:
 * at a user's turn, and at anything unknown, since that may be progress.
 */
export function* roundsOf(chain: Chain): Iterable<{ turn: Turn; exchanges?: ToolExchange[] }> {
  for (const turn of chain.turns) if (!isNeutral(turn)) yield { turn, exchanges: exchangesOf(turn) };
}

/** The runs of tool-call turns that no user's turn and no unknown message breaks, if they are this long. */
export function stretchesOf(chain: Chain, shortest: number): Turn[][] {
  const stretches: Turn[][] = [];
  let stretch: Turn[] = [];
  for (const turn of chain.turns) {
    if (turn.calls.length > 0) {
      if (stretch.push(turn) === shortest) stretches.push(stretch);
    } else if (stretch.length > 0 && !isNeutral(turn)) {
      stretch = [];
    }
  }
  return stretches;
}

function isNeutral(turn: Turn): boolean {
  return turn.message !== undefined && turn.message.role !== "user" && turn.calls.length === 0 && !turn.open;
}

export function exchangesOf(turn: Turn): ToolExchange[] | undefined {
  if (turn.open || turn.calls.length === 0) return undefined;
  const exchanges: ToolExchange[] = [];
  for (const call of turn.calls) {
    const [name, args] = [functionField(call, "name"), functionField(call, "arguments")];
    const content = call.result?.fate === "answers" ? field(call.result.message, "content") : undefined;
    if (typeof name !== "string" || typeof args !== "string" || content === undefined || !isFullyKnown(content))
      return undefined;
    exchanges.push({ name, arguments: args, result: typeof content === "string" ? content : stringifyExact(content) });
  }
  return exchanges;
}
