/** Finds the requests, bare lists and lone tools in any data, however deep they lie. */
import { isMoonshotUrl } from "../api/endpoints";
import { modelFamily } from "../api/models";
import {
  type Data,
  type DataList,
  type DataObject,
  type Gap,
  type Path,
  Unknown,
  isList,
  isObject,
  possibleStrings,
} from "../lint/data";
import { isMessage, isToolDefinition } from "../lint/shapes";
import { type Surroundings, isKimi } from "../lint/target";
import { isMcpTool, mcpTools } from "./json/formats";

type Around = Pick<Surroundings, "url" | "models">;

export interface Discovery {
  /** What the rules are given. Where `messages` or `tools` can be only one list, it is that list. */
  request: DataObject;
  body: DataObject;
  /** The object, list or lone tool that was found, and its path from the root. */
  value: DataObject | DataList;
  path: Path;
  /** Turns a path in `request` into one from the root. */
  fromRoot(path: Path): Path;
  around: Around;
  /** It is the list of an MCP server's tools. */
  mcpTools?: boolean;
}

export interface Search {
  /** What is named outside the data. */
  around?: Around;
  /** The root is known to be a request, whatever it holds. */
  rootIsRequest?: boolean;
  /** Also finds the lists of an MCP server's tools. */
  mcp?: boolean;
  /** Is shown each string outside a request or a message that is long enough to hold one. The trail changes afterwards. */
  onString?(content: string, trail: Path, around: Around): void;
}

const MODEL_KEYS = new Set(["model", "modelId", "model_id", "modelName", "model_name", "gen_ai.request.model"]);
const URL_KEYS = new Set(["baseURL", "baseUrl", "base_url", "api_base", "url", "uri", "endpoint"]);
/** What these hold looks like a tool definition, and is none. */
const SKIPPED_KEYS = new Set(["tool_calls", "tool_choice", "lens"]);
/** In a request, these are the rules' to judge, and hold no further requests. */
const JUDGED_KEYS = new Set(["messages", "tools", "functions", "response_format"]);
/** An app's record of a conversation has one of these, and no request does. */
const RECORD_KEYS = ["title", "createdAt", "created_at", "updatedAt", "updated_at", "lastUpdated", "usage"];
const SHORTEST_REQUEST = '{"model":"k3","messages":[]}'.length;

/** Data read from code can hold one object in many places. With `visited`, each is searched once. */
export function discover(root: Data, visited?: Set<object>, search: Search = {}): Discovery[] {
  const finder = new Finder(visited, search);
  const { url, models } = search.around ?? {};
  finder.visit(root, url === undefined && models === undefined ? {} : { url, models }, false);
  return finder.found;
}

class Finder {
  readonly found: Discovery[] = [];
  private readonly trail: (string | number)[] = [];

  constructor(
    private readonly visited: Set<object> | undefined,
    private readonly search: Search,
  ) {}

  /** `isProse` is set within requests and messages, whose strings may quote a request but send none. */
  visit(value: Data | Gap, around: Around, isProse: boolean): void {
    if (typeof value !== "object" || value === null || this.visited?.has(value)) return;
    this.visited?.add(value);
    if (value instanceof Unknown)
      value.candidates.forEach((candidate, index) => this.descend(index, candidate, around, isProse));
    else if (isList(value)) this.visitList(value, around, isProse);
    else if (isObject(value)) this.visitObject(value, around, isProse);
  }

  private descend(step: string | number, value: Data | Gap | undefined, around: Around, isProse: boolean): void {
    const isText = typeof value === "string" && !isProse && value.length >= SHORTEST_REQUEST;
    if (!isText && (typeof value !== "object" || value === null)) return;
    this.trail.push(step);
    if (isText) this.search.onString?.(value, this.trail, around);
    else this.visit(value, around, isProse);
    this.trail.pop();
  }

  private add(value: Discovery["value"], request: DataObject, around: Around, within: (path: Path) => Path): Discovery {
    const path = [...this.trail];
    const body = isObject(value) && !isToolDefinition(value) ? value : request;
    const found = { request, body, value, path, around, fromRoot: (inner: Path) => [...path, ...within(inner)] };
    this.found.push(found);
    return found;
  }

  private visitList(list: DataList, around: Around, isProse: boolean): void {
    if (this.search.mcp && (this.trail.at(-1) ?? "tools") === "tools" && list.some(isMcpTool)) {
      const { request, within } = mcpTools(list);
      this.add(list, request, around, within).mcpTools = true;
      return;
    }
    const key = list.some(isMessage) ? "messages" : list.some(isToolDefinition) ? "tools" : undefined;
    if (key) this.add(list, { [key]: list }, around, (path) => (path[0] === key ? path.slice(1) : [-1]));
    list.forEach((item, index) => {
      if (!key || !(isMessage(item) || isToolDefinition(item))) this.descend(index, item, around, isProse);
    });
  }

