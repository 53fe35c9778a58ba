/** The methods of strings, as far as they keep an id, change it, or steer the reading of a stream. */
import type { Call } from "./calls";
import { joinText } from "./list-methods";
import { entriesOf } from "./lists";
import type { Run } from "./run";
import { changeOf } from "./script";
import { From, type Value, carriedByAll, constant, isNothing, textOf } from "./values";

const KEEPS_TEXT = /^([lr]?strip|trim(Start|End)?|toString|encode|decode)$/;
const CHANGES_TEXT =
  /^(replace(All)?|sub(str(ing)?)?|r?split|r?partition|lower|upper|to(Lower|Upper)Case|remove(pre|suf)fix|format|pad\w+|concat)$/;
const TESTS_TEXT = /^((starts|ends)[wW]ith|includes|match|test|indexOf|find|count|is[a-z]+)$/;

/** Undefined if it is no such method. */
export function callTextMethod(run: Run, call: Call): Value | undefined {
  const { receiver, method = "", args, syntax } = call;
  const [first] = args;
  if (receiver.kind === "constant" && isNothing(receiver)) return constant(undefined, receiver.from);
  if (receiver.kind === "constant" && method === "join" && first)
    return joinText(run, entriesOf(run, first), receiver, call);
  if (receiver.kind !== "constant" && receiver.kind !== "unknown") return undefined;
  const from = receiver.from | carriedByAll(args);
  if (KEEPS_TEXT.test(method)) return first?.kind === "unknown" ? first : receiver;
  if (method === "format" && first && /^\{0?\}$/.test(textOf(receiver) ?? "")) return first;
  if (CHANGES_TEXT.test(method)) return run.unknown(syntax, from | changeOf(receiver));
  // The parts of a text that was split.
  if (receiver.from & From.Altered && /^(pop|at|join)$/.test(method)) return run.unknown(syntax, from);
  if (!TESTS_TEXT.test(method) && receiver.kind !== "constant") return undefined;
  if (textOf(first)?.includes("[DONE]")) return constant(run.exchange.hasStreamEnded, From.Model);
  // Every line of the scripted stream is data.
  if (receiver.from & From.Response && textOf(first)?.startsWith("data")) return constant(true, From.Model);
  return first?.kind === "closure" ? undefined : run.unknown(syntax, from);
}
