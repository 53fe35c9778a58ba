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

export interface Discovery {
  /** What the rules are given. Where `messages` or `tools` can be only one list, it is that list. */
  request: DataObject;
  body: DataObject;
  /** The object, list or lone tool that was found, and its path from the root. */
  value: DataObject | DataList;
  path: Path;
  /** Turns a path in `request` into one from the root. */
  fromRoot(path: Path): Path;
  around: Pick<Surroundings, "url" | "models">;
}

const MODEL_KEYS = ["model", "modelId", "model_id", "modelName", "model_name", "gen_ai.request.model"];
const URL_KEYS = ["baseURL", "baseUrl", "base_url", "api_base", "url", "endpoint"];
/** What these hold looks like a tool definition, and is none. */
const SKIPPED_KEYS = new Set(["tool_calls", "tool_choice", "lens"]);

/** Data read from code can hold one object in many places. With `visited`, each is searched once. */
export function discover(root: Data, visited?: Set<object>): Discovery[] {
  const found: Discovery[] = [];
  const trail: (string | number)[] = [];

  function add(
    value: Discovery["value"],
    request: DataObject,
    around: Discovery["around"],
    inner: (path: Path) => Path,
  ): void {
    const path = [...trail];
    const body = isObject(value) && !isToolDefinition(value) ? value : request;
    found.push({ request, body, value, path, around, fromRoot: (within) => [...path, ...inner(within)] });
  }

  function descend(step: string | number, value: Data | Gap | undefined, around: Discovery["around"]): void {
    if (typeof value !== "object" || value === null) return;
    trail.push(step);
    visit(value, around);
    trail.pop();
  }

  function visit(value: Data | Gap, around: Discovery["around"]): void {
    if (typeof value !== "object" || value === null || visited?.has(value)) return;
    visited?.add(value);
    if (value instanceof Unknown) value.candidates.forEach((candidate, index) => descend(index, candidate, around));
    else if (isList(value)) visitList(value, around);
    else if (isObject(value)) visitObject(value, around);
  }

  function visitList(list: DataList, around: Discovery["around"]): void {
    const key = list.some(isMessage) ? "messages" : list.some(isToolDefinition) ? "tools" : undefined;
    if (key) add(list, { [key]: list }, around, (path) => (path[0] === key ? path.slice(1) : [-1]));
    list.forEach((item, index) => {
      if (!key || !(isMessage(item) || isToolDefinition(item))) descend(index, item, around);
    });
  }

  function visitObject(object: DataObject, outer: Discovery["around"]): void {
    if (isToolDefinition(object))
      return add(object, { tools: [object] }, outer, (path) => (path[0] === "tools" ? path.slice(2) : [-1]));
    const around = surroundingsOf(object, outer);
    const lists = new Map(["messages", "tools"].flatMap((key) => listUnder(object, key)));
    const isRequest =
      (lists.get("messages")?.list.some(isMessage) ?? false) ||
      (lists.get("tools")?.list.some(isToolDefinition) ?? false) ||
      (object.model !== undefined && (object.messages instanceof Unknown || isList(object.messages)));
    if (isRequest) {
      const request = { ...object, ...Object.fromEntries([...lists].map(([key, { list }]) => [key, list])) };
      add(object, request, around, ([key, ...rest]) =>
        key === undefined ? [] : [key, ...(lists.get(String(key))?.steps ?? []), ...rest],
      );
    }
    for (const key of Object.keys(object)) {
      if (!SKIPPED_KEYS.has(key) && !(isRequest && lists.has(key))) descend(key, object[key], around);
    }
  }

  visit(root, {});
  return found;
}

function listUnder(object: DataObject, key: string): [string, { list: DataList; steps: Path }][] {
  const value = object[key];
  if (isList(value)) return [[key, { list: value, steps: [] }]];
  if (!(value instanceof Unknown)) return [];
  const [list, other] = value.candidates.filter(isList);
  return list && !other ? [[key, { list, steps: [value.candidates.indexOf(list)] }]] : [];
}

function surroundingsOf(object: DataObject, outer: Discovery["around"]): Discovery["around"] {
  const models = MODEL_KEYS.flatMap((key) => possibleStrings(object[key]));
  const url = URL_KEYS.flatMap((key) => possibleStrings(object[key])).find(isApiUrl);
  return models.length === 0 && url === undefined
    ? outer
    : { models: models.length > 0 ? models : outer.models, url: url ?? outer.url };
}

/** A fixture may also hold the URL of a bug report or an image, which says nothing about its request. */
function isApiUrl(url: string): boolean {
  return /^https?:\/\/(api\.|[^?#]*\/(v\d+\/?$|chat\/completions))/.test(url) || isMoonshotUrl(url);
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
  const words = [...new Set(Array.from(text.matchAll(QUOTED_WORD), ([, word = ""]) => word))].filter(
    (word) => !word.startsWith("."),
  );
  if (words.some((word) => isMoonshotUrl(word) || (isKimi(modelFamily(word)) && /\d|latest|coding/.test(word))))
    return undefined;
  return words.find(
    (word) => VENDOR_URL.test(word) || (modelFamily(word) === "vendor" && /^[\w@][^:]*-/.test(word) && /\d/.test(word)),
  );
}
