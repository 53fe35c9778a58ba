/** What a call does: to a list, to a request, or, for a function that we do not know, to all that it is given. */
import { hostOf, isMoonshotUrl } from "../../api/endpoints";
import { stringifyExact } from "../../api/json";
import { isFullyKnown } from "../../lint/data";
import type { Heap } from "./heap";
import { markJoined, spreadItems } from "./members";
import type { Observer, Sighting } from "./snapshot";
import { type ExpressionOf, dottedPath } from "./syntax";
import { type ListCell, type Slot, type Value, candidatesOf, contentsOf, gap, opaque, perhaps } from "./values";

export interface Call {
  syntax: ExpressionOf<"call">;
  /** What a method is called on, or else the function itself. */
  receiver: Value;
  method: string | undefined;
  /** With spreads expanded. */
  args: Slot[];
  /** The lists that were spread into the arguments. */
  sources: Set<ListCell>;
}

const CHAT_COMPLETIONS = /(^|\.)(completions\.(create|parse|stream|runTools)|createChatCompletion)$/;
const HTTP = /(^|\.)(fetch|post)$/;
const FOREIGN_CLIENTS: [RegExp, string][] = [
  [/\.messages\.(create|stream|parse|countTokens)$/, "Anthropic Messages"],
  [/(^|\.)ollama\.chat$/i, "Ollama"],
  [/\.responses\.(create|stream|parse)$/, "Responses API"],
];
const HARMLESS =
  /^(console\.\w+|(this\.)?log(ger)?\.(trace|debug|info|warn|error)|Math\.\w+|Date\.now|String|Number|Boolean|JSON\.parse|Array\.isArray|Object\.keys|structuredClone)$/;
