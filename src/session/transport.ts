/** Requests over `node:http`. Node's `fetch` gives up after 300 s of silence, where Kimi may take 900. */
import http, { type ClientRequest, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import { t } from "@vscode/l10n";
import type { Endpoint } from "../timeline/events";

export interface Connection extends Endpoint {
  apiKey?: string;
  /** For an HTTP proxy. VS Code applies the user's by itself. */
  agent?: http.Agent;
  silenceSeconds?: number;
}

export interface RequestOptions extends Pick<Connection, "agent" | "silenceSeconds"> {
  method: string;
  /** Sent as it is, in place of the URL's own. */
  path?: string;
  /** An array holds names and values in turn, as `rawHeaders` does, and must include `Host`. */
  headers: http.OutgoingHttpHeaders | readonly string[];
  signal?: AbortSignal;
}

/** Kimi's gateway answers 504 after 900, and that says more than our own timeout would. */
const SILENCE_SECONDS = 930;

/** Adds no header, and follows no redirect, so a key goes nowhere but to the URL. */
export function openRequest(url: URL, { silenceSeconds = SILENCE_SECONDS, ...options }: RequestOptions): ClientRequest {
  const settings = { ...options, timeout: silenceSeconds * 1000 } as http.RequestOptions;
  const request = (url.protocol === "https:" ? https : http).request(url, settings);
  // An agent that makes its own sockets does not apply the option.
  return request.setTimeout(silenceSeconds * 1000, () => {
    const error = new Error(t("The server was silent for {0} seconds.", silenceSeconds));
    request.destroy(Object.assign(error, { code: "ETIMEDOUT" }));
  });
}

export function postChat(connection: Connection, body: string, signal: AbortSignal): Promise<IncomingMessage> {
  const { baseUrl, apiKey, agent, silenceSeconds } = connection;
  const headers = {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(body),
    accept: "text/event-stream, application/json",
    "user-agent": "kimi-lens",
    ...(apiKey !== undefined && { authorization: `Bearer ${apiKey}` }),
  };
  return new Promise((resolve, reject) => {
    openRequest(new URL(`${baseUrl}/chat/completions`), { method: "POST", headers, signal, agent, silenceSeconds })
      .on("response", resolve)
      .on("error", reject)
      .end(body);
  });
}

export function requestIdOf(headers: IncomingHttpHeaders): string | undefined {
  const id = headers["msh-request-id"] ?? headers["x-msh-trace-id"] ?? headers["x-trace-id"] ?? headers["x-request-id"];
  return id?.toString();
}

/** The complaint about a key that cannot be sent in a header. It never quotes the key. */
export function faultInKey(key: string): string | undefined {
  return /^[\x21-\x7e]+$/.test(key) ? undefined : t("An API key is one word of ASCII characters, such as sk-….");
}
