/**
 * Rehearses the loops of a file: follows the code on paper against a scripted model that asks for two tools, and
 * records what is sent back. Nothing of the user's code is run, and all that the file does not show is unknown.
 */
import type { Statement } from "../../code/syntax";
import type { Span } from "../../origin";
import { HAS_TEXT } from "./exchange";
import { enter } from "./functions";
import { Outline, type Unit } from "./outline";
import { explore } from "./paths";
import { GIVE_UP, HALT, Run, Signal, type Stage } from "./run";
import type { Trace } from "./trace";
import { holdsResults, listIn } from "./values";
import { Words } from "./words";

export interface Play {
  text: string;
  isPython: boolean;
  program: Statement[];
  isSend(call: Span): boolean;
  isDamaged(code: Span): boolean;
}

const STEPS_PER_ENTRY = 60_000;
/** With these, the time for a file grows no faster than the file. */
const BASE_STEPS = 120_000;
const STEPS_PER_CHARACTER = 2;

const STEERING =
  /\b(?:break|continue|return|yield|append|push|extend|insert|splice|slice|shift|pop|del|delete|role|id|index|arguments)\b|= ?(?:[Tt]rue|[Ff]alse)|tool_call|reasoning|:\s*\]/g;

export function rehearse(play: Play): Trace[] {
  const outline = new Outline(play.text, play.program);
  const stage: Stage = {
    ...play,
    outline,
    readsLines: play.text.includes("[DONE]"),
    steering: new Words(play.text, STEERING),
    steps: 0,
  };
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
    if (traces.some(({ sends }) => sends.some(({ messages }) => holdsResults(messages)))) whole.add(unit);
    return traces;
  });
}

function rehearseUnit(stage: Stage, unit: Unit): Trace[] {
  const traces: Trace[] = [];
  const isWhole = explore((path) => {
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
    return run.answered.size > 0 ? "fruitful" : run.trace.rounds.some(({ send }) => send) ? "barren" : "lost";
  });
  for (const trace of traces) trace.partial = !isWhole;
  return traces;
}
