import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { proxyAgentFor } from "../../src/session/http-proxy";
import { kimi, user } from "../support/messages";
import { answers } from "../support/mock-api";
import { KEY, useSession } from "./harness";

/** Only an agent is chosen by this name. Every connection goes to loopback. */
const REMOTE = "kimi.invalid";
const VARIABLES = /^(npm_config_)?((https?|all|no)_)?proxy$/i;

describe("the user's HTTP proxy", () => {
  const h = useSession();
  const original = { ...process.env };
  let proxy, address, seen;
  before(async () => {
    proxy = http.createServer((request, response) => {
      seen.push(`${request.url} ${request.headers["proxy-authorization"]}`);
      request.resume().on("end", () => answers("Through the proxy")(response));
    });
    proxy.on("connect", (request, socket) => {
      seen.push(request.rawHeaders.join(" "));
      socket.end("HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n");
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    address = `127.0.0.1:${proxy.address().port}`;
  });
  after(() => proxy.close().closeAllConnections());
  const clear = () => Object.keys(process.env).forEach((name) => VARIABLES.test(name) && delete process.env[name]);
  beforeEach(() => {
    seen = [];
    clear();
  });
  afterEach(() => {
    clear();
    Object.assign(process.env, original);
  });

  it("carries a session, with its password", async () => {
    process.env.HTTP_PROXY = `http://me:secret@${address}`;
    h.options = { connection: { agent: await proxyAgentFor(`http://${REMOTE}/v1`) } };
    assert.equal((await h.start(kimi([user()]))).kind, "completed");
    assert.deepEqual(seen, [`${h.api.baseUrl}/chat/completions Basic ${btoa("me:secret")}`]);
  });

  it("is asked for a tunnel to an https server, sees no key, and has its refusal explained", async () => {
    process.env.HTTPS_PROXY = `http://${address}`;
    const agent = await proxyAgentFor(`https://${REMOTE}/v1`);
    h.options = { connection: { agent, baseUrl: h.api.baseUrl.replace("http:", "https:") } };
    assert.match((await h.start(kimi([user()]))).reason, /proxy asks for a user name/);
    assert.deepEqual([seen.length, seen[0].includes(KEY)], [1, false]);
  });

  it("is passed by for NO_PROXY and for loopback", async () => {
    Object.assign(process.env, { HTTP_PROXY: `http://${address}`, NO_PROXY: ".invalid" });
    for (const host of [REMOTE, "localhost:1", "127.0.0.2", "[::1]"])
      assert.equal(await proxyAgentFor(`http://${host}`), undefined);
  });

  it("is refused, without its password, if it is not HTTP", async () => {
    process.env.ALL_PROXY = `socks5://me:secret@${address}`;
    await assert.rejects(
      proxyAgentFor(`https://${REMOTE}`),
      ({ message }) => /must be an http/.test(message) && !/secret/.test(message),
    );
  });
});
