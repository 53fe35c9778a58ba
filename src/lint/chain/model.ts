/** The tool-call chain of a conversation: which result belongs to which call, and what went wrong between them. */
import { type Data, type DataList, type DataObject, type Path, field } from "../data";
import type { Location } from "../rule";

export interface Chain {
  messages: DataList;
  turns: Turn[];
  /** The turns with a call or a result that is not paired with a plain answer in the same turn. */
  unsettled: Turn[];
  calls: Call[];
  results: Result[];
}

/** One message that is no tool result, with the run of results that directly follows it. */
export interface Turn {
  /** -1 for the start of the list. */
  position: number;
  /** Absent at the start of the list, and where the message is not known. */
  message?: DataObject;
  calls: readonly Call[];
  /** It may make calls beyond those listed. */
  open: boolean;
  results: readonly Result[];
  /** `unknown`: what follows the run may hold more results. */
  endsOn: "message" | "unknown" | "end";
}

export interface Call {
  turn: Turn;
  index: number;
  data: Data;
  /** Undefined if it is missing, or of no use for pairing. */
  id: Data | undefined;
  /** The earlier call of the same turn that has the same id. */
  twinOf?: Call;
  /** The result that was meant for it, in place or not. */
  result?: Result;
  /** A result with an unknown id may be its answer. */
  mayBeAnswered: boolean;
}

export interface Result {
  turn: Turn;
  position: number;
  message: DataObject;
  id: Data | undefined;
  /**
   * `late` and `early` results name their call, but stand in another run. `uncertain` ones may well be right.
   * A `duplicate` has a `call` if its id was probably meant to be that call's.
   */
  fate: "answers" | "wrong-role" | "late" | "early" | "wrong-id" | "duplicate" | "orphan" | "uncertain";
  call?: Call;
  duplicateOf?: Result;
}

export function functionField({ data }: Pick<Call, "data">, key: "name" | "arguments"): Data | undefined {
  return field(field(data, "function"), key);
}

export function messagePath({ position }: Turn | Result, ...keys: Path): Path {
  return ["messages", position, ...keys];
}

export function callPath(call: Call, ...keys: Path): Path {
  return ["messages", call.turn.position, "tool_calls", call.index, ...keys];
}

/** A reader points at the nearest thing that is written if the id itself is missing. */
export function callIdAt(call: Call): Location {
  return { path: callPath(call, "id") };
}

export function resultIdAt(result: Result): Location {
  return { path: messagePath(result, result.message.tool_call_id === undefined ? "role" : "tool_call_id") };
}

/** The last message of a turn's run. What answers the turn goes directly after it. */
export function endOfRun(turn: Turn): Path {
  return messagePath(turn.results.at(-1) ?? turn);
}
