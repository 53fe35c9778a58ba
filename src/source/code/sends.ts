/** The clients that a file creates, and the calls that send a request. */
import { t } from "@vscode/l10n";
import { INTERNATIONAL_BASE_URL, hostOf, isMoonshotUrl } from "../../api/endpoints";
import type { Span } from "../origin";
import { isHidden } from "./conditions";
import { parseEmbedded } from "./embedded-json";
import type { Call, Flow } from "./flow";
import { readMember } from "./members";
import { observeAmongProviders, observeModelObject } from "./model-settings";
import { optionOf } from "./objects";
import type { Sighting } from "./snapshot";
import { type Client, type Slot, type Value, candidatesOf, constant, opaque, stringsOf, usualOf } from "./values";

export interface Send {
  call: Span;
  /** `openai` is the SDK whose Python form takes only its own keywords. */
  via: "openai" | "library" | "http";
  url?: string;
  /** We know its client, so the file's other clients say nothing about it. */
  isTraced?: boolean;
  /** It is certainly a Chat Completions endpoint. */
  isChat: boolean;
  /** It goes to the app's own server, which decides what is passed on. */
  isRelayed?: boolean;
  /** It is only a model and its sampling settings. */
  isSettings?: boolean;
  foreignClient?: string;
  sighting: Sighting;
}

/** A place that decides where requests go: a model client's construction, or a plain HTTP call. */
export interface Destination {
  call: Call;
  url: Slot | undefined;
  isClient: boolean;
}

export interface Traffic {
  sends: Send[];
  destinations: Destination[];
  /** The base URL of every model client, or undefined for one that is given none that we know, and what makes the first. */
  clientUrls: Map<string | undefined, Span>;
  credentials: { secret: string; url?: string }[];
}

const OPENAI_SDK = /(^|\.)completions\.(with_(raw|streaming)_response\.)?(create|parse|stream|runTools)$/;
const OTHER_LIBRARY = /(^|\.)(createChatCompletion|ChatCompletion\.a?create)$|^litellm\.a?completion$/;
const HTTP = /(^|\.)(fetch|post|request|Request|stream|axios)$/;
const FOREIGN_CLIENTS: [RegExp, string][] = [
  [/\.messages\.(create|stream|parse|countTokens|count_tokens)$/, "Anthropic Messages"],
  [/(^|\.)ollama\.chat$/i, "Ollama"],
  [/\.responses\.(create|stream|parse)$/, "Responses API"],
];
/** A tool's own HTTP client has a base URL too, which says nothing about the model. */
const MODEL_CLIENT = /(^|\.)(\w*OpenAI(Api|Compatible|Client)?|\w*Anthropic|\w*Groq|createMoonshotAI)$/;
const MAY_BE_MODEL_CLIENT = /openai|configuration|anthropic|groq|llm/i;
const MOCK = /(^|\.)((Magic|Async)?Mock|create_autospec)$/;
const SAME_CLIENT = /(^|\.)(with_?options|copy|patch|from_openai|wrap_?openai|observeOpenAI|OpenAIApi)$/i;
const OTHER_ENDPOINT = /\/(caching|files|formulas|embeddings|tokenizers|batches)\b/;
const BASE_URL_KEYS = ["baseURL", "baseUrl", "basePath", "base_url", "api_base", "openai_api_base"];
const KEY_KEYS = ["apiKey", "api_key", "openai_api_key", "moonshot_api_key"];