const LIST_READERS = new Set(["join", "includes", "indexOf", "lastIndexOf", "toString", "keys"]);
const LIST_REARRANGERS = new Set(["pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "copyWithin"]);
const LIST_MAPPERS = new Set(["map", "flatMap", "reduce", "reduceRight", "with", "toSpliced"]);
const LIST_FILTERS = new Set(["filter", "toReversed", "toSorted"]);
const DEDUPLICATES = /uniq|dedup|distinct/i;
/** A tool's own HTTP client has a base URL too, which says nothing about the model. */
const MODEL_CLIENT = /openai|configuration|anthropic|groq|llm/i;
const BASE_URL_KEYS = ["baseURL", "baseUrl", "basePath"];
/** Larger data is not worth spelling out: only arguments and results are ever compared. */
const LARGEST_STRINGIFIED = 10_000;

export class Calls {
  /** The base URL of every model client that the file creates. */
  readonly clientUrls = new Set<string>();

  constructor(
    private readonly heap: Heap,
    private readonly observer: Observer,
  ) {}

  perform(call: Call): Value {
    const path = dottedPath(call.syntax.callee);
    const [first] = call.args;
    if (call.syntax.damaged) return this.unknownCall(call, path);
    if (path === "JSON.stringify" && first) return this.stringify(call, first.value);
    if (path === "Object.freeze" && first) return first.value;
    if (HARMLESS.test(path)) {
      if (path === "structuredClone" && first) markJoined(first.value);
      return opaque(call.syntax);
    }
    return this.listMethod(call) ?? this.send(call, path) ?? this.unknownCall(call, path);
  }

  private stringify({ syntax, args }: Call, value: Value): Value {
    const serialized = this.observer.observeNow(value);
    const isSpelledOut = args.length === 1 && serialized.size <= LARGEST_STRINGIFIED && isFullyKnown(serialized.data);
    const isRequest = value.kind === "object" && (value.state.slots.has("messages") || value.state.slots.has("model"));
    return isSpelledOut && !isRequest
      ? { kind: "constant", span: syntax, value: stringifyExact(serialized.data) }
      : { ...opaque(syntax), serialized };
  }

  private send({ syntax, receiver, args: [first, second] }: Call, path: string): Value | undefined {
    const foreignClient = FOREIGN_CLIENTS.find(([pattern]) => pattern.test(path))?.[1];
    const clientUrl = receiver.kind === "opaque" ? receiver.clientUrl : undefined;
    let sighting: Sighting | undefined;
    let url = clientUrl;
    if (first && (foreignClient || CHAT_COMPLETIONS.test(path))) {
      sighting = this.observer.observeNow(first.value);
    } else if (first && second && HTTP.test(path)) {
      const wrapped = this.member(second.value, "body") ?? this.member(second.value, "json");
      const body = wrapped ?? second.value;
      sighting = (body.kind === "opaque" ? body.serialized : undefined) ?? this.observer.observeNow(body);
      url = urlOf(first.value) ?? clientUrl;
    }
    if (!sighting) return undefined;
    sighting.sent = { call: syntax, bySdk: CHAT_COMPLETIONS.test(path), url, foreignClient };
    this.heap.epoch++;
    return opaque(syntax);
  }

  private member(object: Value, key: string): Value | undefined {
    return object.kind === "object" ? this.heap.read(object).slots.get(key)?.value : undefined;
  }

  private unknownCall({ syntax, receiver, method, args }: Call, path: string): Value {
    const baseUrl = args.flatMap(({ value }) => BASE_URL_KEYS.flatMap((key) => this.member(value, key) ?? []))[0];
    const clientUrl = baseUrl && urlOf(baseUrl);

    if (clientUrl !== undefined && (MODEL_CLIENT.test(path) || isMoonshotUrl(clientUrl)))
      this.clientUrls.add(clientUrl);
    for (const { value } of args) {
      if (value.kind === "list" && DEDUPLICATES.test(path)) value.history.derived ??= "filtered";
      // A table of test cases is no conversation.
      if (value.kind === "list" && method === "each") value.history.derived = "mapped";
      if (method === "concat" || syntax.damaged) markJoined(value);
      this.heap.escape(value);
    }
    if (method !== undefined) {
      markJoined(receiver);
      this.heap.escape(receiver);
    }
    this.heap.epoch++;
    return { kind: "opaque", span: syntax, candidates: [], clientUrl };
  }

  private listMethod(call: Call): Value | undefined {
    const { receiver, method, syntax, args } = call;
    if (method === "push" || method === "append") return this.push(call);
    if (method === undefined || (receiver.kind !== "list" && receiver.kind !== "opaque")) return undefined;
    if (LIST_REARRANGERS.has(method)) return this.rearrange(call, method);
    if (receiver.kind !== "list") return undefined;
    if (LIST_READERS.has(method)) return opaque(syntax);
    if (method === "concat" || (method === "slice" && args.length === 0)) return this.concat(call, receiver);

    if (method === "filter" && syntax.args[0]?.value.kind === "name" && syntax.args[0].value.name === "Boolean")
      return this.withoutFalsy(call, receiver);
    if (LIST_MAPPERS.has(method)) receiver.history.derived = "mapped";
    if (LIST_FILTERS.has(method)) receiver.history.derived ??= "filtered";

    // Methods such as map and find hand the items to other code, and leave the list as it is.
    const { items } = this.heap.read(receiver);
    this.observer.observeOnce(receiver);
    markJoined(receiver);
    this.heap.spend(items.length);
    if (method === "at")
      return perhaps(
        syntax,
        items.map(({ value }) => value),
      );
    for (const { value } of [...items, ...args]) this.heap.escape(value);
    this.heap.epoch++;
    return opaque(syntax);
  }

  private push({ syntax, receiver, args, sources }: Call): Value | undefined {
    if (receiver.kind === "constant" || receiver.kind === "object") return undefined;
    let list: ListCell;
    if (receiver.kind === "list") {
      list = receiver;
    } else {
      for (const candidate of receiver.candidates)
        if (candidate.kind === "list") this.heap.disturb(candidate, "append");
      list = receiver.tail ??= this.heap.list(syntax, receiver.span, [gap(receiver.span)]);
      this.heap.opaqueWrites++;
      // Whoever handed us the list still holds it.
      list.state.escaped = list.history.escapes = true;
    }
    const { items } = this.heap.change(list, "append");
    for (const slot of args) items.push(slot);
    for (const source of sources) list.history.sources.add(source);
    return opaque(syntax);
  }

  private rearrange({ syntax, receiver, args }: Call, method: string): Value {
    if (receiver.kind === "list") {
      const { items } = this.heap.read(receiver);
      const splice = asSplice(method, args, items);
      if (splice) {
        receiver.history.rearranged = true;
        const changed = this.heap.change(receiver, "rewrite").items;
        this.heap.spend(changed.length);
        const removed = changed.splice(splice.start, splice.count, ...splice.added);
        return perhaps(
          syntax,
          removed.map(({ value }) => value),
        );
      }
    }
    for (const list of contentsOf(receiver)) if (list.kind === "list") this.heap.disturb(list, "rewrite");
    for (const { value } of args) this.heap.escape(value);
    return opaque(syntax);
  }

  private withoutFalsy(call: Call, receiver: ListCell): Value {
    const copy = this.concat({ ...call, args: [] }, receiver);
    copy.state.items = copy.state.items.flatMap((slot) => {
      if (slot.value.kind === "constant") return slot.value.value ? slot : [];
      return slot.value.kind === "opaque" ? { ...slot, gap: true } : slot;
    });
    return copy;
  }

  private concat({ syntax, args, sources }: Call, receiver: ListCell): ListCell {
    const parts: Slot[] = [{ value: receiver, span: receiver.span }, ...args];
    const items = parts.flatMap((slot) =>
      slot.value.kind === "list" || slot.value.kind === "opaque"
        ? spreadItems(this.heap, { ...slot, entry: undefined }, sources)
        : [slot],
    );
    const joined = this.heap.list(syntax, syntax, items);
    joined.history.sources = sources;
    return joined;
  }
}

/** The same change as a splice at a known position, if there is one. */
function asSplice(
  method: string,
  args: Slot[],
  items: Slot[],
): { start: number; count: number; added: Slot[] } | undefined {
  if (method === "unshift") return { start: 0, count: 0, added: args };
  if (items.some((slot) => slot.gap)) return undefined;
  if (method === "pop" || method === "shift") return { start: method === "pop" ? -1 : 0, count: 1, added: [] };
  const [start, count] = args
    .slice(0, 2)
    .map(({ value }) => (value.kind === "constant" && typeof value.value === "number" ? value.value : undefined));
  return method === "splice" && start !== undefined && count !== undefined
    ? { start, count, added: args.slice(2) }
    : undefined;
}

/** A default counts as the value, and the known start of a string is enough once it holds the whole host. */
function urlOf(value: Value): string | undefined {
  const texts = candidatesOf(value).map((candidate) => (candidate.kind === "constant" ? String(candidate.value) : ""));
  if (value.kind === "opaque" && value.prefix !== undefined && /^https?:\/\/[^/]+\//.test(value.prefix))
    texts.push(value.prefix);
  return texts.find((text) => hostOf(text) !== undefined);
}
