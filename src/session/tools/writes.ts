/** Decides whether a write may run, so that none is made twice and none gets a stale answer. */
import { createHash } from "node:crypto";
import { t } from "@vscode/l10n";
import { isJsonObject, parseExact, stringifyExact } from "../../api/json";
import { canonical } from "../../guard/signature";
import type { Question } from "../../timeline/events";
import { type CallState, type Timeline, type Write, lastRound } from "../../timeline/state";

/** Never from chance, so that the same write has the same key after a crash. */
export function keyFor(call: CallState, fields: readonly string[] | undefined, { id, entries }: Timeline): string {
  const args = parseExact(call.arguments);
  const userTurn = entries.filter(({ kind }) => kind === "user").length;
  const identity = fields && isJsonObject(args) ? fields.map((field) => args[field] ?? null) : [userTurn, args];
  return createHash("sha256")
    .update(canonical(stringifyExact([id, call.name, identity])))
    .digest("hex")
    .slice(0, 32);
}

export function earlierWrite({ writes }: Timeline, idempotencyKey: string): Write | undefined {
  return writes.findLast((write) => write.idempotencyKey === idempotencyKey);
}

/** The result of an identical call in the same reply. */
export function twinResult(
  call: CallState,
  earlier: Write,
  fields: readonly string[] | undefined,
  timeline: Timeline,
): string | undefined {
  // In test, edit, test, the second test is no twin. Where the user has named what identifies a write, it is.
  const since = timeline.writes.slice(timeline.writes.lastIndexOf(earlier));
  if (!fields && since.some(({ name }) => name !== call.name)) return undefined;
  const isTwin = (other: CallState) =>
    other.idempotencyKey === earlier.idempotencyKey &&
    other.executionId === earlier.executionId &&
    canonical(other.arguments) === canonical(call.arguments);
  return lastRound(timeline)?.calls.some(isTwin) ? earlier.result : undefined;
}

export function reviewOf({ name, round, callId, result }: Write): Omit<Question, "call"> {
  const why =
    result === undefined
      ? t(
          "{0} was started in round {1} and did not finish, so it is not known what it did. It was not run again.",
          name,
          round,
        )
      : t(
          "{0} has already run with this idempotency key, in round {1} as the call {2}. It was not run again.",
          name,
          round,
          callId,
        );
  return { needs: "review", why, earlier: { round, callId, result } };
}
