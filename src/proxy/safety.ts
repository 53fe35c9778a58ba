/** Which requests never leave this machine. These decisions do no I/O. */
import type { IncomingHttpHeaders } from "node:http";
import { t } from "@vscode/l10n";
import { hostOf } from "../api/endpoints";
import { isRecord, tryParse } from "../api/json";
import { modelFamily } from "../api/models";
import { excerpt } from "../api/text";

export interface LocalRefusal {
  status: number;
  code: string;
  message: string;
}

interface RequestHead {
  url?: string;
  headers: IncomingHttpHeaders;
}

/** Any port, since a forwarded one may differ from ours. It is the name that a rebinding attack cannot forge. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;
const SECRET_NAME = /auth|key|token|secret|passw|cookie|signature|credential/i;
/** Inside a JSON string the quotes are escaped, so prose does not match. */
const JSON_KEY = /^"model"\s*:\s*"([^"]*)"/;
const FIRST_JSON_KEY = /^\s*\{\s*"model"\s*:\s*"([^"\\]*)"/;
const FORM_FIELD = /^"model"\r\n(?:.+\r\n)*\r\n(.*)\r/;
const LONGEST_MATCH = 256;
const OTHER_VENDORS_KEY = /^sk-(proj|svcacct|admin|None|ant|or)-/;

/** Keeps out whoever is not the user's own program: another machine's name, a web page, or a use as a general proxy. */
export function refuseStranger(
  { url = "", headers }: RequestHead,
  allowedOrigins: readonly string[],
): LocalRefusal | undefined {
  const { host = "", origin, "sec-fetch-site": site = "none" } = headers;
  if (!url.startsWith("/"))
    return {
      status: 400,
      code: "not_a_base_url",
      message: t("This proxy takes the place of the base URL. It is not an HTTP proxy, and reaches no other server."),
    };
  if (!OWN_HOST.test(host))
    return {
      status: 403,
      code: "foreign_host",
      message: t('The Host "{0}" is not this machine. Use 127.0.0.1 or localhost.', excerpt(host)),
    };
  // A page's images and links carry no Origin.
  if (origin === undefined ? site !== "none" : !allowedOrigins.includes(origin))
    return {
      status: 403,
      code: "foreign_origin",
      message: t(
        "A web page ({0}) may not use this proxy. If it is yours, name it with --allow-origin, or in the setting kimiLens.watch.allowOrigins.",
        excerpt(origin ?? site),
      ),
    };
  return undefined;
}

/** One spelling, as a browser sends it. Throws for anything that is no single origin. */
export function normalizeOrigin(input: string): string {
  if (hostOf(input) && !input.includes("*")) return new URL(input).origin;
  if (/^[a-z][a-z0-9+.-]*:\/\/[^\s/*]+$/.test(input)) return input;
  throw new Error(t('"{0}" is not an origin, such as http://localhost:5173.', excerpt(input)));
}

/** For an upstream that is Moonshot's. Some keys say whose they are, also on a request that names no model. */
export function refuseForeignKey(secrets: readonly string[]): LocalRefusal | undefined {
  if (!secrets.some((secret) => OTHER_VENDORS_KEY.test(secret))) return undefined;
  return {
    status: 400,
    code: "foreign_key",
    message: t("The key is another vendor's, so it was not sent to Moonshot. Give this client its own base URL."),
  };
}

/** Most clients name the model first, and then the rest of the body need not be waited for. */
export function beginsWithSafeModel(start: Buffer): boolean {
  const model = FIRST_JSON_KEY.exec(start.toString("latin1", 0, LONGEST_MATCH))?.[1];
  return model !== undefined && !isForeign(model);
}

/** For an upstream that is Moonshot's. A request for another vendor's model comes with that vendor's key. */
export function refuseForeignModel(body: readonly Buffer[]): LocalRefusal | undefined {
  const model = body[0] && beginsWithSafeModel(body[0]) ? undefined : modelOf(body);
  if (model === undefined || !isForeign(model)) return undefined;
  return {
    status: 400,
    code: "foreign_model",
    message: t(
      '"{0}" is another vendor\'s model, so neither the request nor its key was sent to Moonshot. Give this client its own base URL.',
      excerpt(model),
    ),
  };
}

/** Everything in a request's head that may be a key. */
export function secretsOf({ url = "", headers }: RequestHead): string[] {
  const found = Object.entries(headers).flatMap(([name, value = []]) =>
    SECRET_NAME.test(name) ? [value].flat().flatMap((each) => (name === "cookie" ? valuesOf(each, ";") : each)) : [],
  );
  const query = /\?(.*)/.exec(url)?.[1] ?? "";
  // A server may echo a parameter as it was sent, or decoded.
  for (const pair of query.split("&")) {
    for (const [name, value] of new URLSearchParams(pair))
      if (SECRET_NAME.test(name) || value.length >= 20) found.push(value, ...valuesOf(pair, "&"));
  }
  return [...new Set(found.map((value) => value.replace(/^(bearer|basic|token)\s+/i, "").trim()))];
}

function valuesOf(pairs: string, separator: string): string[] {
  return pairs.split(separator).map((pair) => pair.slice(pair.indexOf("=") + 1));
}

function isForeign(model: string): boolean {
  return modelFamily(model) === "vendor";
}

/** Parsing a megabyte would delay every request, so it is done only when some "model" in the body looks foreign. */
function modelOf(chunks: readonly Buffer[]): string | undefined {
  const isForm = Buffer.concat(chunks, 2).toString() === "--";
  const suspect = [...valuesAfterModel(chunks, isForm ? FORM_FIELD : JSON_KEY)].find(isForeign);
  if (suspect === undefined || isForm) return suspect;
  const request = tryParse(new TextDecoder().decode(Buffer.concat(chunks)));
  if (!isRecord(request)) return suspect;
  return typeof request.model === "string" ? request.model : undefined;
}

/** Joining the chunks would cost more than searching them, so only the seams between them are joined. */
function* valuesAfterModel(chunks: readonly Buffer[], pattern: RegExp): Iterable<string> {
  let tail = Buffer.alloc(0);
  for (const chunk of chunks) {
    const seam = Buffer.concat([tail, chunk.subarray(0, LONGEST_MATCH)]);
    for (const bytes of [seam, chunk]) {
      for (let at = bytes.indexOf('"model"'); at >= 0; at = bytes.indexOf('"model"', at + 1))
        yield pattern.exec(bytes.toString("latin1", at, at + LONGEST_MATCH))?.[1] ?? "";
    }
    tail = Buffer.from((chunk.length > LONGEST_MATCH ? chunk : seam).subarray(-LONGEST_MATCH));
  }
}
