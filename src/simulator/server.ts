/** A scripted stand-in for Kimi on a loopback port, for demos and for tests of the transport. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http, { type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Json, isJsonObject, tryParse } from "../api/json";
import type { ChatRequest } from "../api/wire";
import { SCENARIOS, type Scenario } from "../session/lens";
import type { Connection } from "../session/transport";
import { refusalOf } from "./refusals";
import { nextMessage } from "./scenarios";
import { completionOf, framesOf } from "./wire";

export interface Simulator {
  /** The scenario is part of the URL, so the request itself goes out as it would to Kimi. */
  connection(scenario: Scenario): Connection;
  close(): void;
}

/** `frameDelayMs` slows the stream to a pace that a person can watch. */
export async function startSimulator(frameDelayMs = 0): Promise<Simulator> {
  const server = http.createServer((request, response) => {
    serve(request, response, frameDelayMs).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    connection: (scenario) => ({ baseUrl: `http://127.0.0.1:${port}/${scenario}/v1`, simulated: true }),
    close: () => server.close().closeAllConnections(),
  };
}

async function serve(incoming: IncomingMessage, response: ServerResponse, frameDelayMs: number): Promise<void> {
  const send = (status: number, body: object) =>
    void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  response.setHeader("msh-request-id", `simulated-${randomUUID()}`);
  const scenario = SCENARIOS.find((name) => incoming.url === `/${name}/v1/chat/completions`);
  if (!scenario || incoming.method !== "POST")
    return send(404, { error: { message: "Not found", type: "resource_not_found_error" } });

  const body = tryParse(await readText(incoming)) as Json | undefined;
  const refusal = isJsonObject(body) ? refusalOf(body) : "the body is not a JSON object";
  if (refusal !== undefined)
    return send(400, { error: { message: `Invalid request: ${refusal}`, type: "invalid_request_error" } });
  const request = body as ChatRequest;
  const message = nextMessage(request, scenario);
  if (request.stream !== true) return send(200, completionOf(request, message));

  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
  for (const frame of framesOf(request, message)) {
    if (response.destroyed) return;
    response.write(frame);
    if (frameDelayMs > 0) await sleep(frameDelayMs);
  }
  response.end();
}