/** A call of an SDK's method, by its name. */
export function sendBySdk(flow: Flow, call: Call): Value | undefined {
  const { path, receiver, keywords, args } = call;
  const body = keywords ?? args[0]?.value;
  if (!body || body.kind === "constant") return undefined;
  const named = FOREIGN_CLIENTS.find(([pattern]) => pattern.test(path))?.[1];
  const via = OPENAI_SDK.test(path) ? "openai" : "library";
  if (!named && via !== "openai" && !OTHER_LIBRARY.test(path)) return undefined;
  const clients = clientsOf(receiver);
  const ownUrl = flow.isPython ? optionOf(flow, { args: [], keywords }, BASE_URL_KEYS) : undefined;
  const url = urlOf(flow, ownUrl ? [ownUrl.value] : clients.map((client) => client.url));
  noteCredentials(flow, call, url);
  const foreignClient = named ?? clients.find(({ foreign }) => foreign)?.foreign;
  const sighting = flow.observer.observeNow(body, "sdk");
  if (!foreignClient && !isMoonshotUrl(url ?? "")) {
    const urls = ownUrl
      ? [ownUrl.value]
      : candidatesOf(receiver).map((each) => (each.kind === "client" ? each.url : undefined));
    observeAmongProviders(flow, call.syntax, urls, body);
  }
  return send(
    flow,
    { call: call.syntax, via, url, isTraced: clients.length > 0, isChat: !named, foreignClient, sighting },
    body,
  );
}

/** A call of an HTTP library, if its body can be a request. */
export function sendByHttp(flow: Flow, call: Call): Value | undefined {
  const { path, receiver } = call;
  if (!HTTP.test(path)) return undefined;
  const args = call.args.filter(({ value }) => value.kind !== "constant" || !/^post$/i.test(String(value.value)));
  const [first, second] = args;
  const options = {
    args: flow.isPython ? [] : args.slice(first?.value.kind === "object" ? 0 : 1, 2),
    keywords: call.keywords,
  };
  const address = optionOf(flow, options, ["url"]) ?? first;
  const written = (optionOf(flow, options, ["body", "json", "data", "content"]) ?? second)?.value;
  if (!written || !address) return undefined;
  const body = parseEmbedded(flow, written) ?? written;
  const texts = textsOf(flow, address.value);
  const isChat = [...texts, address.value.kind === "opaque" ? (address.value.knownText ?? "") : ""].some((text) =>
    /\bchat\/completions/.test(text),
  );
  const serialized = body.kind === "opaque" ? body.serialized : undefined;
  if (!isChat && !serialized && !/(fetch|post)$/.test(path)) return undefined;

  const ownUrl = urlOf(flow, [address.value]);
  const url =
    ownUrl ??
    urlOf(
      flow,
      clientsOf(receiver).map((client) => client.url),
    );
  noteCredentials(flow, call, url);
  if (isChat && ownUrl !== undefined) flow.traffic.destinations.push({ call, url: address, isClient: false });
  const foreignClient = isChat
    ? undefined
    : texts.map((text) => OTHER_ENDPOINT.exec(text)?.[0] ?? /\/(v1\/)?messages$/.exec(text)?.[0]).find(Boolean);
  const isRelayed = !isChat && url === undefined && texts.some((text) => text.startsWith("/"));
  const sighting = serialized ?? flow.observer.observeNow(body, "raw");
  if (isChat && !isMoonshotUrl(url ?? "")) observeAmongProviders(flow, call.syntax, [address.value], sighting.root);
  return send(flow, { call: call.syntax, via: "http", url, isChat, isRelayed, foreignClient, sighting }, body);
}

function send({ traffic, heap }: Flow, sent: Send, body: Value): Value {
  traffic.sends.push(sent);
  sent.sighting.sent = sent;
  for (const each of [body, sent.sighting.root]) if (each.kind === "object") each.followed = "used";
  heap.epoch++;
  return opaque(sent.call);
}

