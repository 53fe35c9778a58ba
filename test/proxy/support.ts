/** Loopback servers and clients for the proxy's tests, and a recorder that is fed without any. */
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { startProxy } from "../../src/proxy/proxy";
import { Recorder } from "../../src/proxy/recorder";
import { completionOf, framesOf } from "../../src/simulator/wire";
import { reduceWatch } from "../../src/timeline/watch/reducer";
import { EMPTY_WATCH } from "../../src/timeline/watch/state";
import { ROOT } from "../support/cli";

export const KEY = "sk-madeUpForTheProxyTests0123456789";

/** Closes, after each test of the enclosing suite, whatever it is given. */
export function useCleanup() {
  const open = [];
  afterEach(async () => {
    for (const each of open.splice(0).reverse()) await each.close();
  });
  return (each) => (open.push(each), each);
}

/** `handle` gets the response and the request, whose body has been read. */
export async function startUpstream(handle) {
  const requests = [];
  const server = http.createServer(async (incoming, response) => {
    const bytes = await buffer(incoming).catch(() => undefined);
    if (!bytes) return;
    const { method, url, headers, rawHeaders } = incoming;
    const request = { method, url, headers, rawHeaders, bytes, json: () => JSON.parse(bytes.toString()) };
    requests.push(request);
    await handle(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return { requests, port, baseUrl: `http://127.0.0.1:${port}/v1`, close: () => server.close().closeAllConnections() };
}

/** The built proxy, with its recorder's thread. `state` is what a panel would show. */
export async function startWatch(upstream, options = {}) {
  const defaults = { title: "test", port: 0, allowedOrigins: [], enforce: false, limits: {}, live: true };
  const recorderScript = path.join(ROOT, "dist", "recorder.js");
  const watch = { events: [], state: EMPTY_WATCH };
  const onEvent = (event) => {
    watch.events.push(event);
    watch.state = reduceWatch(watch.state, event);
  };
  return Object.assign(watch, await startProxy({ ...defaults, recorderScript, upstream, ...options }, { onEvent }));
}

/** Resolves with the response as soon as its head has come. */
export function open(url, { body = undefined, method = body === undefined ? "GET" : "POST", ...options } = {}) {
  return new Promise((resolve, reject) => {
    http
      .request(url, { method, agent: false, ...options }, resolve)
      .on("error", reject)
      .end(body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
}

export async function ask(url, options = {}) {
  const response = await open(url, options);
  const bytes = await buffer(response);
  const { statusCode: status, statusMessage, headers, rawHeaders } = response;
  return { status, statusMessage, headers, rawHeaders, bytes, json: () => JSON.parse(bytes.toString()) };
}

export const user = (content) => ({ role: "user", content });
export const system = (content) => ({ role: "system", content });
export const result = (id, content = "ok") => ({ role: "tool", tool_call_id: id, content });
export const call = (id, name = "search", args = '{"q":"tides"}') => ({
  id,
  type: "function",
  function: { name, arguments: args },
});
export const calling = (...calls) => ({
  role: "assistant",
  content: "",
  reasoning_content: "I should look that up.",
  tool_calls: calls,
});
export const saying = (content) => ({ role: "assistant", content, reasoning_content: "That is enough to answer." });
export const request = (messages, more = {}) => ({ model: "kimi-k3", stream: true, messages, ...more });

/** A message as Kimi would send it for this request. */
export function replyWith(response, body, message) {
  if (!body.stream)
    return response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify(completionOf(body, message)));
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const frame of framesOf(body, message)) response.write(frame);
  response.end();
}

/** A recorder in this thread. `send` gives it a request, and returns the ways in which that can end. */
export function recording(options = {}) {
  const events = [];
  const settings = {
    title: "test",
    upstream: "https://api.moonshot.ai/v1",
    url: "http://127.0.0.1:1/v1",
    enforce: false,
    limits: {},
  };
  const recorder = new Recorder({ ...settings, ...options }, (event) => events.push(event));
  let ids = 0;
  const record = {
    events,
    recorder,
    now: 1_000_000,
    get conversations() {
      return recorder.watch.conversations;
    },
    /** For each conversation, the numbers of its requests. */
    get grouping() {
      return record.conversations.map(({ exchanges }) => exchanges.map(({ sent }) => sent.number));
    },
    exchange: (number) =>
      record.conversations.flatMap(({ exchanges }) => exchanges).find(({ sent }) => sent.number === number),
    async send(body, seen = {}) {
      const id = ++ids;
      const see = (sight, decide = undefined) => recorder.see({ ...sight, id, at: record.now }, decide);
      const respond = async (status, contentType, text, how = "whole") => {
        await see({ type: "response", status, contentType });
        await see({ type: "data", chunks: [Buffer.from(text)] });
        await see({ type: "end", how });
      };
      let refusal;
      const bytes = Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
      const head = {
        type: "request",
        path: "/v1/chat/completions",
        body: [bytes],
        secrets: [KEY],
        connection: id,
        ...seen,
      };
      await see(head, options.enforce ? (reason) => (refusal = reason) : undefined);
      return {
        refusal,
        respond,
        answer(message, usage = undefined) {
          if (!usage && body.stream) return respond(200, "text/event-stream", [...framesOf(body, message)].join(""));
          return respond(
            200,
            "application/json",
            JSON.stringify({ ...completionOf(body, message), ...(usage && { usage }) }),
          );
        },
        refuse: (status, message, type = "invalid_request_error") =>
          respond(status, "application/json", JSON.stringify({ error: { message, type } })),
        hangUp: () => see({ type: "end", how: "hung-up" }),
      };
    },
    async round(body, message, usage = undefined) {
      await (await record.send(body)).answer(message, usage);
    },
  };
  return record;
}
