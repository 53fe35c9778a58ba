/** What the functions of the standard libraries, and of the usual settings and command-line packages, do. */
import { stringifyExact } from "../../api/json";
import { isFullyKnown } from "../../lint/data";
import { contains } from "../origin";
import { makeDefaults, newInstance, settle, writeField } from "./classes";
import { type Outcome, compute } from "./conditions";
import { parseEmbedded } from "./embedded-json";
import type { Call, Flow } from "./flow";
import { invoke } from "./functions";
import { itemOf, joinLists } from "./lists";
import { listOfSome, markJoined, readAt, writeMember } from "./members";
import { assignMembers, deepCopy, mergeObjects, optionOf, orElse } from "./objects";
import { scalarsIn } from "./operators";
import type { Scalar } from "./syntax";
import { UNSURE, type Value, byDefault, candidatesOf, constant, keyOf, opaque, stringsOf } from "./values";

/** These keep nothing and change nothing. */
const HARMLESS =
  /^(console\.\w+|Math\.\w+|Date\.now|Boolean|Array\.isArray|Object\.keys|print|(\w+\.)?p?print\w*|len|isinstance|hasattr|repr|bool|type|range|any|all|time\.\w+|json\.dump)$|(^|\.)_?(log|logger|logging)(\.(trace|debug|info|warn|warning|error|exception|critical|success|log))?$/i;
const READS_ENVIRONMENT = /^(os\.(getenv|environ\.get)|Deno\.env\.get)$/;
const DECLARES_DEFAULT = /^((pydantic\.|dataclasses\.|attrs?\.)?[Ff]ield|typer\.(Option|Argument))$/;
/** Larger data is not worth spelling out: only arguments and results are ever compared. */
const LARGEST_STRINGIFIED = 10_000;

const toNumber = (value: Scalar): Outcome =>
  typeof value === "number" || /^-?[\d.]+$/.test(String(value)) ? Number(value) : UNSURE;
const toInteger = (value: Scalar): Outcome => (/^-?\d+$/.test(String(value)) ? Number(value) : UNSURE);
const toText = (value: Scalar): Outcome => (typeof value === "string" ? value : UNSURE);
const CONVERSIONS = new Map(
  Object.entries({
    float: toNumber,
    Number: toNumber,
    parseFloat: toNumber,
    int: toInteger,
    parseInt: toInteger,
    str: toText,
    String: toText,
  }),
);

const lower = (text: string) => text.toLowerCase();
const trim = (text: string, characters?: string) => (characters === undefined ? text.trim() : UNSURE);
const STRING_METHODS = new Map<string, (text: string, other?: string) => Outcome>(
  Object.entries({
    lower,
    toLowerCase: lower,
    strip: trim,
    trim,
    rstrip: (text: string, characters?: string) =>
      characters === "/" ? text.replace(/\/+$/, "") : trim(text, characters),
    includes: (text: string, part?: string) => (part === undefined ? UNSURE : text.includes(part)),
  }),
);

/** Undefined for a function that we do not know. */
export function callLibrary(flow: Flow, call: Call): Value | undefined {
  const { path, syntax, args, keywords } = call;
  const [first, second, third] = args.map((slot) => (slot.gap ? opaque(slot.span) : slot.value));
  if (HARMLESS.test(path)) {
    // What is written only to be logged is no request.
    for (const value of [keywords, ...args.map((slot) => slot.value)])
      if (value?.kind === "object" && contains(syntax, value.span)) value.followed = "used";
    return opaque(syntax);
  }
  if (READS_ENVIRONMENT.test(path))
    return orElse(
      syntax,
      { ...opaque(syntax), variable: keyOf(first) },
      second ?? optionOf(flow, call, ["default"])?.value,
    );
  if (flow.isPython && DECLARES_DEFAULT.test(path)) return declaredDefault(flow, call, first);
  const convert = CONVERSIONS.get(path);
  if (convert) return first ? compute(syntax, [first], convert) : opaque(syntax);
  if (!first) return callCommandLine(flow, call);

  switch (path) {
    case "JSON.stringify":
    case "json.dumps":
    case "orjson.dumps":
      return stringify(flow, call, first);
    case "JSON.parse":
    case "json.loads":
      return parseEmbedded(flow, first) ?? opaque(syntax);
    case "Object.freeze":
    case "Promise.resolve":
    case "asyncio.run":
    case "textwrap.dedent":
      return first;
    case "structuredClone":
    case "copy.deepcopy":
      return deepCopy(flow, syntax, first);
    case "list":
    case "tuple":
    case "set":
    case "frozenset":
    case "Set":
    case "Array.from":
    case "copy.copy":
      if (first.kind === "object") return path === "copy.copy" ? mergeObjects(flow, syntax, [first]) : opaque(syntax);
      return second ? undefined : first.kind === "list" ? joinLists(flow, syntax, args) : first;
    case "enumerate":
    case "reversed":
    case "sorted":
    case "zip": {
      for (const { value } of args)
        for (const list of markJoined(value)) if (path !== "enumerate") list.history.derived ??= "filtered";
      const items = args.map(({ value, span }) => itemOf(flow, value, span));
      // Items come alone or in tuples.
      const { tail } = listOfSome(flow.heap, syntax, items);
      return listOfSome(flow.heap, syntax, tail ? [...items, tail] : items);
    }
    case "dict":
      return mergeObjects(flow, syntax, keywords ? [first, keywords] : [first]);
    case "Object.assign":
      if (first.kind === "object") assignMembers(flow, first, args.slice(1));
      else if (first.kind === "instance") makeDefaults(flow, first);
      else return undefined;
      return first;
    case "getattr":
      return second && orElse(syntax, readAt(flow, first, second, syntax), third);
    case "setattr":
      if (first.kind === "instance" && keyOf(second) === undefined) makeDefaults(flow, first);
      else writeMember(flow, first, keyOf(second), args[2]);
      return opaque(syntax);
    case "useState":
    case "React.useState": {
      if (stringsOf(first).length === 0) return undefined;
      const state = [byDefault(syntax, first), opaque(syntax)];
      return flow.heap.list(
        syntax,
        syntax,
        state.map((value) => ({ value, span: syntax })),
      );
    }
    case "require":
      return flow.load(keyOf(first) ?? "", syntax) ?? opaque(syntax);
    default:
      return callCommandLine(flow, call);
  }
}

