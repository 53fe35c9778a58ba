/** Where a file decides which host its requests go to, so that they can be pointed at another. */
import { hostOf } from "../../api/endpoints";
import type { Span } from "../origin";
import { sourcesOf } from "./conditions";
import type { Flow } from "./flow";
import { type Destination, urlOf } from "./sends";
import { type Value, stringsOf, usualOf } from "./values";

export interface ClientSite {
  /** The construction of a client, or a plain HTTP call to a chat endpoint. */
  span: Span;
  /** The base URL as written, or its default. */
  url?: string;
  /** The environment variable that the URL is read from. */
  variable?: string;
  /** The code gives no URL, so the SDK reads `variable` itself. */
  implicit?: boolean;
  /** Another base URL goes in place of `span`, between `before` and `after`. */
  edit?: { span: Span; before: string; after: string };
}

const CHAT_PATH = /\/?(chat\/completions\/?)?$/;

export function clientSitesOf(flow: Flow): ClientSite[] {
  const sites = new Map<number, ClientSite>();
  for (const destination of flow.traffic.destinations) {
    const site = siteOf(flow, destination);
    // A helper is seen once on its own and once for each call.
    if (sites.get(site.span.start)?.url === undefined) sites.set(site.span.start, site);
  }
  return [...sites.values()].sort((a, b) => a.span.start - b.span.start);
}

function siteOf(flow: Flow, destination: Destination): ClientSite {
  const { call, url: slot } = destination;
  const span = { start: call.syntax.start, end: call.syntax.end };
  if (!slot) {
    const readsVariable = /OpenAI$/.test(call.path) && !/Azure/.test(call.path);
    const implicit = readsVariable && { implicit: true, variable: "OPENAI_BASE_URL" };
    return { span, ...implicit, edit: insertion(flow, destination) };
  }
  const { value } = slot;
  const variable = value.kind === "opaque" ? value.variable : undefined;
  return { span, url: urlOf(flow, [value])?.replace(CHAT_PATH, ""), variable, edit: replacement(flow, value) };
}

/** Inside the quotes of the literal that holds the host, if that is the whole base URL. */
function replacement(flow: Flow, value: Value): ClientSite["edit"] {
  const [whole] = stringsOf(usualOf(value));
  const literal = whole && sourcesOf(whole).find((part) => !part.remote && hostOf(String(part.value)) !== undefined);
  const base = String(literal?.value).replace(CHAT_PATH, "");
  const offset = literal ? flow.text.slice(literal.span.start, literal.span.end).indexOf(base) : -1;
  if (!literal || offset < 0 || whole.value.replace(CHAT_PATH, "") !== base) return undefined;
  const start = literal.span.start + offset;
  return { span: { start, end: start + base.length }, before: "", after: "" };
}

function insertion({ text, isPython }: Flow, { call }: Destination): ClientSite["edit"] {
  const { args, end } = call.syntax;
  const quote = /["']/.exec(text)?.[0] ?? '"';
  const label = `${isPython ? "base_url=" : "baseURL: "}${quote}`;
  const at = (offset: number, before: string, after: string) => ({
    span: { start: offset, end: offset },
    before,
    after,
  });
  const options = args[0]?.value;
  if (!options)
    return text[end - 1] !== ")"
      ? undefined
      : isPython
        ? at(end - 1, label, quote)
        : at(end - 1, `{ ${label}`, `${quote} }`);
  if (options.kind !== "object" || options.damaged || options.members.some(({ key }) => !key)) return undefined;
  const last = options.members.at(-1);
  return last ? at(last.end, `, ${label}`, quote) : at(options.start + 1, ` ${label}`, `${quote} `);
}
