/** A scripted Chat Completions server on loopback, which records what it is sent. */
import { once } from "node:events";
import http from "node:http";
import { text as readText } from "node:stream/consumers";

export const frame = (delta, more = {}) => `data: ${JSON.stringify({ choices: [{ index: 0, delta, ...more }] })}\n\n`;
export const USAGE = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100, cached_tokens: 400 };
export const finish = (reason) => `${frame({}, { finish_reason: reason, usage: USAGE })}data: [DONE]\n\n`;

export const streams = (body) => (response) =>
  response.writeHead(200, { "content-type": "text/event-stream" }).end(body);
export const answers = (content) =>
  streams(frame({ reasoning_content: "Done." }) + frame({ content }) + finish("stop"));
export const calls = (...toolCalls) =>
  streams(
    frame({ reasoning_content: "Look it up." }) +
      toolCalls.map((call, index) => frame({ tool_calls: [{ index, ...call }] })).join("") +
      finish("tool_calls"),
  );
export const refuses =
  (status, type, message, headers = {}) =>
  (response) =>
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ error: { type, message } }));

/** Sends the text and keeps the connection open. `closed` resolves when the client hangs up. */
export function hangs(body) {
  let hungUp;
  const reply = (response) =>
    response.on("close", hungUp).writeHead(200, { "content-type": "text/event-stream" }).write(body);
  return Object.assign(reply, { closed: new Promise((resolve) => (hungUp = resolve)) });
}

/** Each request takes the next reply from `replies`, and the last one repeats. */
export async function startMockApi(...replies) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const text = await readText(request);
    requests.push({ url: request.url, headers: request.headers, text, body: JSON.parse(text) });
    (replies.length > 1 ? replies.shift() : replies[0])(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    requests,
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    script(...next) {
      replies = next;
      requests.length = 0;
    },
    close: () => server.close().closeAllConnections(),
  };
}
