/** A scripted stand-in for Kimi on a loopback port, for demos and for tests of the transport. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http, { type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Json, tryParse } from "../api/json";
import type { ChatRequest } from "../api/wire";
import { SCENARIOS, type Scenario } from "../session/lens";
import type { Connection } from "../session/transport";
import { type Refusal, refusalOf } from "./refusals";
import { nextMessage } from "./scenarios";
import { completionOf, framesOf } from "./wire";

export interface Simulator {
  /** The scenario is part of the URL, so the request itself goes out as it would to Kimi. */
  connection(scenario: Scenario): Connection;
  close(): void;
}

/** Long enough to see the countdown. */
const WATCHED_WAIT_SECONDS = 5;
/** The end of the stream, the usage, the finish and the last fragment. */
const CUT_FRAMES = 4;

/** `frameDelayMs` slows the stream to a pace that a person can watch. */
export async function startSimulator(frameDelayMs = 0): Promise<Simulator> {
  /** The requests that have been failed on purpose, and whose retry is to succeed. */
  const failed = new Set<string>();
  const isFirstAttempt = (body: string) => !failed.delete(body) && failed.add(body).has(body);
  const server = http.createServer((request, response) => {
    serve(request, response, frameDelayMs, isFirstAttempt).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    connection: (scenario) => ({ baseUrl: `http://127.0.0.1:${port}/${scenario}/v1`, simulated: true }),
    close: () => server.close().closeAllConnections(),
  };
}

async function serve(
  incoming: IncomingMessage,
  response: ServerResponse,
  frameDelayMs: number,
  isFirstAttempt: (body: string) => boolean,
): Promise<void> {
  const send = (status: number, body: object) =>
    void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  const refuse = ({ status, ...error }: Refusal) => send(status, { error });
  response.setHeader("msh-request-id", `simulated-${randomUUID()}`);
  const scenario = SCENARIOS.find((name) => incoming.url === `/${name}/v1/chat/completions`);
  if (!scenario || incoming.method !== "POST")
    return refuse({ status: 404, message: "Not found", type: "resource_not_found_error" });

  const text = await readText(incoming);
  const body = tryParse(text) as Json | undefined;
  const refusal = refusalOf(body);
  if (refusal) return refuse(refusal);
  if (scenario === "rate-limit" && isFirstAttempt(text)) {
    const seconds = frameDelayMs > 0 ? WATCHED_WAIT_SECONDS : 1;
    response.setHeader("retry-after", seconds);
    const message = `request reached organization max RPM: 3, please try again after ${seconds} seconds`;
    return refuse({ status: 429, message, type: "rate_limit_reached_error" });
  }
  const request = body as ChatRequest;
  const message = nextMessage(request, scenario);
  const isCut = scenario === "cut-stream" && isFirstAttempt(text);
  if (request.stream !== true) return isCut ? void response.destroy() : send(200, completionOf(request, message));

  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
  const frames = [...framesOf(request, message)];
  for (const frame of isCut ? frames.slice(0, -CUT_FRAMES) : frames) {
    if (response.destroyed) return;
    response.write(frame);
    if (frameDelayMs > 0) await sleep(frameDelayMs);
  }
  if (isCut) response.socket?.end();
  else response.end();
}
