import { t } from "@vscode/l10n";
import type { Budget } from "../api/guard";
import { parseExact } from "../api/json";
import { NOTHING_SPENT, addSpending, spendingOf, totalTokens } from "../api/usage";
import { type ChatRequest, type Usage, prefixOf } from "../api/wire";
import type { Delta } from "../stream/accumulator";
import { afterEdit } from "./edits";
import type { SessionEvent } from "./events";
import { withFragments } from "./fragments";
import { withProgress } from "./progress";
import {
  type CallState,
  EMPTY_TIMELINE,
  FRESH_BUDGET,
  type Round,
  type Timeline,
  lastRound,
  modelTableOf,
} from "./state";

type EventOf<Type> = Extract<SessionEvent, { type: Type }>;

const NOTHING_RECEIVED = {
  status: "waiting",
  reasoning: "",
  content: "",
  calls: [],
  fragments: undefined,
  requestId: undefined,
  selfRepeat: undefined,
} as const;

/** The same as `reduce` on each event, and much quicker on a long session: adjacent deltas are taken as one. */
export function reduceAll(before: Timeline, events: readonly SessionEvent[]): Timeline {
  let state = before;
  let deltas: Delta[] = [];
  for (const [index, event] of events.entries()) {
    if (event.type !== "deltas") {
      state = reduce(state, event);
      continue;
    }
    for (const delta of event.deltas) deltas.push(delta);
    if (events[index + 1]?.type === "deltas") continue;
    state = reduce(state, { ...event, deltas });
    deltas = [];
  }
  return state;
}

