/** Headers pass as they came, in their order and spelling, except those that are about one connection. */
import type { IncomingMessage } from "node:http";

const HOP_BY_HOP = ["connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "upgrade"];

export function upstreamHeaders(request: IncomingMessage, host: string): Record<string, string | string[]> {
  const spellings = new Map<string, string>();
  const headers = Object.create(null) as Record<string, string | string[]>;
  for (const [name, value] of endToEnd(request, [])) {
    const spelling = spellings.get(name.toLowerCase()) ?? name;
    spellings.set(name.toLowerCase(), spelling);
    const earlier = headers[spelling];
    headers[spelling] = /^host$/i.test(name) ? host : earlier === undefined ? value : [earlier, value].flat();
  }
  return headers;
}

/** `own` take the place of the upstream's headers of the same names. */
export function clientHeaders(response: IncomingMessage, own: Record<string, string>): string[] {
  return [...endToEnd(response, ["transfer-encoding", ...Object.keys(own)]), ...Object.entries(own)].flat();
}

/** Without these, a page that the user has allowed could not read the answer. */
export function corsHeaders({ headers: { origin } }: IncomingMessage): Record<string, string> {
  return origin === undefined ? {} : { "access-control-allow-origin": origin, "access-control-expose-headers": "*" };
}

function endToEnd({ rawHeaders, headers }: IncomingMessage, others: string[]): [string, string][] {
  const named = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  // The length of the body must reach the other side whatever Connection says, or it would misread the next request.
  const dropped = [...HOP_BY_HOP, ...others, ...named.filter((name) => !/^(content-length|transfer-enc)/.test(name))];
  const pairs: [string, string][] = [];
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const [name = "", value = ""] = rawHeaders.slice(index, index + 2);
    if (!dropped.includes(name.toLowerCase())) pairs.push([name, value]);
  }
  return pairs;
}
