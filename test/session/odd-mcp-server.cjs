/** An MCP server with the faults that real ones have. It notes its process id, and its child's, in `pids`. */
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const readline = require("node:readline");

const helper = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "ignore" });
fs.appendFileSync("pids", `${process.pid}\n${helper.pid}\n`);
console.log("Listening on stdio");

const object = { type: "object" };
const pages = {
  first: {
    tools: [
      { name: "notes.add", inputSchema: object },
      { name: "notes_add", inputSchema: object },
      { name: "tuple", inputSchema: { type: "object", properties: { at: { type: "array", items: [object] } } } },
      { name: "rootless", inputSchema: { type: "string" } },
    ],
    nextCursor: "second",
  },
  second: {
    tools: ["search", "搜索", "hang", "crash", "refuse", "picture"].map((name) => ({ name, inputSchema: object })),
  },
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const send = (body) => console.log(JSON.stringify({ jsonrpc: "2.0", id, ...body }));
  const serverInfo = { name: "odd", version: "1" };
  if (method === "initialize")
    send({ result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  if (method === "tools/list") send({ result: pages[params.cursor ?? "first"] });
  if (method !== "tools/call" || params.name === "hang") return;
  if (params.name === "crash") process.exit(1);
  if (params.name === "refuse") return send({ error: { code: -32602, message: "No such note" } });
  const picture = { type: "image", mimeType: "image/png", data: "AAAA" };
  send({ result: { content: [params.name === "picture" ? picture : { type: "text", text: line }] } });
});
