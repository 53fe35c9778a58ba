/** The loopback server. It forwards to one upstream, and hands a copy of what passes to an observer. */
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { t } from "@vscode/l10n";
import { isMoonshotUrl } from "../api/endpoints";
import { Passage, type Route } from "./passage";

export interface RelayOptions extends Omit<Route, "upstream" | "toMoonshot"> {
  /** As `normalizeBaseUrl` spells it. */
  upstream: string;
  /** 0 takes any that is free. */
  port: number;
}

interface Relay {
  /** The upstream's base URL, at our address. Paths pass unchanged. */
  url: string;
  close(): Promise<void>;
}

export class PortError extends Error {}

const ADDRESS = "127.0.0.1";
/** Longer than clients keep an idle connection, so that we never close one just as it is used again. */
const KEEP_ALIVE_MS = 10 * 60_000;

export async function startRelay(options: RelayOptions): Promise<Relay> {
  const upstream = new URL(options.upstream);
  const route = { ...options, upstream, toMoonshot: isMoonshotUrl(options.upstream) };
  const connections = new WeakMap<Socket, number>();
  let exchanges = 0;
  const pass: http.RequestListener = (request, response) => {
    const id = ++exchanges;
    const connection = connections.get(request.socket) ?? id;
    connections.set(request.socket, connection);
    new Passage(request, response, route, { id, connection }).run().catch(() => response.destroy());
  };
  // Left to itself, the server would answer Expect in the upstream's place.
  const server = http
    .createServer({ requestTimeout: 0, keepAliveTimeout: KEEP_ALIVE_MS }, pass)
    .on("checkContinue", pass);
  try {
    await once(server.listen(options.port, ADDRESS), "listening");
  } catch (error) {
    throw explainListenError(error, options.port);
  }
  const close = async () => {
    const closed = once(server.close(), "close");
    server.closeAllConnections();
    await closed;
  };
  const { port } = server.address() as AddressInfo;
  if ([ADDRESS, "localhost"].includes(upstream.hostname) && Number(upstream.port) === port) {
    await close();
    throw new PortError(t("Port {0} is the upstream's own, so the proxy would forward to itself.", port));
  }
  return { url: `http://${ADDRESS}:${port}${options.upstream.slice(upstream.origin.length)}`, close };
}

function explainListenError(error: unknown, port: number): unknown {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "EADDRINUSE")
    return new PortError(t("Port {0} is already in use. Stop what listens there, or choose another port.", port));
  return code === "EACCES" ? new PortError(t("Port {0} may not be used. Choose another port.", port)) : error;
}
