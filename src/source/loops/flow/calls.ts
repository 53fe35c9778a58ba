/** Tells what a call is: a function of the file, a request, a builtin, a method, or something out of sight. */
import { type ExpressionOf, dottedPath } from "../../code/syntax";
import { callBuiltin } from "./builtins";
import { callDictMethod } from "./dicts";
import { callOutOfSight } from "./escapes";
import { evaluate } from "./expressions";
import { callDefined, classMember, invoke } from "./functions";
import { callListMethod } from "./list-methods";
import { asList, entriesOf } from "./lists";
import { readMember } from "./members";
import { GIVE_UP, type Run } from "./run";
import { callTextMethod } from "./text-methods";
import { type Dict, type Entry, From, NOTHING, type Value, dictOf, slotOf, textOf } from "./values";

export interface Call {
  syntax: ExpressionOf<"call">;
  /** As written, such as `client.chat.completions.create`. */
  path: string;
  receiver: Value;
  method: string | undefined;
  /** With spreads expanded, and without Python's keyword arguments. */
  args: Value[];
  entries: Entry[];
  keywords: Dict | undefined;
}

const BODY_KEYS = ["json", "body", "data", "content"];
/** The slot in which a future holds its result. */
const OUTCOME = "(result)";
const PATHS = new WeakMap<object, string>();

export function call(run: Run, syntax: ExpressionOf<"call">): Value {
  if (syntax.damaged) throw GIVE_UP;
  const { callee: written } = syntax;
  let path = PATHS.get(syntax);
  if (path === undefined) PATHS.set(syntax, (path = dottedPath(written)));
  const receiver = evaluate(run, written.kind === "member" ? written.object : written);
  const key = written.kind === "member" ? evaluate(run, written.key) : undefined;
  const method = key && (textOf(key) ?? "?");
  const entries: Entry[] = [];
  let keywords: Dict | undefined;
  for (const item of syntax.args) {
    const value = evaluate(run, item.value);
    // `dict(role=…)` is an object with keywords too, but ends with a bracket of its own.
    const areKeywords =
      item.value.kind === "object" && item.value.keywords && item.start === item.value.members[0]?.start;
    if (areKeywords && value.kind === "dict") keywords = value;
    else if (item.spread) entries.push(...entriesOf(run, value));
    else entries.push({ value });
  }

  const made: Call = { syntax, path, receiver, method, args: entries.map(({ value }) => value), entries, keywords };

  // A class that `type()` made stands for its instances.
  if (method === undefined && receiver.kind === "dict" && written.kind === "call") return receiver;
  const own = method === undefined ? receiver : definedMethod(run, made, method);
  if (own?.kind === "closure" || own?.kind === "class") return callDefined(run, own, made);
  return (
    send(run, made) ??
    callBuiltin(run, made) ??
    (method === undefined ? undefined : callMethod(run, made)) ??
    callOutOfSight(run, made, key && receiver.kind === "unknown" ? readMember(run, receiver, key, written) : receiver)
  );
}

function definedMethod(run: Run, { receiver, syntax }: Call, method: string): Value | undefined {
  if (receiver.kind === "class") return classMember(run, receiver, receiver, method, syntax);
  const held = slotOf(receiver, method);
  if (held?.kind === "closure" && !run.stage.isPython) return { ...held, self: held.self ?? receiver };
  return (
    held ??
    (receiver.kind === "dict" && receiver.class
      ? classMember(run, receiver.class, receiver, method, syntax)
      : undefined)
  );
}

function callMethod(run: Run, made: Call): Value | undefined {
  const { receiver, method, args, syntax } = made;
  if (method === "then" && args[0]) return invoke(run, args[0], [receiver], syntax);
  // What a pool of threads is given runs at once.
  const [task, ...given] = args;
  if (method === "submit" && task && run.stage.isPython)
    return dictOf({ [OUTCOME]: invoke(run, task, given, syntax) }, run.now);
  if (method === "map" && task?.kind === "closure" && given[0]?.kind === "list" && run.stage.isPython)
    return callListMethod(run, { ...made, receiver: given[0] });
  if (method === "result" && receiver.kind !== "unknown") return slotOf(receiver, OUTCOME) ?? receiver;
  if (method === "catch" || method === "finally" || (method === "bind" && receiver.kind === "closure")) return receiver;
  if (method === "finalMessage" && receiver.from & From.Response) return run.exchange.finalMessage(syntax);
  if (receiver.kind === "dict" && receiver.class && method !== "model_dump" && method !== "dict") return undefined;
  return callListMethod(run, made) ?? callDictMethod(run, made) ?? callTextMethod(run, made);
}

/** Any call that is given a request may send it. It has done so once the code reads `choices`. */
function send(run: Run, { syntax, path, args, keywords }: Call): Value | undefined {
  const isKnown = run.stage.isSend(syntax) || (path.includes("completions.") && /\.(create|parse|stream)$/.test(path));
  const request = requestIn(keywords) ?? requestIn(args[0]) ?? requestIn(args[1]) ?? requestIn(args[2]);
  const isPossible =
    request && (request.slots.has("model") || request.slots.has("tools")) && !/stringify|dumps|log|print/i.test(path);
  if (!isKnown && !isPossible) return undefined;
  const messages = asList(run, slotOf(request, "messages") ?? NOTHING);
  if (messages?.name !== undefined) run.historyNames.add(messages.name);

  return run.exchange.send(syntax, isKnown ? "direct" : "possible", request, path);
}

/** A request is given as it is, or as the body among the options of an HTTP client. */
function requestIn(given: Value | undefined, isBody = false): Dict | undefined {
  const value = given?.kind === "unknown" ? given.serialized : given;
  if (value?.kind !== "dict") return undefined;
  if (value.slots.has("messages")) return value;
  const key = isBody ? undefined : BODY_KEYS.find((each) => value.slots.has(each));
  return key === undefined ? undefined : requestIn(value.slots.get(key), true);
}