/** Pure. Entries that an event does not touch keep their identity, so the panel need not draw them again. */
export function reduce(before: Timeline, event: SessionEvent): Timeline {
  // Time spent waiting for the user, or between a crash and a resume, is not the session's.
  const isWorking = !before.ending && event.type !== "resumed";
  const milliseconds = before.budgeted.milliseconds + (isWorking ? event.at - before.lastEventAt : 0);
  const state: Timeline = { ...before, lastEventAt: event.at, budgeted: { ...before.budgeted, milliseconds } };

  switch (event.type) {
    case "started": {
      const { id, title, folder, source, rules, models, endpoint, guard, at } = event;
      const request = parseExact(event.request) as ChatRequest;
      const origin = { title, folder, source, rules, models };
      return { ...EMPTY_TIMELINE, ...origin, id, endpoint, guard, request, startedAt: at, lastEventAt: at };
    }
    case "restarted":
      return {
        ...state,
        request: parseExact(event.request) as ChatRequest,
        guard: event.guard,
        entries: [],
        rounds: 0,
        budgeted: FRESH_BUDGET,
        repeatsFrom: 0,
        verdict: undefined,
        ending: undefined,
      };
    case "resumed":
      return {
        ...atRest(state),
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
    case "edited":
      return afterEdit(state, event.entry, event.edit) ?? state;
    case "hold-writes":
      return { ...state, holdWrites: event.on };
    case "servers":
      return { ...state, servers: event.servers };
    case "request":
      if (state.retry) return withRound({ ...state, retry: undefined }, () => NOTHING_RECEIVED);
      return { ...state, entries: [...state.entries, newRound(state)] };
    case "response":
      return withRound(state, () => ({ requestId: event.requestId }));
    case "deltas":
      return withRound(state, (round) => afterDeltas(round, event.deltas));
    case "self-repeat":
      return withRound(state, () => ({ selfRepeat: event.repeat }));
    case "reply":
      return afterReply(state, event);
    case "attempt-failed": {
      const { failure, retryInMs } = event;
      const retry = retryInMs === undefined ? undefined : { failure, at: event.at + retryInMs };
      return withRound({ ...withUsage(state, event.usage), retry }, ({ attempts, requestId }) => ({
        attempts: [...attempts, { failure, requestId }],
      }));
    }
    case "output":
      return withRound(state, () => ({ output: { problem: event.problem } }));
    case "read":
      return withCall(state, event.call, { executionId: event.executionId, runningSince: event.at });
    case "write":
      return afterWrite(state, event);
    case "result":
      return afterResult(state, event);
    case "verdict":
      return withRound({ ...state, verdict: event.verdict }, (round) => ({
        verdict: event.verdict,
        calls: withProgress(round, state.entries.slice(0, -1)),
      }));
    case "ended":
      return { ...atRest(state), ending: event.ending };
    default:
      throw new Error(t("It is not a session event."));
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
  const prefix = isFirstReply ? prefixOf(request.messages) : "";
  const untried = { problems: [], attempts: [] };
  return { kind: "round", number: rounds + 1, prefix, ...untried, ...NOTHING_RECEIVED };
}

function afterDeltas(round: Round, deltas: readonly Delta[]): Partial<Round> {
  let { reasoning, content } = round;
  for (const delta of deltas) {
    reasoning += delta.reasoning ?? "";
    content += delta.content ?? "";
  }
  const fragments = deltas.flatMap((delta) => delta.calls ?? []);
  if (fragments.length === 0) return { status: "streaming", reasoning, content };
  const calls = [...round.calls];
  for (const { slot, index, id, name, arguments: args } of fragments) {
    const call = calls[slot] ?? { id: "", name: "", arguments: "", slot, index };
    calls[slot] = { ...call, id: id ?? call.id, name: name ?? call.name, arguments: call.arguments + args };
  }
  return { status: "streaming", reasoning, content, calls, fragments: withFragments(round.fragments, fragments) };
}

function afterReply(state: Timeline, { message, finishReason, usage, problems }: EventOf<"reply">): Timeline {
  const counted = {
    ...state,
    rounds: state.rounds + 1,
    budgeted: { ...state.budgeted, rounds: state.budgeted.rounds + 1 },
  };
  return withRound(withUsage(counted, usage), (round) => {
    // The message has its calls in index order, whichever of them started first.
    const streamed = round.calls.toSorted((a, b) => (a.index ?? a.slot ?? 0) - (b.index ?? b.slot ?? 0));
    return {
      status: "replied",
      message,
      finishReason,
      reasoning: message.reasoning_content ?? message.reasoning ?? round.reasoning,
      content: message.content,
      calls: (message.tool_calls ?? []).map((call, index) => ({ ...streamed[index], id: call.id, ...call.function })),
      contextTokens: usage ? totalTokens(spendingOf(usage, state.request)) : undefined,
      problems,
    };
  });
}

function afterWrite(state: Timeline, { call: position, idempotencyKey, executionId, at }: EventOf<"write">): Timeline {
  const round = lastRound(state);
  const call = round?.calls[position];
  if (!call) return state;
  const write = { idempotencyKey, executionId, name: call.name, round: round.number, callId: call.id };
  const budgeted = { ...state.budgeted, writes: state.budgeted.writes + 1 };
  const recorded = { ...state, budgeted, writes: [...state.writes, write] };
  return withCall(recorded, position, { idempotencyKey, executionId, runningSince: at });
}

function afterResult(state: Timeline, { call: position, content, source, at }: EventOf<"result">): Timeline {
  const call = lastRound(state)?.calls[position];
  if (!call) return state;
  const milliseconds = call.runningSince === undefined ? undefined : at - call.runningSince;
  const answered = withCall(state, position, { result: { content, source }, runningSince: undefined, milliseconds });
  if (call.idempotencyKey === undefined) return answered;

  const index = state.writes.findLastIndex(
    (write) => write.idempotencyKey === call.idempotencyKey && write.executionId === call.executionId,
  );
  const write = state.writes[index];
  if (!write || source === "unknown" || source === "reused") return answered;
  if (source !== "refused") return { ...answered, writes: state.writes.with(index, { ...write, result: content }) };
  // A tool that could not be started has written nothing.
  const budgeted = { ...state.budgeted, writes: Math.max(0, state.budgeted.writes - 1) };
  return { ...answered, budgeted, writes: state.writes.toSpliced(index, 1) };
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
  const spent = spendingOf(usage, state.request, modelTableOf(state));
  const counted = {
    ...state,
    total: addSpending(state.total, spent),
    budgeted: { ...state.budgeted, spending: addSpending(state.budgeted.spending, spent) },
  };
  return withRound(counted, (round) => ({ spending: addSpending(round.spending ?? NOTHING_SPENT, spent) }));
}

/** Nothing streams or runs any more. */
function atRest(state: Timeline): Timeline {
  const round = lastRound(state);
  if (round?.status === "waiting" || round?.status === "streaming")
    return withRound({ ...state, retry: undefined }, () => ({ status: "dropped" }));
  const running = round?.calls.findIndex((call) => call.runningSince !== undefined) ?? -1;
  return running < 0 ? state : withCall(state, running, { runningSince: undefined });
}
