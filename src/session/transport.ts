/** One POST over `node:http`. Node's `fetch` gives up after 300 s of silence, where Kimi may take 900. */
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { t } from "@vscode/l10n";
import type { Endpoint } from "../timeline/events";

export interface Connection extends Endpoint {
  apiKey?: string;
}

const SILENCE_LIMIT_SECONDS = 930;

/** Redirects are not followed, so the key goes nowhere but to the base URL. */
export function postChat({ baseUrl, apiKey }: Connection, body: string, signal: AbortSignal): Promise<IncomingMessage> {
  const url = new URL(`${baseUrl}/chat/completions`);
  const headers = {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(body),
    accept: "text/event-stream, application/json",
    "user-agent": "kimi-lens",
    ...(apiKey !== undefined && { authorization: `Bearer ${apiKey}` }),
  };
  return new Promise((resolve, reject) => {
    const request = (url.protocol === "https:" ? https : http).request(
      url,
      { method: "POST", headers, signal, timeout: SILENCE_LIMIT_SECONDS * 1000 },
      resolve,
    );
    request.on("timeout", () =>
      request.destroy(new Error(t("The server was silent for {0} seconds.", SILENCE_LIMIT_SECONDS))),
    );
    request.on("error", reject);
    request.end(body);
  });
}

/** The complaint about a key that cannot be sent in a header. It never quotes the key. */
export function faultInKey(key: string): string | undefined {
  return /^[\x21-\x7e]+$/.test(key) ? undefined : t("An API key is one word of ASCII characters, such as sk-….");
}

/** A stand-in such as "x" or "none", which local servers take, is no secret and occurs in ordinary text. */
export function holdsKey(text: string, apiKey: string | undefined): apiKey is string {
  return apiKey !== undefined && apiKey.length >= 8 && text.includes(apiKey);
}

export function withoutKey(text: string, { apiKey }: Connection): string {
  return holdsKey(text, apiKey) ? text.replaceAll(apiKey, "[API key]") : text;
}
