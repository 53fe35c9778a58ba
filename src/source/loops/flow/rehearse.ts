/**
 * Rehearses the loops of a file: follows the code on paper against a scripted model that asks for two tools, and
 * records what is sent back. Nothing of the user's code is run, and all that the file does not show is unknown.
 */
import { HAS_TEXT } from "./exchange";
import { enter } from "./functions";
import type { Unit } from "./outline";
import { explore } from "./paths";
import { GIVE_UP, HALT, Run, Signal, type Stage } from "./run";
import type { Trace } from "./trace";
import { isResult, listIn } from "./values";
import { Words } from "./words";

type Play = Omit<Stage, "steering" | "steps">;

const STEPS_PER_ENTRY = 60_000;
/** A long file has room for more loops, but none takes seconds. */
const BASE_STEPS = 80_000;
const STEPS_PER_CHARACTER = 0.05;
/** Code that has shown nothing to judge after this many paths or steps is no loop that we can follow. */
const MOST_IDLE_PATHS = 6;
const MOST_IDLE_STEPS = 5000;
/** Up to here, trying every path costs too little to matter. */
const FREE_STEPS = 1500;

const STEERING =
  /\b(?:break|continue|return|yield|append|push|extend|insert|splice|slice|shift|pop|del|delete|role|id|index|arguments)\b|= ?(?:[Tt]rue|[Ff]alse)|tool_call|reasoning|:\s*\]/g;

export function rehearse(play: Play): Trace[] {
  const { outline } = play;
  const stage: Stage = { ...play, steering: new Words(play.text, STEERING), steps: 0 };
  let left = BASE_STEPS + STEPS_PER_CHARACTER * play.text.length;
  const whole = new Set<Unit>();
  return outline.entries().flatMap((unit) => {
    if (outline.onlyCalls(unit, whole)) {
      whole.add(unit);
      return [];
    }
    const allowed = (stage.steps = Math.min(left, STEPS_PER_ENTRY));
    const traces = rehearseUnit(stage, unit);
    left -= allowed - stage.steps;
    if (traces.some(({ sends }) => sends.some(({ entries }) => entries.some(({ value }) => isResult(value)))))
      whole.add(unit);
    return traces;
  });
}

function rehearseUnit(stage: Stage, unit: Unit): Trace[] {
  const traces: Trace[] = [];
  const allowed = stage.steps;
  let isTelling = false;
  const isWhole = explore((path) => {
    if (!isTelling && isHopeless(stage, unit, traces, allowed - stage.steps)) return "spent";
    const run = new Run(stage, path, unit);
    try {
      enter(run, unit);
      run.trace.kept = [...run.answered].flatMap((list) =>
        list.sent && list.home ? (listIn(list.home.read()) ?? []) : [],
      );
    } catch (signal) {
      if (!(signal instanceof Signal)) throw signal;
      if (signal === GIVE_UP || (signal === HALT && stage.steps <= 0)) return "spent";
    }
    run.trace.isTextless = path.outcomes.get(HAS_TEXT) === false;
    traces.push(run.trace);
    isTelling ||= run.answered.size > 0 || showsFault(run.trace);
    return run.answered.size > 0 ? "fruitful" : run.trace.rounds.some(({ send }) => send) ? "barren" : "lost";
  });
  for (const trace of traces) trace.partial = !isWhole;
  return traces;
}

function showsFault({ rounds, repairs }: Trace): boolean {
  return (
    repairs.length > 0 ||
    rounds.some(({ mergeFaults, joined, readsIndex }) => mergeFaults.length > 0 || (joined && !readsIndex))
  );
}

/** Whether to leave a unit that has shown nothing to judge so far. */
function isHopeless({ outline }: Stage, unit: Unit, traces: Trace[], steps: number): boolean {
  if (steps <= FREE_STEPS) return false;
  if (steps > MOST_IDLE_STEPS || traces.length >= MOST_IDLE_PATHS) return true;
  // Of code that builds no results only the merge is judged, and one right path clears it.
  const merges = traces.some(({ rounds }) => rounds.some(({ readsIndex }) => readsIndex));
  return merges && !outline.reach(unit, outline.mentionsOf("tool_call_id"));
}
