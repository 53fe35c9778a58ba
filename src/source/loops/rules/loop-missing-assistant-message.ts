import { t } from "@vscode/l10n";
import { type Span, contains } from "../../origin";
import type { CodeFix } from "../../reading";
import type { TextEdit } from "../../write/entries";
import { Verbatim } from "../../write/print";
import { WHOLE_REASONING, WHOLE_TEXT } from "../flow/script";
import { type Place, type Round, type Vantage, outwards } from "../flow/trace";
import { From, type Value, listIn, roleOf, slotOf, textOf } from "../flow/values";
import { type LoopReport, type LoopRule, loopKeyOf, onEveryPath, spanOfMember } from "../rule";
import { type Message, type Turn, isDirect, isShared } from "../turns";
import type { CodeWriter } from "../writer";

export const loopMissingAssistantMessage: LoopRule = {
  id: "loop-missing-assistant-message",
  check: ({ turns, writer }) =>
    onEveryPath(
      turns,
      // That a reply with text is appended does not help one without.
      ({ trace, round, results }) => (results.length > 0 ? `${loopKeyOf(round)} ${trace.isTextless}` : undefined),
      (turn) => judge(turn, writer),
    ),
};

function judge(turn: Turn, writer: CodeWriter): LoopReport | undefined {
  const { round, results, replies, messages } = turn;
  const [first] = results;
  if (!first || turn.obscured || !isDirect(turn)) return undefined;
  // Without an id it may be another protocol's result, which pairs by order.
  if (!first.value.slots.has("tool_call_id")) return undefined;
  if (round.handed & From.Reply && isShared(turn)) return undefined;
  const [late] = replies;
  if (late && late.index < first.index) return undefined;
  const span = first.value.literal ?? first.placed?.place.statement;
  if (!span) return undefined;

  const bare = late
    ? undefined
    : messages.findLast(({ value, index }) => index < first.index && roleOf(value) === "assistant");
  const other = late?.placed?.place.statement ?? bare?.value.literal;
  return {
    severity: "error",
    message: late
      ? t(
          'The reply that asked for this result is appended only after it, so Kimi answers 400 "tool_call_id is not found". Append the reply first.',
        )
      : bare
        ? t(
            'The assistant message before this result has no tool_calls, so Kimi answers 400 "tool_call_id is not found". Append the whole reply.',
          )
        : t(
            'The reply that asked for this result is not appended, so Kimi answers 400 "tool_call_id is not found". Append the assistant message before its results.',
          ),
    span: spanOfMember(first.value, "tool_call_id") ?? span,
    related: [
      other
        ? { span: other, message: late ? t("The reply is appended here.") : t("This message leaves the calls out.") }
        : { span: round.callsRead ?? round.read, message: t("The calls come from here.") },
    ],
    replaces: [{ rule: "orphan-tool-result", span }],
    fixes() {
      const fix = bare ? appendWhole(bare, first, round, writer) : insert(first, late, round, writer);
      return fix ? [fix] : [];
    },
  };
}

function appendWhole(
  { value: { literal, vantage, slots }, placed }: Message,
  result: Message,
  round: Round,
  writer: CodeWriter,
): CodeFix | undefined {
  const isPlain = [...slots.keys()].every((key) => /^(role|content|reasoning_content)$/.test(key));
  const reply = literal && vantage && isPlain ? replyAt(vantage, literal, round, writer) : undefined;
  if (!literal || reply === undefined || writer.layout.commentsIn(literal).length > 0) return undefined;
  const edits = [{ start: literal.start, end: literal.end, text: reply }];
  const guard = placed && guardOnText(placed.place, result, writer);
  if (guard) {
    const { statement } = placed.place;
    edits.unshift({ start: guard.start, end: statement.start, text: "" });
    edits.push({ start: statement.end, end: guard.end, text: "" });
  }
  return { title: t("Append the whole reply"), safe: false, edits };
}