/** What a call that we know nothing else about returns, if it looks like the construction of a client. */
export function clientMadeBy(flow: Flow, call: Call): Client | undefined {
  const { path, syntax: span, receiver, args } = call;
  if (MOCK.test(path)) return { kind: "client", span, foreign: t("a mock") };
  const slot = baseUrlIn(flow, call);
  if (!slot && SAME_CLIENT.test(path)) {
    const [wrapped] = [receiver, ...args.map(({ value }) => value)].flatMap(clientsOf);
    if (wrapped) return wrapped;
  }
  const isMoonshots = /(^|\.)(createMoonshotAI|(Chat)?Moonshot(Chat)?)$/.test(path);
  const url = slot?.value ?? (isMoonshots ? constant(span, INTERNATIONAL_BASE_URL) : undefined);
  const known = url && urlOf(flow, [url]);
  const isModelClient =
    MODEL_CLIENT.test(path) || (known !== undefined && (MAY_BE_MODEL_CLIENT.test(path) || isMoonshotUrl(known)));
  if (!url && !isModelClient) return undefined;
  noteCredentials(flow, call, known);
  // A call that is followed on its own too is given less there, which says nothing more.
  if (isModelClient && (known !== undefined || !slot || textsOf(flow, url).length > 1)) noteClient(flow, known, span);
  if (known !== undefined && isMoonshotUrl(known)) observeModelObject(flow, call, known);
  if (isModelClient) flow.traffic.destinations.push({ call, url: slot, isClient: true });
  return { kind: "client", span, url, foreign: /^ollama\./.test(path) ? "Ollama" : undefined };
}

/** LangChain's JavaScript client takes it inside `configuration`. */
function baseUrlIn(flow: Flow, call: Call): Slot | undefined {
  const own = optionOf(flow, call, BASE_URL_KEYS);
  const inner = own || flow.isPython ? undefined : optionOf(flow, call, ["configuration"]);
  return inner ? optionOf(flow, { args: [inner], keywords: undefined }, BASE_URL_KEYS) : own;
}

/** The SDK's settings for a whole Python module: `openai.base_url = …`. */
export function noteModuleSetting(flow: Flow, path: string, value: Value, place: Span): void {
  const { clientUrls, credentials } = flow.traffic;
  if (/^(openai|litellm)\.(api_base|base_url)$/.test(path)) {
    const url = urlOf(flow, [value]);
    noteClient(flow, url, place);
    for (const credential of credentials) credential.url ??= url;
  } else if (/^(openai|litellm)\.api_key$/.test(path)) {
    for (const { value: secret } of stringsOf(value)) credentials.push({ secret, url: [...clientUrls.keys()].at(-1) });
  }
}

export function noteClient({ traffic, heap }: Flow, url: string | undefined, place: Span): void {
  if (!traffic.clientUrls.has(url)) traffic.clientUrls.set(url, heap.causeOf(place));
}

function clientsOf(value: Value): Client[] {
  const usual = usualOf(value);
  return (usual?.kind === "client" ? [usual] : candidatesOf(value)).filter((each) => each.kind === "client");
}

function noteCredentials(flow: Flow, call: Call, url: string | undefined): void {
  const headers = optionOf(flow, call, ["headers", "defaultHeaders", "default_headers", "extra_headers"])?.value;
  const values = [
    optionOf(flow, call, KEY_KEYS)?.value,
    ...(headers ? ["Authorization", "authorization"].map((name) => readMember(flow, headers, name, headers.span)) : []),
  ];
  for (const { value } of values.flatMap(stringsOf))
    flow.traffic.credentials.push({ secret: value.replace(/^Bearer\s+/i, ""), url });
}

/** A default counts as the value, and the known start of a string is enough once it holds the whole host. */
function textsOf({ assumptions }: Flow, value: Value | undefined): string[] {
  if (!value || (assumptions.otherProvider && value.kind === "opaque")) return [];
  const usual = stringsOf(usualOf(value)).filter((each) => each.value !== "");
  const texts = (usual.length > 0 ? usual : stringsOf(value))
    .filter((each) => !isHidden(assumptions, each))
    .map((each) => each.value);
  return value.kind === "opaque" && /^https?:\/\/[^/]+\//.test(value.prefix ?? "")
    ? [...texts, value.prefix ?? ""]
    : texts;
}

/** Undefined if it may be Moonshot's or another's. A client without a URL is another's. */
export function urlOf(flow: Flow, values: (Value | undefined)[]): string | undefined {
  const urls = values.flatMap((value) => textsOf(flow, value)).filter((text) => hostOf(text) !== undefined);
  const isMixed = urls.some(isMoonshotUrl) && (values.includes(undefined) || !urls.every(isMoonshotUrl));
  return isMixed ? undefined : urls[0];
}
