import type { Budget } from "../api/guard";
import { parseExact } from "../api/json";
import { NOTHING_SPENT, addSpending, spendingOf } from "../api/usage";
import { type ChatRequest, type Usage, prefillOf } from "../api/wire";
import type { Delta } from "../stream/accumulator";
import type { SessionEvent } from "./events";
import { type CallState, EMPTY_TIMELINE, FRESH_BUDGET, type Round, type Timeline, lastRound } from "./state";

const NOTHING_RECEIVED = { status: "waiting", reasoning: "", content: "", calls: [] } as const;

/** Pure. Entries that an event does not touch keep their identity, so the panel need not draw them again. */
export function reduce(before: Timeline, event: SessionEvent): Timeline {
  // Time spent waiting for the user, or between a crash and a resume, is not the session's.
  const isWorking = !before.ending && event.type !== "resumed";
  const milliseconds = before.budgeted.milliseconds + (isWorking ? event.at - before.lastEventAt : 0);
  const state: Timeline = { ...before, lastEventAt: event.at, budgeted: { ...before.budgeted, milliseconds } };

  switch (event.type) {
    case "started": {
      const { id, title, folder, endpoint, guard, rules } = event;
      return {
        ...EMPTY_TIMELINE,
        id,
        title,
        folder,
        endpoint,
        guard,
        rules,
        request: parseExact(event.request) as ChatRequest,
        lastEventAt: event.at,
      };
    }
    case "resumed":
      return {
        ...dropUnfinishedRound(state),
        endpoint: event.endpoint,
        ending: undefined,
        ...(event.exempt && { guard: { ...state.guard, exempt: [...(state.guard.exempt ?? []), ...event.exempt] } }),
        ...(state.ending?.kind === "budget" && { budgeted: renewed(state.budgeted, state.ending.budget) }),
        ...(state.ending?.kind === "repeat" && { repeatsFrom: state.entries.length, verdict: undefined }),
      };
    case "user": {
      const entries = [...withRefusedTurnWithdrawn(state), { kind: "user", content: event.content } as const];
      return {
        ...state,
        entries,
        budgeted: FRESH_BUDGET,
        repeatsFrom: entries.length,
        verdict: undefined,
        ending: undefined,
      };
    }
    case "request":
      if (state.retry) return withRound({ ...state, retry: undefined }, () => NOTHING_RECEIVED);
      return { ...state, entries: [...state.entries, newRound(state)] };
    case "response":
      return withRound(state, () => ({ requestId: event.requestId }));
    case "deltas":
      return withRound(state, (round) => ({ ...event.deltas.reduce(addDelta, round), status: "streaming" }));
    case "reply": {
      const { message } = event;
      const counted = {
        ...state,
        rounds: state.rounds + 1,
        budgeted: { ...state.budgeted, rounds: state.budgeted.rounds + 1 },
      };
      return withRound(withUsage(counted, event.usage), () => ({
        status: "replied",
        message,
        reasoning: message.reasoning_content ?? message.reasoning ?? "",
        content: message.content,
        calls: (message.tool_calls ?? []).map((call) => ({ id: call.id, ...call.function })),
        notes: event.problems.map((problem) => problem.message),
      }));
    }
    case "attempt-failed": {
      const retry =
        event.retryInMs === undefined ? undefined : { failure: event.failure, at: event.at + event.retryInMs };
      return withRound({ ...withUsage(state, event.usage), retry }, (round) => ({
        failedAttempts: round.failedAttempts + 1,
      }));
    }
    case "write":
      return withCall({ ...state, budgeted: { ...state.budgeted, writes: state.budgeted.writes + 1 } }, event.call, {
        idempotencyKey: event.idempotencyKey,
      });
    case "result":
      return withCall(state, event.call, { result: { content: event.content, source: event.source } });
    case "verdict":
      return withRound({ ...state, verdict: event.verdict }, () => ({ verdict: event.verdict }));
    case "ended":
      return { ...dropUnfinishedRound(state), ending: event.ending };
  }
}

/** Going on past one budget renews that one alone. Tokens and cost are one count. */
function renewed(budgeted: Timeline["budgeted"], budget: Budget): Timeline["budgeted"] {
  const key = (
    {
      maxRounds: "rounds",
      maxSeconds: "milliseconds",
      maxWrites: "writes",
      maxCostUsd: "spending",
      maxTokens: "spending",
    } as const
  )[budget];
  return { ...budgeted, [key]: FRESH_BUDGET[key] };
}

/** A turn that the server has refused would have every later request refused too. */
function withRefusedTurnWithdrawn({ entries, ending }: Timeline): Timeline["entries"] {
  const position = entries.findLastIndex((entry) => entry.kind === "user" || entry.message);
  const turn = entries[position];
  const wasRefused = ending?.kind === "failed" && ending.failure.status === 400;
  return wasRefused && turn?.kind === "user" ? entries.with(position, { ...turn, withdrawn: true }) : entries;
}

function newRound({ request, rounds, entries }: Timeline): Round {
  const isFirstReply = rounds === 0 && entries.every(({ kind }) => kind === "round");
  const prefilled = isFirstReply ? prefillOf(request.messages)?.content : undefined;
  const prefix = typeof prefilled === "string" ? prefilled : "";
  return { kind: "round", number: rounds + 1, prefix, notes: [], failedAttempts: 0, ...NOTHING_RECEIVED };
}

function addDelta(round: Round, { reasoning = "", content = "", calls: fragments }: Delta): Round {
  let { calls } = round;
  if (fragments) {
    const merged = [...calls];
    for (const { slot, id, name, arguments: args } of fragments) {
      const call = merged[slot] ?? { id: "", name: "", arguments: "" };
      merged[slot] = { id: id ?? call.id, name: name ?? call.name, arguments: call.arguments + args };
    }
    calls = merged;
  }
  return { ...round, reasoning: round.reasoning + reasoning, content: round.content + content, calls };
}

function withRound(state: Timeline, change: (round: Round) => Partial<Round>): Timeline {
  const round = lastRound(state);
  return round ? { ...state, entries: state.entries.with(-1, { ...round, ...change(round) }) } : state;
}

function withCall(state: Timeline, position: number, change: Partial<CallState>): Timeline {
  return withRound(state, ({ calls }) => ({
    calls: calls.map((call, index) => (index === position ? { ...call, ...change } : call)),
  }));
}

function withUsage(state: Timeline, usage: Usage | null | undefined): Timeline {
  if (!usage) return state;
  const spent = spendingOf(usage, state.request);
  const counted = {
    ...state,
    total: addSpending(state.total, spent),
    budgeted: { ...state.budgeted, spending: addSpending(state.budgeted.spending, spent) },
  };
  return withRound(counted, (round) => ({ spending: addSpending(round.spending ?? NOTHING_SPENT, spent) }));
}

function dropUnfinishedRound(state: Timeline): Timeline {
  const status = lastRound(state)?.status;
  return status === "waiting" || status === "streaming"
    ? withRound({ ...state, retry: undefined }, () => ({ status: "dropped" }))
    : state;
}