/** An `if` that holds nothing but the append, and so leaves out a reply that has calls and no text. */
function guardOnText(append: Place, result: Message, { text, layout }: CodeWriter): Span | undefined {
  const branch = [...outwards(append)].find(
    ({ statement, frame }) => statement.kind === "branch" && frame === append.frame,
  )?.statement;
  if (branch?.kind !== "branch" || contains(branch, result.placed?.place.statement ?? branch)) return undefined;
  const head = text.slice(branch.start, append.statement.start);
  const isAlone =
    /^if\W+[\w.?[\]"']*(content|text)[\s"'\]):{]*$/.test(head) &&
    /^[\s;}]*$/.test(text.slice(append.statement.end, branch.end));
  return isAlone && layout.commentsIn(branch).length === 0 ? branch : undefined;
}

function insert(
  { value, placed }: Message,
  late: Message | undefined,
  round: Round,
  writer: CodeWriter,
): CodeFix | undefined {
  const opening = placed?.opening;
  const reply = opening && value.literal && replyAt(opening, value.literal, round, writer);
  if (!placed || !opening || reply === undefined) return undefined;
  const edits: (TextEdit | undefined)[] = [];
  if (placed.item && opening.place.statement === placed.place.statement) {
    if (late) return undefined;
    edits.push(writer.entryBefore(placed.item, reply));
  } else {
    const lists = [placed.list, placed.list.sources?.[0]];
    const history = lists
      .map((list) => list && writer.nameOf(opening, (named) => listIn(named) === list))
      .find((name) => name !== undefined);
    const statement = writer.statementAt(opening.place);
    if (history === undefined || !statement) return undefined;
    const append = `${history}.${writer.isPython ? "append" : "push"}(${reply})${writer.terminator(statement)}`;
    const moved = late && movable(late, opening, writer);
    if (late && !moved) return undefined;
    edits.push(writer.linesBefore(statement, [append]), ...(moved ? [moved] : []));
  }
  if (!edits.every((edit) => edit !== undefined)) return undefined;
  return {
    title: late ? t("Move the assistant message before its results") : t("Insert assistant message"),
    safe: false,
    edits,
  };
}

/** In another block, the late append may also serve the replies that have no calls. */
function movable({ placed }: Message, opening: Vantage, writer: CodeWriter): TextEdit | undefined {
  const statement = placed?.place.statement;
  const block = placed?.place.parent?.statement;
  if (statement?.kind !== "expression" || statement.value.kind !== "call" || placed?.item) return undefined;
  const [only, another] = statement.value.args;
  const isSibling = block?.kind === "block" && block.body.some(({ start }) => start === opening.place.statement.start);
  const isAtTop = placed?.place.frame === opening.place.frame && placed.place.parent === opening.place.parent;
  return only && !only.spread && !another && (isSibling || isAtTop) ? writer.withoutLines(statement) : undefined;
}

/** Code for the reply: the message itself, one that the code has built, or one made of the pieces of a stream. */
function replyAt(vantage: Vantage, sample: Span, round: Round, writer: CodeWriter): string | undefined {
  const areCalls = (value: Value | undefined) => {
    const entries = listIn(value)?.entries ?? [];
    const isWhole = (call: Value) => slotOf(call, "type") && slotOf(slotOf(call, "function"), "arguments");
    return round.calls.every(({ id }, index) => {
      const call = entries[index]?.value;
      return call && textOf(slotOf(call, "id")) === id && isWhole(call);
    });
  };
  // An instance of the code's own class cannot be sent as it is.
  const isReply = (value: Value) =>
    value.kind === "dict" && !value.class && roleOf(value) === "assistant" && areCalls(slotOf(value, "tool_calls"));
  const whole =
    writer.nameOf(vantage, (value) => isReply(value) && value !== round.message) ?? writer.nameOf(vantage, isReply);
  const calls = whole === undefined ? writer.nameOf(vantage, areCalls) : undefined;
  if (calls === undefined) return whole;

  const holding = (text: string) => writer.nameOf(vantage, (value) => textOf(value) === text);
  const pieces = { content: holding(WHOLE_TEXT), reasoning_content: holding(WHOLE_REASONING), tool_calls: calls };
  const members = Object.entries(pieces).flatMap(([key, code]) =>
    code === undefined ? [] : [[key, new Verbatim(code)] as const],
  );
  return writer.object(sample, { role: "assistant", ...Object.fromEntries(members) });
}
