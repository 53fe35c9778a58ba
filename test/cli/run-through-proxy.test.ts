import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { useScratchFolder } from "../support/cli";
import { call, kimi, tool, user } from "../support/messages";
import { answers, calls } from "../support/mock-api";

/** Loopback, in a spelling that the proxy is not passed by for. So even a faulty build connects to no other machine. */
const HOST = "::ffff:7f00:1";
const KEY = "sk-made-up-for-this-test";

describe("kimi-lens run behind an HTTP proxy", () => {
  const scratch = useScratchFolder();

  it("reaches an https server through a tunnel, checks its certificate, and shows the proxy no key", async () => {
    const selfSigned = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem`;
    execFileSync("openssl", [...selfSigned.split(" "), "-subj", "/CN=test", "-addext", `subjectAltName=IP:${HOST}`], {
      cwd: scratch.folder,
      stdio: "ignore",
    });
    const [keys, tunnels] = [[], []];
    const replies = [calls(call("a")), answers("Done")];
    const server = https.createServer(
      { key: scratch.read("key.pem"), cert: scratch.read("cert.pem") },
      (request, response) => {
        keys.push(request.headers.authorization);
        request.resume().on("end", () => replies.shift()(response));
      },
    );
    const proxy = http.createServer().on("connect", (request, socket) => {
      tunnels.push(request);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      server.emit("connection", socket);
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const { port } = proxy.address();
    const lens = { tools: { search: { result: "Found." } } };
    scratch.write("a.kimi.json", kimi([user()], { tools: [tool("search")], lens }));
    const run = async (trusted) => {
      const proxies = { https_proxy: `http://me:secret@127.0.0.1:${port}`, no_proxy: "", NO_PROXY: "" };
      const args = ["run", "a.kimi.json", "--base-url", `https://[${HOST}]:${port}/v1`, "--format", "json"];
      return (await scratch.cli(args, { env: { ...proxies, ...trusted, MOONSHOT_API_KEY: KEY } })).json;
    };
    try {
      const [untrusted, trusted] = await Promise.all([run({}), run({ NODE_EXTRA_CA_CERTS: scratch.path("cert.pem") })]);
      assert.match(untrusted.reason, /self.signed certificate/);
      assert.deepEqual([trusted.outcome, keys], ["completed", [`Bearer ${KEY}`, `Bearer ${KEY}`]], trusted.reason);
      for (const { headers } of tunnels)
        assert.deepEqual(
          [headers["proxy-authorization"], headers.authorization],
          [`Basic ${btoa("me:secret")}`, undefined],
        );
    } finally {
      proxy.close().closeAllConnections();
    }
  });
});