/** Undefined if it is no method of a string that we know something about. */
export function callStringMethod(flow: Flow, { syntax, receiver, method = "", args }: Call): Value | undefined {
  if (receiver.kind === "opaque" && receiver.serialized && method === "encode") return receiver;
  if (stringsOf(receiver).length === 0) return undefined;
  if (method === "encode") return receiver;
  const [first, second] = args.map(({ value }) => value);
  // A pattern that is replaced by nothing takes a slash off the end of a URL.
  if (
    method === "replace" &&
    first?.kind === "opaque" &&
    keyOf(second) === "" &&
    /^\/\\\/\+?\$\/$/.test(flow.text.slice(first.span.start, first.span.end))
  )
    return compute(syntax, [receiver], (text) => String(text).replace(/\/+$/, ""));
  const edge = /^(starts|ends)with$/i.exec(method)?.[1];
  if (edge && first && !second) {
    const fits = (text: Scalar, part: Scalar) =>
      String(text)[edge === "starts" ? "startsWith" : "endsWith"](String(part));
    const parts = scalarsIn(flow, first);
    return parts
      ? compute(syntax, [receiver], (text) => parts.some((part) => fits(text, part)))
      : compute(syntax, [receiver, first], fits);
  }
  const apply = STRING_METHODS.get(method);
  if (!apply) return receiver.kind === "constant" ? opaque(syntax) : undefined;
  return compute(syntax, first ? [receiver, first] : [receiver], (text, other) =>
    typeof text === "string" && (other === undefined || typeof other === "string") ? apply(text, other) : UNSURE,
  );
}

function stringify(flow: Flow, { syntax, args }: Call, value: Value): Value {
  const serialized = flow.observer.observeNow(value, "raw");
  const isSpelledOut = args.length === 1 && serialized.size <= LARGEST_STRINGIFIED && isFullyKnown(serialized.data);
  const isRequest = value.kind === "object" && (value.state.slots.has("messages") || value.state.slots.has("model"));
  return isSpelledOut && !isRequest
    ? constant(syntax, stringifyExact(serialized.data))
    : { ...opaque(syntax), serialized };
}

function declaredDefault(flow: Flow, call: Call, first: Value | undefined): Value {
  const { syntax, keywords } = call;
  const factory = keywords?.state.slots.get("default_factory")?.value;
  const made = factory?.kind === "function" ? invoke(flow, factory, { args: [] }, syntax, true) : undefined;
  const value = made ?? keywords?.state.slots.get("default")?.value ?? first;
  return value ? byDefault(syntax, value) : opaque(syntax);
}

/** The defaults of argparse and commander. All the parsers of a file are taken for one. */
function callCommandLine(flow: Flow, call: Call): Value | undefined {
  const { method, syntax, args, keywords } = call;
  if (method === "parse_args" || method === "opts") {
    const options = newInstance(flow, syntax);
    for (const [name, value] of flow.options)
      writeField(flow, options, name, { value: byDefault(syntax, value), span: syntax });
    settle(flow, options);
    return options;
  }
  if (method !== "add_argument" && method !== "option") return undefined;
  const flag = args.map(({ value }) => /--([\w-]+)/.exec(keyOf(value) ?? "")?.[1]).find((name) => name !== undefined);
  const spelled = flow.isPython
    ? flag?.replaceAll("-", "_")
    : flag?.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
  const option = (name: string) => keywords?.state.slots.get(name)?.value;
  const name = keyOf(option("dest")) ?? spelled;
  const value = flow.isPython ? option("default") : args.length > 2 ? args.at(-1)?.value : undefined;
  const isScalar = value && candidatesOf(value).every(({ kind }) => kind === "constant");
  // argparse passes a default that is a string through the option's type.
  const isConverted = option("type") && stringsOf(value).some((each) => toNumber(each.value) !== UNSURE);
  if (name !== undefined && isScalar) flow.options.set(name, isConverted ? compute(syntax, [value], toNumber) : value);
  return opaque(syntax);
}
