import { t } from "@vscode/l10n";
import { DEFAULT_GUARD } from "../../../api/guard";
import type { StatementOf } from "../../code/syntax";
import type { CodeFix } from "../../reading";
import { type Check, type Frame, type Place, type Send, outwards } from "../flow/trace";
import { From, type Value, isResult, roleOf, slotOf } from "../flow/values";
import { headOf } from "../flow/words";
import { type LoopContext, type LoopReport, type LoopRule, onEveryPath } from "../rule";
import type { CodeWriter } from "../writer";

/** These end a loop from outside it. */
const DEADLINE =
  /AbortSignal\.timeout|asyncio\.timeout|\bwait_for\(|fail_after|move_on_after|signal\.alarm|Promise\.race/;
const ENDLESS = /^(itertools\.)?count\(/;

/** A request that is made again, with results, by a loop or by a function that calls itself. */
interface Repeat {
  trace: LoopContext["traces"][number];
  again: Send;
  loop?: Place;
  recursion?: Frame;
  checks: Check[];
}

export const loopUnbounded: LoopRule = {
  id: "loop-unbounded",
  check({ text, file, rounds, destinationOf, writer }) {
    const repeats = rounds.flatMap(({ trace, round }): Repeat[] => {
      const { send } = round;
      if (!send || destinationOf(round).target.kind !== "kimi") return [];
      const again = trace.sends.find(({ after, call }) => after === round && call === send.call);
      if (!again?.entries.some(({ value }) => isResult(value))) return [];
      const before = new Set(outwards(send.place));
      const loop = [...outwards(again.place)].find((place) => place.statement.kind === "loop" && before.has(place));
      const recursion = recursionIn(again.place.frame);
      const checks = trace.checks.slice(send.time, again.time);
      return recursion ? [{ trace, again, recursion, checks }] : loop ? [{ trace, again, loop, checks }] : [];
    });
    if (repeats.length === 0 || file.ask(setsDeadline)) return [];
    return onEveryPath(
      repeats,
      ({ loop, recursion }) => (loop?.statement ?? recursion?.call)?.start,
      (repeat) => judge(repeat, text, writer),
    );
  },
};

function setsDeadline(text: string): boolean {
  return DEADLINE.test(text);
}

function recursionIn(innermost: Frame): Frame | undefined {
  for (let frame: Frame | undefined = innermost; frame; frame = frame.caller)
    for (let outer = frame.caller; outer; outer = outer.caller)
      if (outer.call !== frame.call && outer.owner === frame.owner) return frame;
  return undefined;
}

function judge(repeat: Repeat, text: string, writer: CodeWriter): LoopReport | undefined {
  const { loop, recursion, again, checks } = repeat;
  const statement = loop?.statement.kind === "loop" ? loop.statement : undefined;
  const walked = statement?.each?.of;
  if (walked && !ENDLESS.test(text.slice(walked.start, walked.end))) return undefined;
  // If anything but a result comes last, the user has had a turn. A reminder that is written out is none.
  const last = again.entries.findLast(({ value }) => !isReminder(value))?.value;
  if (!last || !isResult(last) || checks.some((check) => mayLimit(check, repeat))) return undefined;
  const span = statement ?? recursion?.call;
  return (
    span && {
      severity: "warning",
      message: statement
        ? t(
            "Only the model can end this loop. If it keeps calling tools, the requests and their cost never stop. Cap the rounds.",
          )
        : t(
            "Only the model can end this recursion. If it keeps calling tools, the requests and their cost never stop. Cap the rounds.",
          ),
      span: headOf(text, span),
      fixes: () => (loop && statement ? cap(loop, statement, writer) : []),
    }
  );
}

function isReminder(message: Value): boolean {
  return /^(user|system)$/.test(roleOf(message) ?? "") && slotOf(message, "content")?.kind === "constant";
}

function mayLimit({ from, open, place, exit }: Check, { loop, again }: Repeat): boolean {
  // The heads of other loops count retries and calls.
  if (exit === "end" && place !== loop) return false;
  if (from & From.Counter && !(from & From.Size)) return true;
  const leaves =
    exit === "end" ||
    exit === "throw" ||
    (exit === "return" && (!loop || place.frame === loop.frame)) ||
    (exit === "break" && [...outwards(place)].find(({ statement }) => statement.kind === "loop") === loop);
  const guardsSend = [...outwards(again.place)].includes(place);
  const isOutsideModel = (from & (From.Size | From.Called)) !== 0 || (open && !(from & From.Model));
  return (leaves || guardsSend) && isOutsideModel;
}

function cap(place: Place, { body }: StatementOf<"loop">, writer: CodeWriter): CodeFix[] {
  const { layout, isPython } = writer;
  const loop = writer.statementAt(place);
  let first = body;
  while (first.kind === "block" && first.body[0] && (first === body || first.start === body.start))
    first = first.body[0];
  if (!loop || (!isPython && layout.text[body.start] !== "{") || first === body) return [];

  const rounds = writer.freshName("rounds");
  const { maxRounds } = DEFAULT_GUARD;
  const quote = writer.quoteNear(loop);
  const reason = `${quote}The model still calls tools after ${maxRounds} rounds.${quote}`;
  const end = writer.terminator(loop);
  const step = layout.indentAt(first.start).slice(layout.indentAt(loop.start).length);
  const edits = [
    writer.linesBefore(loop, [isPython ? `${rounds} = 0` : `let ${rounds} = 0${end}`]),
    writer.linesBefore(
      first,
      isPython
        ? [`${rounds} += 1`, `if ${rounds} > ${maxRounds}:`, `${step}raise RuntimeError(${reason})`]
        : [`if (++${rounds} > ${maxRounds}) throw new Error(${reason})${end}`],
    ),
  ];
  return edits.every((edit) => edit !== undefined)
    ? [{ title: t("Cap the loop at {0} rounds", maxRounds), safe: false, edits }]
    : [];
}
