/** Answers each request, once it has all of it, with a short stream. It prints its base URL. */
import http from "node:http";

const frame = (delta, reason = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`;

const server = http.createServer((request, response) => {
  request.resume().on("end", () => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write(frame({ reasoning_content: "Easy." }));
    setTimeout(() => response.end(`${frame({ content: "Done." })}${frame({}, "stop")}data: [DONE]\n\n`), 2);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/v1`));