  private visitObject(object: DataObject, outer: Around, isProse: boolean): void {
    if (isToolDefinition(object)) {
      this.add(object, { tools: [object] }, outer, (path) => (path[0] === "tools" ? path.slice(2) : [-1]));
      return;
    }
    const around = surroundingsOf(object, outer);
    const messages = onlyList(object.messages);
    const tools = onlyList(object.tools);
    const isFound = (this.search.rootIsRequest === true && this.trail.length === 0) || isRequest(object, around);
    if (isFound) {
      const isAsWritten = (messages ?? object.messages) === object.messages && (tools ?? object.tools) === object.tools;
      const request = isAsWritten ? object : { ...object, ...(messages && { messages }), ...(tools && { tools }) };
      this.add(object, request, around, (path) => (isAsWritten ? path : throughCandidates(object, request, path)));
    }
    const holdsProse = isProse || isFound || object.role !== undefined;
    for (const key in object) {
      const value = object[key];
      const isJudged = isFound && JUDGED_KEYS.has(key) && (!(value instanceof Unknown) || onlyList(value));
      if (!isJudged && !SKIPPED_KEYS.has(key)) this.descend(key, value, around, holdsProse);
    }
  }
}

function isRequest(object: DataObject, { url }: Around): boolean {
  const { model, messages, tools } = object;
  if (messages === undefined && tools === undefined) return false;
  if (onlyList(messages)?.some(isMessage) || onlyList(tools)?.some(isToolDefinition)) return true;
  if (messages === undefined || isStoredConversation(object)) return false;
  const isListOfSomething = messages instanceof Unknown || isList(messages);
  if (model === undefined) return isList(messages) && url !== undefined && isMoonshotUrl(url);
  // A prompt or one message, where a list belongs. Anything else may be a count or a table of texts.
  const isMeantAsList = typeof messages === "string" || messages === null || isMessage(messages);
  return isListOfSomething || (isMeantAsList && typeof model === "string" && modelFamily(model) === "kimi");
}

export function isStoredConversation(object: DataObject): boolean {
  return RECORD_KEYS.some((key) => object[key] !== undefined);
}

/** The list that a value is, or the one list that it may be. */
function onlyList(value: Data | undefined): DataList | undefined {
  if (!(value instanceof Unknown)) return isList(value) ? value : undefined;
  const [list, other] = value.candidates.filter(isList);
  return other ? undefined : list;
}

/** Where `request` has a list in place of an unknown, the way to it leads through the unknown's candidates. */
function throughCandidates(object: DataObject, request: DataObject, path: Path): Path {
  const key = String(path[0]);
  const written = object[key];
  return written instanceof Unknown && written !== request[key]
    ? path.toSpliced(1, 0, written.candidates.indexOf(request[key] ?? null))
    : path;
}

function surroundingsOf(object: DataObject, outer: Around): Around {
  let models: string[] | undefined;
  let url: string | undefined;
  for (const key in object) {
    if (MODEL_KEYS.has(key)) {
      const named = possibleStrings(object[key]);
      if (named.length > 0) models = models ? (key === "model" ? [...named, ...models] : [...models, ...named]) : named;
    } else if (URL_KEYS.has(key)) url ??= possibleStrings(object[key]).find(isApiUrl);
  }
  return models === undefined && url === undefined ? outer : { models: models ?? outer.models, url: url ?? outer.url };
}

/** A fixture may also hold the URL of a bug report or an image, which says nothing about its request. */
export function isApiUrl(url: string): boolean {
  return /^https?:\/\/(api\.|[^?#]*\/(v\d+\/?$|chat\/completions))/i.test(url);
}

/** A list that opens the way conversations do is one. Any other may be a piece of one. */
export function opensConversation(messages: Data | undefined): boolean {
  const first = isList(messages) ? messages[0] : undefined;
  return isObject(first) && (first.role === "system" || first.role === "developer" || first.role === "user");
}

const QUOTED_WORD = /["'`]([\w@./:-]{2,200})(?=["'`$])/g;
const VENDOR_URL =
  /^https:\/\/(api\.(openai|anthropic|deepseek|mistral|x)\.|[\w-]+\.openai\.azure\.com|generativelanguage\.)/;

/**
 * Another vendor's model or URL, in a text that names none of Kimi's. It is the evidence of last resort,
 * for a request whose model we cannot trace, or that a syntax error has cut off from it.
 */
export function otherVendorIn(text: string): string | undefined {
  const words = new Set<string>();
  for (const [, word = ""] of text.matchAll(QUOTED_WORD)) {
    if (word.startsWith(".") || words.has(word)) continue;
    if (isMoonshotUrl(word) || (isKimi(modelFamily(word)) && /\d|latest|coding/.test(word))) return undefined;
    words.add(word);
  }
  return [...words].find(
    (word) => VENDOR_URL.test(word) || (modelFamily(word) === "vendor" && /^[\w@][^:]*-/.test(word) && /\d/.test(word)),
  );
}
