/** What one path through the code leaves behind. The rules read nothing else. */
import type { Statement } from "../../code/syntax";
import type { Span } from "../../origin";
import type { Scope } from "./scope";
import type { ScriptedCall } from "./script";
import type { Dict, Entry, List, Value } from "./values";

export interface Trace {
  /** The function, or the file, that was rehearsed. */
  entry: Span;
  sends: Send[];
  /** The replies that asked for tools. */
  rounds: Round[];
  /** Lists that took results and outlive the function, as they were when it returned. */
  kept: List[];
  checks: Check[];
  repairs: Span[];
  /** The code looks at the roles or ids of messages, as it must to cut between turns. */
  inspectsMessages: boolean;
  /** The reply with calls had no text, as most have none. */
  isTextless: boolean;
  /** Some other path of the same function was left out. */
  partial: boolean;
}

/** A statement that is running, and those around it, across calls. */
export interface Place {
  statement: Statement;
  scope: Scope;
  parent: Place | undefined;
  /** The call of the function that it is in. */
  frame: Frame;
}

export interface Frame {
  /** The function, or the file. */
  owner: Span;
  call?: Span;
  caller?: Frame;
  onYield?: (item: Value) => void;
  /** The length of a conversation has been tested. */
  measured?: boolean;
  /** The conversation that is being read from its end. */
  walkedBack?: List;
}

/** A place, with the variables that could be named there. */
export interface Vantage {
  place: Place;
  names: ReadonlyMap<string, Value>;
  /** The id of the call that was being worked on. */
  callId?: string;
}

export interface Placement {
  list: List;
  place: Place;
  /** Its item in a list literal. */
  item?: Span;
  /** For a result: before the walk over the calls, or else before the statement itself. */
  opening?: Vantage;
}

export interface Send {
  call: Span;
  /** What is called, as written. */
  path: string;
  place: Place;
  /** Its position among the checks. */
  time: number;
  /** `direct` goes to the API as it is. `wrapped` goes through code out of sight. `possible` may be no request. */
  route: "direct" | "wrapped" | "possible";
  request: Dict | undefined;
  messages: List | undefined;
  /** The messages at that moment. */
  entries: readonly Entry[];
  cuts: readonly Cut[];
  /** The latest round before it. */
  after: Round | undefined;
  /** It is made by the `.stream()` helper of the JavaScript SDK. */
  byStreamHelper: boolean;
}

export interface Round {
  /** A value that was born at this time, or later, is newer than the request. */
  since: number;
  /** Absent if the response came from out of sight. */
  send: Send | undefined;
  /** Where the code first reaches the response's `choices`. */
  read: Span;
  calls: ScriptedCall[];
  /** The reply in one piece, if the code asked for that. */
  message?: Dict;
  /** Where the code reaches the calls, or their fragments. */
  callsRead?: Span;
  streamed: boolean;
  readsIndex: boolean;
  /** The first assignment that joined two fragments of arguments. */
  joined?: Span;
  /** A call that may be a tool's, made while the reply was streaming. Unless `runsTool`, only its result can tell. */
  early?: { span: Span; runsTool: boolean };
  /** What was given to code out of sight since the reply, as `From` bits. */
  handed: number;
  /** `tool_calls[0]` and the like. */
  picked?: Span;
  detours: Detour[];
  mergeFaults: MergeFault[];
}

/** Something that steered the work on one call. */
export interface Detour {
  kind: "jump" | "catch" | "test";
  span: Span;
  callId: string;
}

export interface MergeFault {
  kind: "mixed" | "id" | "name" | "arguments" | "unmerged" | "unindexed" | "early";
  span: Span;
}

/** A cut that drops the start of a list, at a position that has nothing to do with its messages. */
export interface Cut {
  span: Span;
  source: List;
  hadResults: boolean;
}

/** A test that was made, or a call that may enforce a limit. */
export interface Check {
  from: number;
  /** The code alone does not tell its outcome. */
  open: boolean;
  place: Place;
  /** What one of its outcomes does. `end` is the end of the loop that it heads. */
  exit: "throw" | "return" | "break" | "end" | undefined;
}

export function* outwards(place: Place | undefined): Iterable<Place> {
  for (let next = place; next; next = next.parent) yield next;
}
