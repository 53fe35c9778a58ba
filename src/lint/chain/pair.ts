/** Gives every result one fate, so that one mistake gives one finding. Each step takes linear time. */
import { type Data, Unknown, identityOf } from "../data";
import { type Call, type Chain, type Result, type Turn, functionField } from "./model";

export function pair(chain: Chain): void {
  const { turns, unsettled } = chain;
  for (const turn of turns) {
    if (turn.calls.length === 0 && turn.results.length === 0) continue;
    pairWithinTurn(turn);
    if (turn.calls.length !== turn.results.length || !turn.results.every(isAnswer)) unsettled.push(turn);
  }
  if (unsettled.every((turn) => turn.calls.every((call) => call.result))) return;
  pairAcrossTurns(unsettled, "late");
  pairAcrossTurns(unsettled.toReversed(), "early");
  for (const turn of unsettled) pairWrongIds(turn);
}

function isAnswer({ fate }: Result): boolean {
  return fate === "answers";
}

export function isUnanswered(call: Call): boolean {
  return isWaiting(call) && call.turn.endsOn !== "unknown";
}

/** No result in sight is its own, though an unknown after the run may be. */
function isWaiting(call: Call): boolean {
  return !call.result && !call.mayBeAnswered;
}

function link(result: Result, call: Call, fate: Result["fate"]): void {
  call.result = result;
  result.call = call;
  result.fate = fate;
}

/** Calls by a key, each handed out once, in the order in which they were added. */
class CallQueues {
  private readonly queues = new Map<unknown, { calls: Call[]; next: number }>();

  add(key: Data | undefined, call: Call): void {
    if (key === undefined) return;
    const queue = this.queues.get(identityOf(key));
    if (queue) queue.calls.push(call);
    else this.queues.set(identityOf(key), { calls: [call], next: 0 });
  }

  first(key: Data | undefined): Call | undefined {
    return key === undefined ? undefined : this.queues.get(identityOf(key))?.calls[0];
  }

  take(key: Data | undefined): Call | undefined {
    const queue = key === undefined ? undefined : this.queues.get(identityOf(key));
    while (queue?.calls[queue.next]?.result) queue.next++;
    return queue?.calls[queue.next];
  }
}

function pairWithinTurn(turn: Turn): void {
  const onlyCall = turn.calls[0];
  const onlyResult = turn.results[0];
  // Most turns are one call and its answer, which need no index.
  if (
    turn.calls.length === 1 &&
    turn.results.length === 1 &&
    onlyCall &&
    typeof onlyCall.id === "string" &&
    onlyResult?.id === onlyCall.id
  )
    return link(onlyResult, onlyCall, onlyResult.fate === "wrong-role" ? "wrong-role" : "answers");

  const pending = new CallQueues();
  for (const call of turn.calls) {
    call.twinOf = pending.first(call.id);
    pending.add(call.id, call);
  }
  for (const result of turn.results) {
    const call = pending.take(result.id);
    if (call) link(result, call, result.fate === "wrong-role" ? "wrong-role" : "answers");
  }

  const left = turn.calls.filter((call) => !call.result);
  const unknownCallLeft = left.some((call) => call.id instanceof Unknown);
  const seen = new Map<unknown, Result>();
  let anyUncertain = false;
  let anyUnknownId = false;
  for (const result of turn.results) {
    if (result.id === undefined) continue;
    const first = seen.get(identityOf(result.id));
    if (!result.call && first) {
      result.fate = "duplicate";
      result.duplicateOf = first;
    } else if (!result.call && (turn.open || unknownCallLeft || (result.id instanceof Unknown && left.length > 0))) {
      result.fate = "uncertain";
      anyUncertain = true;
      anyUnknownId ||= result.id instanceof Unknown;
    }
    if (!first && result.fate !== "orphan") seen.set(identityOf(result.id), result);
  }
  for (const call of left) call.mayBeAnswered = anyUnknownId || (anyUncertain && call.id instanceof Unknown);
}

/** Links each stray result to the nearest call with its id that is still waiting, among the turns already passed. */
function pairAcrossTurns(turns: Turn[], fate: "late" | "early"): void {
  const waiting = new Map<unknown, Call[]>();
  for (const turn of turns) {
    for (const result of turn.results) {
      const isStray = result.fate === "orphan" || result.fate === "duplicate";
      const call = isStray && result.id !== undefined ? waiting.get(identityOf(result.id))?.pop() : undefined;
      if (!call) continue;
      link(result, call, fate);
      result.duplicateOf = undefined;
    }
    for (const call of turn.calls.toReversed()) {
      if (call.id === undefined || !(fate === "late" ? isUnanswered(call) : isWaiting(call))) continue;
      const calls = waiting.get(identityOf(call.id));
      if (calls) calls.push(call);
      else waiting.set(identityOf(call.id), [call]);
    }
  }
}

/** A stray result in the run of an unanswered call is one mistake, a wrong id, not two. */
function pairWrongIds(turn: Turn): void {
  const unanswered = turn.calls.filter(isWaiting);
  if (unanswered.length === 0) return;
  const strays = turn.results.filter((result) => result.fate === "orphan" || result.fate === "duplicate");
  const clues: [ofCall: (call: Call) => Data | undefined, ofResult: (result: Result) => Data | undefined][] = [
    [(call) => looseId(call.id), (result) => looseId(result.id)],
    [(call) => functionField(call, "name"), (result) => result.message.name],
    [() => true, () => true],
  ];
  for (const [ofCall, ofResult] of clues) {
    const candidates = new CallQueues();
    for (const call of unanswered) candidates.add(ofCall(call), call);
    for (const result of strays) {
      const call = result.call ? undefined : candidates.take(ofResult(result));
      if (call) link(result, call, result.fate === "duplicate" ? "duplicate" : "wrong-id");
    }
  }
}

/** What is left of an id after the clean-ups that clients apply to it. */
function looseId(id: Data | undefined): string | undefined {
  return typeof id === "string" ? id.toLowerCase().replace(/^functions\W|[\W_]/g, "") : undefined;
}
