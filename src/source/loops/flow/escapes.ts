/** What a call may do when its code is not followed. Whatever it could put right silences the rules. */
import type { Call } from "./calls";
import { faultInArguments } from "./fragments";
import { invoke } from "./functions";
import { hasMore, pumping } from "./iteration";
import { REPAIR_LIBRARY } from "./outline";
import { HALT, type Run } from "./run";
import { handlerFor, raise } from "./statements";
import {
  type Closure,
  From,
  type List,
  type Value,
  carried,
  carriedByAll,
  isConversation,
  listIn,
  roleOf,
  slotOf,
} from "./values";

/** These show or measure what they are given, and keep nothing. */
const ONLY_LOOKS =
  /(^|[._])(p?print\w*|console|log(ger|ging)?|debug\w*|warn\w*|echo|stdout|stderr|display\w*|render\w*|show\w*|count\w*|estimate\w*|repr|type|sum|round|float|Math|sleep|\w*Error|\w*Exception)([._A-Z]|$)/;
/** These may keep what they are given, but do not change it. */
const ONLY_KEEPS = /(^|[._])(save|persist|write|dump|emit|trace|record|notify|enqueue|on|set|callback)([._A-Z]|$)/;
const INVENTS = /uuid|random|nanoid|token_hex|(generate|gen|make|new|create)_?\w*id$/i;
const TELLS_TIME = /(^|\.)(now|time|time_ns|monotonic|perf_counter|getTime|Date)$/;
const ENFORCES = /guard|budget|limit|deadline|abort|cancel/i;
/** A function that is looked up by a computed key, or that says so. */
const RUNS_TOOL = /\w\.\?$|(^|\.)_?(run|exec|execute|call|invoke|dispatch)_?(tool|function)?_?(call)?$/i;
const APPENDS = /\.(append|extend|push)\(/;
export const EXITS = /^((sys|os|process|Deno)\._?)?(exit|quit)$|^st\.(stop|rerun)$/;

/** The traits of a result that come from what went in. The others describe one step alone. */
const PASSED_ON = ~(From.Early | From.Altered | From.Invented | From.Fragment | From.Role | From.Size);

/** From now on the list may hold anything. */
export function expose(run: Run, list: List, from: number): void {
  list.shared = true;
  list.cuts = undefined;
  list.entries.push({ value: run.gap(from | From.Model) });
}

/** For a function of another file or a package. */
export function callOutOfSight(run: Run, call: Call, callee: Value): Value {
  const { path, receiver, syntax } = call;
  const given = call.keywords ? [...call.args, ...call.keywords.slots.values()] : call.args;
  const from = carriedByAll(given) | (call.keywords?.from ?? 0);
  if (EXITS.test(path)) throw HALT;
  if (TELLS_TIME.test(path)) return run.unknown(syntax, From.Invented | From.Counter);
  if (INVENTS.test(path) && !(from & From.Id))
    return Object.assign(run.unknown(syntax, From.Invented), { truthy: true });
  // Whatever its name, a function that is given both may put the one in the other.
  const mayAppend =
    given.some((value) => !listIn(value) && carried(value) & From.Reply) && given.some((value) => listIn(value));
  if (ONLY_LOOKS.test(path) && !mayAppend) {
    run.exchange.hand(from);
    const measures = given.map(listIn).some((list) => list && isConversation(list));
    return run.unknown(syntax, measures ? From.Size : from & PASSED_ON);
  }
  const module = callee.kind === "unknown" ? (callee.module ?? "") : "";
  // A function of the project's own may do anything under such a name.
  if (REPAIR_LIBRARY.test(module) && !module.startsWith(".")) return repair(run, call, from);
  if (path === "require")
    return Object.assign(run.unknown(syntax), { module: run.source(syntax.args[0] ?? syntax).slice(1, -1) });

  run.exchange.hand(receiver.kind === "dict" && receiver.class ? from | carried(receiver) : from);
  if (mayAppend || !ONLY_KEEPS.test(path)) {
    for (const value of given) release(run, value, from, 0);
    // A method that we cannot see may add what it is given to its owner's history.
    if (call.method !== undefined && from & (From.Id | From.Reply)) release(run, receiver, from, 1);
  }
  const fromReceiver = call.method === undefined ? callee.from : carried(receiver);
  const results = given.map((value) =>
    value.kind === "closure" ? callBack(run, value, call, fromReceiver) : undefined,
  );
  for (const value of given) if (value.kind === "generator") value.drain(() => undefined);
  // A wrapper that retries or times a request returns its response.
  const response = results.find((result) => result && carried(result) & (From.Response | From.Reply));
  if (response) return response;
  if (fromReceiver & From.Response && !(from & From.Arguments))
    return run.unknown(syntax, /read|iter/i.test(call.method ?? "") ? fromReceiver & ~From.Reply : fromReceiver);
  return passOver(
    run,
    call,
    from | fromReceiver | carriedByAll(results.filter((result) => result !== undefined)),
    true,
  );
}

/** For any call that is not followed, and so may be a tool's. */
export function passOver(run: Run, call: Call, from: number, canThrow: boolean): Value {
  const { trace, exchange, place } = run;
  const { syntax } = call;
  const round = trace.rounds.at(-1);
  if (syntax.statement && ENFORCES.test(call.path))
    trace.checks.push({ from: From.Counter, open: true, place, exit: "throw" });
  if (from & From.Repaired && run.repair) trace.repairs.push(run.repair);
  let early = 0;
  if (round && exchange.streaming && from & From.Arguments && from & (From.Parsed | From.Name)) {
    if (!round.early?.runsTool) round.early = { span: syntax, runsTool: RUNS_TOOL.test(call.path) };
    early = From.Early;
  } else if (round?.streamed && !exchange.streaming) {
    for (const value of call.args) {
      const fault = faultInArguments(round, value);
      // A bare fragment may be on its way to be merged.
      if (fault && fault.kind !== "unmerged") round.mergeFaults.push(fault);
    }
  }
  if (canThrow && from & From.Arguments && run.working && !syntax.statement) mayThrow(run, call);
  return run.unknown(syntax, (from & PASSED_ON) | From.Called | early);
}

/** Takes the path on which a tool or the parsing of its arguments fails, if the code is written to go on from there. */
export function mayThrow(run: Run, { syntax }: Call, errors?: RegExp): void {
  // How often a loop around the call tries again is not known.
  const isRetried = run.working !== undefined && run.exchange.pumps.length > run.working.pumps;
  const handler = isRetried ? undefined : handlerFor(run, errors);
  if (handler && run.path.decide(`throws ${syntax.start}`, false, true)) raise(run, handler);
}

function repair(run: Run, { syntax }: Call, from: number): Value {
  const isToolOutput = from & From.Called && from & (From.Parsed | From.Name) && !(from & From.Repaired);
  // While a reply streams, completing its arguments is a way to show them.
  const isRepair = from & From.Arguments && !isToolOutput && !run.exchange.streaming;
  if (isRepair) run.repair = syntax;
  return run.unknown(syntax, isRepair ? from | From.Repaired : from & PASSED_ON);
}

function release(run: Run, value: Value, from: number, depth: number): void {
  const list = listIn(value);
  if (list) {
    const mayGrow =
      list.entries.length === 0 || from & From.Fragment || list.entries.some((entry) => roleOf(entry.value));
    if (isConversation(list) || mayGrow) expose(run, list, from);
  } else if (value.kind === "dict" && !(value.from & From.Model)) {
    if (depth === 0 && !value.class) {
      value.open = true;
      value.from |= from & From.Fragment ? from : 0;
    }
    if (depth < 2 && !slotOf(value, "role"))
      for (const slot of value.slots.values()) release(run, slot, from, depth + 1);
  } else if (value.kind === "unknown" && depth < 2 && !(value.from & From.Model)) {
    for (const member of value.members?.values() ?? []) release(run, member, from, depth + 1);
  }
}

/** A callback is taken to run once, or once for each chunk if it reads them. */
function callBack(run: Run, callback: Closure, { syntax, path }: Call, from: number): Value | undefined {
  const { outline } = run.stage;
  // Other code can call it again at any time.
  for (const list of [...run.scope.names().values()].map(listIn))
    if (
      list?.name !== undefined &&
      outline.mentionsOf(list.name).occurIn(callback.syntax) &&
      APPENDS.test(run.source(callback.syntax))
    )
      list.shared = true;
  // A handler or a test that holds a whole loop is rehearsed on its own.
  if (
    run.trace.sends.length === 0 &&
    ["choices", "tool_call_id"].every((word) => outline.reach(callback.syntax, outline.mentionsOf(word)))
  )
    return undefined;
  const given = () => [0, 1].map((index) => run.unknown(`${path}(${index})`, from & (From.Model | From.Response)));
  if (!outline.reach(callback.syntax, outline.mentionsOf("delta"))) return invoke(run, callback, given(), syntax);
  pumping(run, (pump) => {
    const { progress } = run.exchange;
    pump.chunk = undefined;
    invoke(run, callback, given(), syntax);
    return hasMore(run, pump, progress) && !run.exchange.hasStreamEnded;
  });
  return undefined;
}
