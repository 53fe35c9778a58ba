/**
 * What the stand-in for the model answers. Ids, names, arguments and reasoning are marks: strings that no code
 * contains, so that they are recognised wherever they end up, also after they were joined or used as keys.
 */
import { type Dict, From, type Value, constant, dictOf, listOf } from "./values";

const MARK = "\u{E000}";
const LONE_MARK = /^\u{E000}[^;]*;$/u;
const ARGUMENT_MARKS = /\u{E000}(head|tail)(\d+\.\d+);/gu;

export interface ScriptedCall {
  id: string;
  name: string;
  /** The two fragments of its arguments. */
  head: string;
  tail: string;
}

export function scriptCalls(round: number, count: number): ScriptedCall[] {
  return Array.from({ length: count }, (_, index) => {
    const mark = (what: string) => `${MARK}${what}${round}.${index};`;
    return { id: mark("id"), name: mark("name"), head: mark("head"), tail: mark("tail") };
  });
}

const THOUGHTS = [`${MARK}think;`, `${MARK}more;`];
export const WHOLE_REASONING = THOUGHTS.join("");
export const WHOLE_TEXT = `${MARK}text;`;

export function isMarked(value: unknown): value is string {
  return typeof value === "string" && value.includes(MARK);
}

/** What cutting or replacing makes of a text. From one that an id was joined into, it may take just that id out again. */
export function changeOf(text: Value): number {
  const isJoined = text.kind === "constant" && isMarked(text.value) && !LONE_MARK.test(text.value);
  return isJoined ? From.Altered | From.Called : From.Altered;
}

/** The same for every call and round, so that a path treats them alike. */
export function withoutNumbers(marked: string): string {
  return marked.replace(/\d+\.\d+;/g, "");
}

/** Undefined for text that holds no arguments. */
export function stateOfArguments(text: string): "whole" | "partial" | "mixed" | undefined {
  const marks = [...text.matchAll(ARGUMENT_MARKS)];
  if (marks.length === 0) return undefined;
  if (new Set(marks.map(([, , call]) => call)).size > 1) return "mixed";
  return marks.map(([, part]) => part).join() === "head,tail" ? "whole" : "partial";
}

const said = (value: string | number | null, from = 0) => constant(value, From.Model | from);
const finishReason = (calls: ScriptedCall[]) => said(calls.length > 0 ? "tool_calls" : "stop");

export function scriptMessage(calls: ScriptedCall[], content: Value, reasoning: string, born: number): Dict {
  const from = From.Model | From.Reply;
  const members = { role: said("assistant"), content, reasoning_content: said(reasoning, From.Reasoning) };
  const message = dictOf(members, born, from);
  const wire = calls.map(({ id, name, head, tail }, index) => {
    const details = { name: said(name, From.Name), arguments: said(head + tail, From.Arguments) };
    const call = { index: said(index), id: said(id, From.Id), type: said("function") };
    return dictOf({ ...call, function: dictOf(details, born, From.Model) }, born, From.Model);
  });
  if (calls.length > 0) message.slots.set("tool_calls", listOf(wire, from));
  return message;
}

export function scriptChoices(calls: ScriptedCall[], message: Dict): Value {
  const choice = dictOf({ index: said(0), message, finish_reason: finishReason(calls) }, message.born, From.Model);
  return listOf([choice], From.Model);
}

/** The `choices` of each chunk, in the order of Kimi's recorded streams. Each is made when it is asked for. */
export function scriptChunks(calls: ScriptedCall[], hasText: boolean, born: number): (() => Value)[] {
  const piece = (members: Record<string, Value>) => dictOf(members, born, From.Model | From.Fragment);
  const fragment = (index: number, details: Record<string, Value>, opening: Record<string, Value> = {}) => ({
    tool_calls: listOf(
      [piece({ index: said(index, From.Fragment), ...opening, function: piece(details) })],
      From.Model,
    ),
  });
  const args = (text: string) => ({ arguments: said(text, From.Arguments | From.Fragment) });
  const thoughts = calls.length > 0 ? [...THOUGHTS, ""] : [];
  const deltas: (() => Record<string, Value>)[] = [
    () => ({ role: said("assistant"), content: said("") }),
    ...thoughts.map((text) => () => ({ reasoning_content: said(text, From.Reasoning) })),
    ...(hasText ? [() => ({ content: said(WHOLE_TEXT) })] : []),
    ...calls.flatMap(({ id, name, head, tail }, index) => [
      () =>
        fragment(
          index,
          { name: said(name, From.Name | From.Fragment), ...args("") },
          { id: said(id, From.Id | From.Fragment), type: said("function") },
        ),
      () => fragment(index, args(head)),
      () => fragment(index, args(tail)),
    ]),
  ];
  return [...deltas.map((delta) => () => chunkOf(delta(), born)), () => chunkOf({}, born, finishReason(calls))];
}

export function chunkOf(delta: Record<string, Value>, born: number, finish: Value = said(null)): Value {
  const choice = { index: said(0), delta: dictOf(delta, born, From.Model), finish_reason: finish };
  return listOf([dictOf(choice, born, From.Model)], From.Model);
}
