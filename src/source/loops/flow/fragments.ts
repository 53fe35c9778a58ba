/** Watches what becomes of the fragments of streamed calls. */
import type { Span } from "../../origin";
import type { Run } from "./run";
import { stateOfArguments } from "./script";
import type { MergeFault, Round } from "./trace";
import { From, type Value, carried, textOf } from "./values";

/** A variable may be a scratch copy of one fragment, so only a member, given as `slot`, counts as overwritten. */
export function noteStore(
  run: Run,
  slot: { before?: Value; name: string } | undefined,
  value: Value,
  span: Span,
): Value {
  const round = run.exchange.streaming;
  if (!round || !(carried(value) & From.Fragment)) return value;
  const state = stateOfArguments(textOf(value) ?? "");
  if (state === "whole") round.joined ??= span;
  const kind = state === "mixed" && /arg/i.test(slot?.name ?? "") ? state : slot?.before && lossIn(slot.before, value);
  if (kind) round.mergeFaults.push({ kind, span });
  return value.kind === "constant" ? { ...value, stored: span } : value;
}

/** What was collected before the rehearsal is unknown, so such a join never shows as whole arguments. */
export function noteJoin(run: Run, before: Value, piece: Value, span: Span): void {
  const round = run.exchange.streaming;
  if (round && before.kind === "unknown" && before.from & From.Arguments && isFragment(piece)) round.joined ??= span;
}

function lossIn(before: Value, after: Value): MergeFault["kind"] | undefined {
  if (before === after || after.kind === "unknown") return undefined;
  const [was, is] = [textOf(before) ?? "", textOf(after) ?? ""];
  if (stateOfArguments(was) === "partial" && stateOfArguments(is) === "partial" && !is.includes(was))
    return "arguments";
  if (before.kind === "constant" && !before.value) return undefined;
  const lost = carried(before) & ~carried(after);
  return lost & From.Id ? "id" : lost & From.Name ? "name" : undefined;
}

/** A piece that has not been merged with the others yet. */
export function isFragment(value: Value): boolean {
  return value.kind === "dict"
    ? (value.from & From.Fragment) !== 0
    : stateOfArguments(textOf(value) ?? "") === "partial";
}

/** What is wrong with arguments that the code takes for complete. */
export function faultInArguments(round: Round, value: Value | undefined): MergeFault | undefined {
  const state = stateOfArguments(textOf(value) ?? "");
  if (value?.kind !== "constant" || state === undefined || state === "whole") return undefined;
  const kind = state === "mixed" ? state : value.stored ? "arguments" : "unmerged";
  return { kind, span: value.stored ?? round.callsRead ?? round.read };
}
