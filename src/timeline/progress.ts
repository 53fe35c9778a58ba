import { canonical, canonicalResult } from "../guard/signature";
import { type CallState, type Entry, type Round, isRound } from "./state";

/** As far back as the guard looks for a cycle. */
const RECENT_ROUNDS = 5;

/** Gives each call of the round its `previous` result, if it was made lately and the result has changed since. */
export function withProgress({ calls }: Round, earlier: readonly Entry[]): readonly CallState[] {
  const names = new Set(calls.map(({ name }) => name));
  const identity = (call: CallState) => `${call.name}\n${canonical(call.arguments)}`;
  const latest = new Map<string, { round: number; content: string }>();
  for (const round of earlier.slice(-RECENT_ROUNDS).filter(isRound)) {
    for (const call of round.calls) {
      if (call.result && names.has(call.name))
        latest.set(identity(call), { round: round.number, content: call.result.content });
    }
  }
  return calls.map((call) => {
    const previous = latest.size > 0 ? latest.get(identity(call)) : undefined;
    const now = call.result?.content ?? "";
    const changed = previous && previous.content !== now && canonicalResult(previous.content) !== canonicalResult(now);
    return changed ? { ...call, previous } : call;
  });
}
