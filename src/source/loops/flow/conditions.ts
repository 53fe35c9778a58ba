/** Whether a test holds: by its values where they are known, and else by the path's choice. */
import type { Expression } from "../../code/syntax";
import type { Span } from "../../origin";
import { evaluate } from "./expressions";
import { noteInspection } from "./lists";
import type { Run } from "./run";
import type { Check } from "./trace";
import { From, type Value, isGap, listIn } from "./values";

/** What hangs on a test. */
export interface Stakes {
  likely: boolean;
  matters: boolean;
  /** Whether it also does while no reply with calls is being handled. */
  mattersBetweenRounds?: boolean;
  exit?: Check["exit"];
  /** Nothing but a line in a log hangs on it, so it is no limit. */
  onlyLogs?: boolean;
}

export const LIKELY: Stakes = { likely: true, matters: true };

export function holds(run: Run, test: Expression, stakes: Stakes): boolean {
  if (test.kind === "operation" && test.operator === "not" && test.operands[0])
    return !holds(run, test.operands[0], { ...stakes, likely: !stakes.likely });
  if (test.kind === "logical" && test.operator !== "nullish") {
    const first = holds(run, test.left, stakes);
    if (first !== (test.operator === "or")) return holds(run, test.right, stakes);
    // The part that is not reached on this path may be the one that finds a safe place to cut.
    if (run.frame.measured) noteInspection(run, test.right);
    return first;
  }

  const value = evaluate(run, test);
  const known = truthOf(run, value);
  if (!stakes.onlyLogs)
    run.trace.checks.push({ from: value.from, open: known === undefined, place: run.place, exit: stakes.exit });
  if (value.from & From.Size) run.frame.measured = true;
  return known ?? isTruthy(run, value, test, stakes);
}

export function isTruthy(run: Run, value: Value, site: Span, stakes: Stakes): boolean {
  const known = truthOf(run, value);
  if (known !== undefined) return known;
  const { likely, mattersBetweenRounds = false } = stakes;
  const matters = run.exchange.isInRound ? stakes.matters : mattersBetweenRounds;
  if (matters) run.detour("test", site);
  const [key, negated] = value.kind === "unknown" ? [value.key, value.negated === true] : [run.source(site), false];
  if (stakes.matters && !matters) run.path.gates.add(key);
  return run.path.decide(key, likely !== negated, matters) !== negated;
}

/** Undefined if the code does not tell. */
export function truthOf(run: Run, value: Value): boolean | undefined {
  if (value.kind === "constant") return Boolean(value.value);
  const list = listIn(value);
  if (list && !run.stage.isPython) return true;
  if (list?.entries.some((entry) => !isGap(entry.value))) return true;
  if (value.kind === "list") return value.entries.length === 0 ? false : undefined;
  if (value.kind === "unknown") return value.truthy;
  if (value.kind !== "dict" || !run.stage.isPython || value.class || value.slots.size > 0) return true;
  return value.open ? undefined : false;
}

export function negationOf(run: Run, value: Value, site: Span): Value {
  const known = truthOf(run, value);
  if (known !== undefined) return { kind: "constant", value: !known, from: value.from };
  const same = value.kind === "unknown" ? value : run.unknown(site);
  return Object.assign(run.unknown(same.key, same.from), { negated: !same.negated });
}
