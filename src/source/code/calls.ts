/** What a call does: to a list, to a request, in a helper, or, for a function that we do not know, to all that it is given. */
import { construct, methodOf } from "./classes";
import type { Call, Flow } from "./flow";
import { invoke } from "./functions";
import { callLibrary, callStringMethod } from "./library";
import { callListMethod } from "./lists";
import { markJoined, readMember } from "./members";
import { callDictMethod } from "./objects";
import { areTelling, mayHoldSettings } from "./relevance";
import { clientMadeBy, sendByHttp, sendBySdk } from "./sends";
import { type Value, byDefault, opaque, usualOf } from "./values";

const DEDUPLICATES = /uniq|dedup|distinct/i;

export function perform(flow: Flow, call: Call): Value {
  if (call.syntax.damaged) return callUnknown(flow, call);
  return (
    sendBySdk(flow, call) ??
    callDefinition(flow, call) ??
    callLibrary(flow, call) ??
    callStringMethod(flow, call) ??
    (flow.isPython ? callDictMethod(flow, call) : undefined) ??
    callListMethod(flow, call) ??
    sendByHttp(flow, call) ??
    callUnknown(flow, call)
  );
}

/** A function, method or class of this file, or of one that it imports. */
function callDefinition(flow: Flow, call: Call): Value | undefined {
  const { syntax, receiver, method, path, args, keywords } = call;
  const holder = usualOf(receiver)?.kind;
  const hasMethods =
    holder === "instance" || holder === "class" || holder === "imported" || (holder === "object" && !flow.isPython);
  const callee =
    method === undefined ? receiver : hasMethods ? readMember(flow, receiver, method, syntax.callee) : undefined;
  switch (callee?.kind) {
    case "function": {
      const result = invoke(flow, callee, call, syntax);
      // A method that gives nothing, or an empty list, is there to be overridden.
      const isEmpty =
        result?.kind === "list" ? result.state.items.length === 0 : result?.kind === "constant" && !result.value;
      return result && isEmpty && callee.home ? byDefault(syntax, result) : result;
    }
    case "class":
      // A class that has nothing to do with requests only holds on to what it is given.
      return areTelling(call) || mayHoldSettings(flow.text.slice(callee.span.start, callee.span.end))
        ? construct(flow, callee, syntax, call)
        : undefined;
    case "instance": {
      if (path !== "super") return undefined;
      const constructor = flow.isPython ? undefined : methodOf(callee, ({ role }) => role === "constructor");
      return constructor ? invoke(flow, constructor, call, syntax, true) : flow.isPython ? callee : undefined;
    }
    case "imported": {
      const result = callee.call(args.length > 0 || keywords !== undefined);
      if (result) callUnknown(flow, call);
      return result;
    }
    default:
      return undefined;
  }
}

function callUnknown(flow: Flow, call: Call): Value {
  const { heap } = flow;
  const { syntax, receiver, method, args, keywords, path } = call;
  const client = clientMadeBy(flow, call);
  for (const { value } of args) {
    if (value.kind === "list" && DEDUPLICATES.test(path)) value.history.derived ??= "filtered";
    // A table of test cases is no conversation.
    if (value.kind === "list" && (method === "each" || method === "parametrize")) value.history.derived = "mapped";
    if (method === "concat" || method === "chain" || syntax.damaged) markJoined(value);
    heap.escape(value);
  }
  if (keywords) {
    // What is passed to a client is judged as sent through it.
    if (receiver.kind === "client" && receiver.foreign)
      flow.observer.observeNow(keywords, "sdk").foreignClient = receiver.foreign;
    heap.escape(keywords);
  }
  if (method !== undefined) {
    markJoined(receiver);
    heap.escape(receiver);
  }
  heap.epoch++;
  return client ?? opaque(syntax);
}
