import { t } from "@vscode/l10n";
import { faultInArguments } from "../flow/fragments";
import type { MergeFault, Round } from "../flow/trace";
import { From, carried, slotOf, textOf } from "../flow/values";
import { type LoopReport, type LoopRule, onEveryPath } from "../rule";
import type { Turn } from "../turns";

const MESSAGES: Record<MergeFault["kind"], () => string> = {
  mixed: () => t("The fragments of different calls are merged into one. Keep an entry for each fragment's index."),
  id: () =>
    t("A later fragment overwrites the call's id, which only the first fragment has. Store it only when it is there."),
  name: () =>
    t(
      "A later fragment overwrites the call's name, which only the first fragment has. Store it only when it is there.",
    ),
  arguments: () =>
    t("A later fragment replaces the arguments, which come in pieces. Append each piece to those before it."),
  unmerged: () =>
    t("Each fragment is taken for a whole call. Merge the fragments by their index, and join their arguments."),
  unindexed: () =>
    t(
      "These fragments are merged with no regard to their index, which alone tells the calls apart. Keep an entry for each index.",
    ),
  early: () =>
    t(
      "This uses a call before its stream has ended, when its arguments may be incomplete. Run tools after the last chunk.",
    ),
};

export const loopMismergesStream: LoopRule = {
  id: "loop-mismerges-stream",
  check({ rounds, turns }) {
    const turnOf = new Map(turns.map((turn) => [turn.round, turn]));
    const merges = rounds
      .filter(({ round }) => round.streamed && round.callsRead)
      .map(({ trace, round }) => ({ trace, round, turn: turnOf.get(round), fault: faultOf(round, turnOf.get(round)) }));
    // Where a tool runs early, the paths on which it does not run are no excuse.
    const early = rounds.flatMap(({ round }) =>
      round.early &&
      (round.early.runsTool || turnOf.get(round)?.results.some(({ value }) => carried(value) & From.Early))
        ? reportOf(round.mergeFaults.find(({ kind }) => kind === "early") ?? { kind: "early", span: round.early.span })
        : [],
    );
    const others = onEveryPath(
      merges,
      ({ round, turn, fault }) => (fault || round.joined || turn?.calls?.length ? round.callsRead?.start : undefined),
      ({ round, fault = disregardOfIndex(round) }) => fault && reportOf(fault),
    );
    return [...early, ...others];
  },
};

function reportOf({ kind, span }: MergeFault): LoopReport {
  return { severity: "warning", message: MESSAGES[kind](), span };
}

/** A forced tool makes one call. Where the SDK gives the whole message, the code's own join is only for show. */
function disregardOfIndex({ readsIndex, joined, calls, message }: Round): MergeFault | undefined {
  return joined && !readsIndex && calls.length > 1 && !message ? { kind: "unindexed", span: joined } : undefined;
}

/** What was seen while the fragments were stored, or else what shows in the messages. */
function faultOf(round: Round, turn: Turn | undefined): MergeFault | undefined {
  const [seen] = round.mergeFaults;
  if (seen || !turn) return seen;
  const { calls = [], results } = turn;
  const read = round.callsRead ?? round.read;

  const ids = [
    ...calls.map((call) => call.slots.get("id")),
    ...results.map(({ value }) => value.slots.get("tool_call_id")),
  ];
  if (calls.some((call) => call.from & From.Fragment && !call.slots.has("id"))) return { kind: "unmerged", span: read };
  for (const id of ids)
    if (id?.kind === "constant" && !id.value && id.from & From.Fragment)
      return id.stored ? { kind: "id", span: id.stored } : { kind: "unmerged", span: read };
  for (const call of calls) {
    const fault = faultInArguments(round, slotOf(call.slots.get("function"), "arguments"));
    if (fault) return fault;
  }
  const keepsOnlyLast = round.calls.length > 1 && calls.length === 1 && textOf(ids[0]) === round.calls.at(-1)?.id;
  return keepsOnlyLast && !round.readsIndex ? { kind: "mixed", span: round.joined ?? read } : undefined;
}
