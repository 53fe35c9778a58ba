import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import zlib from "node:zlib";
import { HttpProxyAgent } from "http-proxy-agent";
import { startRelay } from "../../src/proxy/relay";
import { refuseForeignModel } from "../../src/proxy/safety";
import { openRequest } from "../../src/session/transport";
import { framesOf } from "../../src/simulator/wire";
import { useScratchFolder } from "../support/cli";
import { eventually } from "../support/eventually";
import {
  KEY,
  ask,
  call,
  calling,
  open,
  replyWith,
  request,
  result,
  saying,
  startUpstream,
  startWatch,
  useCleanup,
  user,
} from "./support";

const HELLO = request([user("Hello")]);
const CHAT = "/chat/completions";

describe("the proxy's relay", () => {
  const keep = useCleanup();
  const scratch = useScratchFolder();
  const answering = (response, seen) => replyWith(response, seen.bytes.length > 0 ? seen.json() : HELLO, saying("Hi"));
  const settled = (watch) =>
    eventually(() => watch.state.conversations.at(-1).exchanges.at(-1).settled ?? assert.fail());

  async function relayTo(handle, options = {}) {
    const upstream = keep(await startUpstream(handle));
    const seen = [];
    const observer = { see: (each) => seen.push(each), judge: async () => undefined };
    const relay = keep(
      await startRelay({
        upstream: upstream.baseUrl,
        port: 0,
        allowedOrigins: [],
        enforce: false,
        observer,
        ...options,
      }),
    );
    return { upstream, url: relay.url, seen };
  }

  /** An upstream that does not wait for the body. Resolves with its base URL. */
  async function startEager(handle) {
    const server = http.createServer({ keepAliveTimeout: 0 }, handle);
    await once(server.listen(0, "127.0.0.1"), "listening");
    keep({ close: () => server.close().closeAllConnections() });
    return `http://127.0.0.1:${server.address().port}/v1`;
  }

  async function watchOf(handle, options = {}) {
    const upstream = keep(await startUpstream(handle));
    return { upstream, watch: keep(await startWatch(upstream.baseUrl, options)) };
  }

  describe("passes traffic unchanged", () => {
    it("with its status, its headers in their order and spelling, and its bytes", async () => {
      const headers = ["X-Odd-CASE", "a", "Set-Cookie", "a=1", "Set-Cookie", "b=2", "Content-Length", "3"];
      const { upstream, url } = await relayTo((response) => {
        response.sendDate = false;
        response.writeHead(418, "Short and stout", headers).end(Buffer.from([0, 255, 10]));
      });
      const sent = { headers: { Authorization: `Bearer ${KEY}`, "X-Twice": ["1", "2"] }, body: '{ "spaced" : 1.0 }' };
      const [direct, relayed] = [
        await ask(`${upstream.baseUrl}${CHAT}?a=%20b`, sent),
        await ask(`${url}${CHAT}?a=%20b`, sent),
      ];
      const endToEnd = (raw) =>
        raw.filter((_, index) => !/^(connection|keep-alive|host)$/i.test(raw[index - (index % 2)]));
      for (const key of ["status", "statusMessage", "bytes"]) assert.deepEqual(relayed[key], direct[key]);
      assert.deepEqual(endToEnd(relayed.rawHeaders), headers);
      const [first, second] = upstream.requests;
      assert.deepEqual(
        [second.url, second.bytes, endToEnd(second.rawHeaders)],
        [first.url, first.bytes, endToEnd(first.rawHeaders)],
      );
      assert.equal(second.headers.host, `127.0.0.1:${upstream.port}`);
    });

    it("with its path and query as they were spelt", async () => {
      const { upstream, url } = await relayTo(answering);
      const path = "/v1/./files/{a}?name='b'";
      await ask(url, { path });
      assert.equal(upstream.requests[0].url, path);
    });

    it("with its Expect, which the upstream answers unless the body is held", async () => {
      for (const enforce of [false, true]) {
        const { upstream, url } = await relayTo(answering, { enforce });
        const sending = http.request(url + CHAT, { method: "POST", agent: false, headers: { expect: "100-continue" } });
        let asked = 0;
        sending.on("continue", () => asked++ || sending.end(JSON.stringify(HELLO)));
        const [response] = await once(sending, "response");
        assert.deepEqual([response.statusCode, asked, upstream.requests[0].headers.expect], [200, 1, "100-continue"]);
      }
    });

    it("as it arrives: the head before any body, and each frame before the next", async () => {
      let sending;
      const { url } = await relayTo((response) => (sending = response).writeHead(200).flushHeaders());
      const response = await open(url + CHAT, { body: HELLO });
      for (const frame of ["one", "two"]) {
        sending.write(frame);
        assert.equal(String(await once(response, "data")), frame);
      }
    });

    for (const [encoding, pack] of Object.entries({
      gzip: zlib.gzipSync,
      deflate: zlib.deflateSync,
      br: zlib.brotliCompressSync,
    })) {
      it(`in ${encoding}, of which only the record is unpacked`, async () => {
        const packed = pack([...framesOf(HELLO, saying("Ebb and flow"))].join(""));
        const { upstream, watch } = await watchOf(async (response) => {
          response
            .writeHead(200, { "content-type": "text/event-stream", "content-encoding": encoding })
            .write(packed.subarray(0, 50));
          await sleep(30);
          response.end(packed.subarray(50));
        });
        const body = pack(JSON.stringify(HELLO));
        assert.deepEqual(
          (await ask(watch.url + CHAT, { body, headers: { "content-encoding": encoding } })).bytes,
          packed,
        );
        assert.deepEqual(upstream.requests[0].bytes, body);
        await settled(watch);
        assert.equal(watch.state.conversations[0].timeline.entries[0].content, "Ebb and flow");
      });
    }

    it("also when the record cannot read it", async () => {
      for (const encoding of ["gzip", "rot13"]) {
        const { watch } = await watchOf((response) =>
          response.writeHead(200, { "content-encoding": encoding }).end("not packed"),
        );
        assert.equal(String((await ask(watch.url + CHAT, { body: HELLO })).bytes), "not packed");
        assert.equal((await settled(watch)).outcome, "unread");
      }
    });

    it("on other paths, and for a body that is no request", async () => {
      const { upstream, watch } = await watchOf((response, { method }) =>
        response.writeHead(method === "GET" ? 200 : 201).end(method),
      );
      const upload = Buffer.alloc(300_000, 7);
      assert.equal(String((await ask(`${watch.url}/models`)).bytes), "GET");
      assert.equal((await ask(`${watch.url}/files`, { body: upload })).status, 201);
      assert.equal((await ask(watch.url + CHAT, { body: "{ not json" })).status, 201);
      assert.deepEqual(upstream.requests[1].bytes, upload);
      await watch.close();
      assert.deepEqual(
        watch.state.asides.map(({ request, status }) => `${request} ${status}`),
        ["GET /v1/models 200", "POST /v1/files 201", "POST /v1/chat/completions 201"],
      );
    });

    it("up to the point where the upstream breaks off, and then breaks off too", async () => {
      const { watch } = await watchOf((response) => {
        response
          .writeHead(200, { "content-type": "text/event-stream" })
          .write("data: {}\n\n", () => response.destroy());
      });
      const response = await open(watch.url + CHAT, { body: HELLO });
      let received = "";
      await assert.rejects(async () => {
        for await (const chunk of response) received += chunk;
      }, /aborted/);
      assert.equal(received, "data: {}\n\n");
      assert.match((await settled(watch)).failure.cause, /cut off/);
    });

    it("in the rarer forms of HTTP", async () => {
      const { upstream, url } = await relayTo((response, { url }) => {
        if (url.endsWith("/broken")) return response.socket.end("HTTP/1.1 200 \x7f\r\ncontent-length: 0\r\n\r\n");
        if (url.endsWith("/trailer"))
          return response.write("Hi", () => (response.addTrailers({ "x-sum": "1" }), response.end()));
        response
          .writeHead(url.endsWith("/empty") ? 204 : 200, url.endsWith("/empty") ? {} : { "content-length": 2 })
          .end("Hi");
      });
      assert.equal((await ask(`${url}/broken`)).status, 502);
      assert.equal((await ask(`${url}/empty`)).status, 204);
      assert.equal((await ask(`${url}/files`, { method: "HEAD" })).headers["content-length"], "2");
      const trailed = await open(`${url}/trailer`);
      await once(trailed.resume(), "end");
      assert.deepEqual({ ...trailed.trailers }, { "x-sum": "1" });
      for (const headers of [
        { expect: "100-continue" },
        { "transfer-encoding": "chunked" },
        { connection: "upgrade, content-length", upgrade: "h2c" },
      ]) {
        const method = headers["transfer-encoding"] ? "DELETE" : "POST";
        assert.equal(String((await ask(`${url}/files`, { method, headers, body: "All of it" })).bytes), "Hi");
        assert.equal(String(upstream.requests.at(-1).bytes), "All of it");
      }
    });

    it("and reads a request that is answered before it is whole", async () => {
      let received = 0;
      const upstream = await startEager((incoming, response) => {
        incoming.on("data", ({ length }) => (received += length));
        response.writeHead(429).end();
      });
      const watch = keep(await startWatch(upstream));
      const body = JSON.stringify(request([result("a:0", "x".repeat(2 << 20))]));
      const sending = http.request(watch.url + CHAT, { method: "POST" });
      sending.write(body.slice(0, 10));
      await once(sending, "response");
      sending.end(body.slice(10));
      await eventually(() => assert.equal(received, body.length));
      assert.equal((await settled(watch)).status, 429);
      assert.equal(watch.state.conversations[0].exchanges[0].sent.findings[0].rule, "orphan-tool-result");
    });

    it("or says in a 502 that the upstream cannot be reached", async () => {
      const { watch } = await watchOf((response) => response.destroy());
      const answer = await ask(watch.url + CHAT, { body: HELLO });
      assert.equal(answer.status, 502);
      assert.match(answer.json().error.message, /^Kimi Lens: Could not reach 127\.0\.0\.1/);
      assert.equal((await settled(watch)).failure.kind, "connection");
    });
  });

  describe("is safe", () => {
    it("binds 127.0.0.1 only", async () => {
      const { url } = await relayTo(answering);
      const port = Number(new URL(url).port);
      const servers = process
        ._getActiveHandles()
        .filter((handle) => handle instanceof http.Server && handle.address()?.port === port);
      assert.deepEqual(
        servers.map((server) => server.address().address),
        ["127.0.0.1"],
      );
    });

    it("forwards to the one upstream, whatever the request names, and follows no redirect", async () => {
      const other = keep(await startUpstream(answering));
      const { upstream, url } = await relayTo((response) => response.writeHead(307, { location: other.baseUrl }).end());
      assert.equal((await ask(url, { path: `${other.baseUrl}/models` })).status, 400);
      for (const path of [
        `//127.0.0.1:${other.port}/v1`,
        `/\\127.0.0.1:${other.port}/v1`,
        `/@127.0.0.1:${other.port}/`,
      ])
        assert.equal((await ask(url, { path, headers: { host: `127.0.0.1:${other.port}` } })).status, 307);
      assert.deepEqual([upstream.requests.length, other.requests.length], [3, 0]);
    });

    it("names only the upstream to an HTTP proxy on the way", async () => {
      const between = keep(await startUpstream(answering));
      const { upstream, url } = await relayTo(answering, { agent: new HttpProxyAgent(between.baseUrl) });
      await ask(url, { path: `//127.0.0.1:${between.port}/v1` });
      assert.equal(new URL(between.requests[0].url).port, String(upstream.port));
    });

    it("refuses a foreign Host", async () => {
      const { upstream, url } = await relayTo(answering);
      for (const host of [
        "rebound.test",
        "127.0.0.1.rebound.test:80",
        "localhost.rebound.test",
        "rebound.test#localhost",
      ])
        assert.equal((await ask(url + CHAT, { body: HELLO, headers: { host } })).status, 403, host);
      assert.equal(upstream.requests.length, 0);
      assert.equal(
        (await ask(url + CHAT, { body: HELLO, headers: { host: `localhost:${new URL(url).port}` } })).status,
        200,
      );
    });

    it("refuses every web page that is not named", async () => {
      const origin = "http://localhost:5173";
      const { upstream, url } = await relayTo(answering, { allowedOrigins: [origin] });
      const preflight = { "access-control-request-method": "POST", "access-control-request-headers": "authorization" };
      for (const headers of [
        { origin: "http://localhost:5174" },
        { origin: "null" },
        { "sec-fetch-site": "cross-site" },
      ]) {
        for (const method of ["GET", "OPTIONS"]) {
          const refused = await ask(`${url}/models`, { method, headers: { ...preflight, ...headers } });
          assert.deepEqual([refused.status, refused.headers["access-control-allow-origin"]], [403, undefined]);
        }
      }
      assert.equal(upstream.requests.length, 0);
      const allowed = await ask(url + CHAT, { method: "OPTIONS", headers: { origin, ...preflight } });
      assert.deepEqual([allowed.status, allowed.headers["access-control-allow-headers"]], [204, "authorization"]);
      const answer = await ask(url + CHAT, { body: HELLO, headers: { origin } });
      assert.deepEqual([answer.status, answer.headers["access-control-allow-origin"]], [200, origin]);
    });

    it("records no key, from a header, a query, a message, an error or a reply", async () => {
      const [inQuery, inHeader] = ["query/Secret+0123456789", "headerSecret0123456789"];
      const replies = [
        (response, { url }) =>
          response
            .writeHead(401)
            .end(JSON.stringify({ error: { message: `Bad key ${KEY} for ${url}, or ${inQuery}, ${inHeader}` } })),
        (response) =>
          response
            .writeHead(200, { "content-type": "text/event-stream", "x-request-id": KEY })
            .end(`data: {"error":{"message":"${inHeader}"}}\n\n`),
        (response) =>
          replyWith(response, HELLO, {
            ...calling(call("a", "send", JSON.stringify({ KEY }))),
            content: `It is ${KEY}.`,
          }),
        (response) => response.end(),
      ];
      const journal = scratch.path("watch.jsonl");
      const { watch } = await watchOf((response, seen) => replies.shift()(response, seen), { journal });
      const headers = { authorization: `Bearer ${KEY}`, "x-api-key": inHeader };
      const query = `?key=${encodeURIComponent(inQuery)}`;
      const body = request([user(`My .env says ${KEY}`)], { metadata: { [inHeader]: 1 } });
      assert.ok(
        (await ask(watch.url + CHAT + query, { body, headers })).bytes.includes(KEY),
        "the client gets its own bytes",
      );
      for (const path of [CHAT, CHAT, `/files/${KEY}`]) await ask(watch.url + path + query, { body, headers });
      await watch.close();

      const deltas = watch.events.flatMap(({ event }) => event?.deltas ?? []);
      const joined = [
        deltas.map(({ content = "" }) => content),
        deltas.flatMap(({ calls = [] }) => calls.map((each) => each.arguments)),
      ];
      const recorded = [
        fs.readFileSync(journal, "utf8"),
        JSON.stringify(watch.events),
        ...joined.map((pieces) => pieces.join("")),
      ].join();
      assert.equal(watch.state.requests, 3);
      assert.match(recorded, /My \.env says \[API key\]/);
      assert.doesNotMatch(recorded, /madeUpFor|Secret.{0,3}0123/);
    });

    describe("when the upstream is Moonshot's", () => {
      /** Every connection that the relay opens goes to the loopback server instead. */
      async function asIfMoonshot() {
        const upstream = keep(await startUpstream((response) => response.end()));
        const opened = [];
        const open = (url, options) => (
          opened.push(url.origin + options.path),
          openRequest(new URL(upstream.baseUrl), options)
        );
        const observer = { see() {}, judge: async () => undefined };
        const settings = {
          upstream: "https://api.moonshot.ai/v1",
          port: 0,
          allowedOrigins: [],
          enforce: false,
          observer,
          open,
        };
        return { opened, upstream, url: keep(await startRelay(settings)).url };
      }

      it("opens no connection for another vendor's model or key", async () => {
        const { opened, url } = await asIfMoonshot();
        const long = [user("x".repeat(500_000))];
        for (const [path, options] of [
          [CHAT, { body: { messages: long, model: "gpt-4o" } }],
          [
            CHAT,
            { body: `\uFEFF{ "metadata": { "model": "kimi-k3" }, "model" :\n "claude-sonnet-4-5", "messages": [] }` },
          ],
          [CHAT, { body: zlib.gzipSync('{"model":"o3-mini"}'), headers: { "content-encoding": "gzip" } }],
          ["/embeddings", { body: { model: "text-embedding-3-small", input: "tides" } }],
          [
            "/audio/transcriptions",
            { body: '--b\r\nContent-Disposition: form-data; name="model"\r\n\r\nwhisper-1\r\n--b--' },
          ],
          ["/models", { headers: { authorization: "Bearer sk-proj-madeUp0123456789" } }],
        ]) {
          const answer = await ask(url + path, options);
          assert.deepEqual([answer.status, answer.headers["x-should-retry"]], [400, "false"], path);
          assert.match(answer.json().error.message, /another vendor's/);
        }
        assert.deepEqual(opened, []);
      });

      it("forwards an upload, and a body that begins with a Kimi model, before the rest has come", async () => {
        const { opened, upstream, url } = await asIfMoonshot();
        for (const [index, [path, start]] of [
          [CHAT, '{ "model": "kimi-k3", '],
          ["/files", "--b\r\n"],
        ].entries()) {
          const sending = http.request(url + path, { method: "POST", agent: false });
          sending.write(start);
          await eventually(() => assert.equal(opened.length, index + 1));
          await once(sending.end("the rest"), "response");
          assert.equal(String(upstream.requests[index].bytes), `${start}the rest`);
        }
      });

      it("finds the model however the body is split", () => {
        const body = Buffer.from(
          JSON.stringify({ messages: [user("x".repeat(600))], model: "gpt-4o", user: "y".repeat(600) }),
        );
        for (let size = 1; size <= body.length; size += size < 20 ? 1 : 7) {
          const chunks = Array.from({ length: Math.ceil(body.length / size) }, (_, index) =>
            body.subarray(index * size, (index + 1) * size),
          );
          assert.equal(refuseForeignModel(chunks)?.code, "foreign_model", `in chunks of ${size}`);
        }
      });

      it("lets through a Kimi request that only speaks of another model", async () => {
        const { opened, upstream, url } = await asIfMoonshot();
        const body = JSON.stringify(request([user('Port {"model": "gpt-4o"}')], { metadata: { model: "gpt-4o" } }));
        const dataset = `--b\r\nContent-Disposition: form-data; name="file"\r\n\r\n{"model":"gpt-4o"}\n\r\n--b--`;
        assert.equal((await ask(url + CHAT, { body })).status, 200);
        assert.equal((await ask(`${url}/models`)).status, 200);
        assert.equal((await ask(`${url}/files`, { body: dataset })).status, 200);
        assert.equal(opened[0], "https://api.moonshot.ai/v1/chat/completions");
        assert.equal(String(upstream.requests[0].bytes), body);
      });
    });

    it("leaves the choice of model to any other upstream", async () => {
      const { url } = await relayTo(answering);
      assert.equal((await ask(url + CHAT, { body: { ...HELLO, model: "gpt-4o" } })).status, 200);
    });

    it("forwards although every look at the traffic fails", async () => {
      const fail = () => assert.fail("a fault in the recorder");
      const { url } = await relayTo(answering, { enforce: true, observer: { see: fail, judge: fail } });
      assert.match(String((await ask(url + CHAT, { body: HELLO })).bytes), /\[DONE\]/);
    });

    it("forwards while the recorder is stuck, and after it has died", async () => {
      const onMessage = {
        stuck:
          "for (const end = Date.now() + 60000; Date.now() < end && !require('fs').existsSync(workerData.title); ) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20); process.exit()",
        dead: "throw new Error('A fault.')",
      };
      for (const [name, code] of Object.entries(onMessage)) {
        scratch.write(
          `${name}.js`,
          `const { parentPort, workerData } = require("worker_threads"); parentPort.postMessage({ type: "ready" }); parentPort.on("message", () => { ${code} });`,
        );
        const { watch } = await watchOf(answering, {
          recorderScript: scratch.path(`${name}.js`),
          title: scratch.path("go-on"),
          enforce: name === "dead",
        });
        for (let count = 0; count < 3; count++) {
          assert.match(String((await ask(watch.url + CHAT, { body: HELLO })).bytes), /\[DONE\]/);
          await sleep(20);
        }
        if (name === "dead") assert.match(watch.state.asides[0].reason, /Recording has stopped: A fault/);
        scratch.write("go-on", "");
      }
    });

    it("lets traffic pass unrecorded, and says so, rather than queue it without end", async () => {
      scratch.write(
        "deaf.js",
        `const { parentPort } = require("worker_threads"); parentPort.postMessage({ type: "ready" }); parentPort.on("message", ({ type }) => type === "stop" && parentPort.close());`,
      );
      const { upstream, watch } = await watchOf((response) => response.end("Hi"), {
        recorderScript: scratch.path("deaf.js"),
      });
      const body = Buffer.alloc(40 << 20, " ");
      for (let count = 1; count <= 5; count++) {
        assert.equal(String((await ask(watch.url + CHAT, { body })).bytes), "Hi");
        assert.equal(upstream.requests.pop().bytes.length, body.length);
        assert.deepEqual(
          watch.state.asides.map(({ reason }) => /fallen behind/.test(reason)),
          count < 4 ? [] : [true],
        );
      }
    });

    it("hangs up when the client does, before the head or after it", async () => {
      for (const sendsHead of [false, true]) {
        let isClosed = false;
        const { upstream, watch } = await watchOf((response) => {
          response.on("close", () => (isClosed = true));
          if (sendsHead) response.writeHead(200, { "content-type": "text/event-stream" }).write(": hello\n\n");
        });
        const leaving = new AbortController();
        const asking = open(watch.url + CHAT, { body: HELLO, signal: leaving.signal }).then(
          (response) => response.on("error", () => {}),
          () => {},
        );
        await (sendsHead ? asking : eventually(() => assert.equal(upstream.requests.length, 1)));
        leaving.abort();
        await eventually(() => assert.ok(isClosed));
        assert.equal((await settled(watch)).outcome, "hung-up");
      }
    });

    it("hangs up when the client leaves in the middle of a body that has been answered", async () => {
      let isClosed = false;
      const upstream = await startEager(({ socket }, response) => {
        socket.on("close", () => (isClosed = true));
        response.writeHead(413).end();
      });
      const watch = keep(await startWatch(upstream));
      const sending = http.request(watch.url + CHAT, { method: "POST" }).on("error", () => {});
      sending.write("A part");
      assert.equal((await once(sending, "response"))[0].statusCode, 413);
      sending.destroy();
      await eventually(() => assert.deepEqual([isClosed, watch.state.asides[0].status], [true, 413]));
    });

    it("holds the upstream back for a slow client", async () => {
      const [chunk, total] = [Buffer.alloc(1 << 20, "x"), 96];
      let written = 0;
      const { url } = await relayTo(async (response) => {
        for (; written < total; written++) if (!response.write(chunk)) await once(response, "drain");
        response.end();
      });
      const response = await open(url + CHAT, { body: HELLO });
      for (let before = -1; before < written; await sleep(150)) before = written;
      assert.ok(written < total / 2, `${written} MB left the upstream, and nobody has read them`);
      let received = 0;
      for await (const { length } of response) received += length;
      assert.equal(received, total * chunk.length);
    });
  });

  it("refuses a loop under --enforce with a 400 that is not retried, and otherwise only observes", async () => {
    for (const enforce of [true, false]) {
      const reply = calling(call("search:0"));
      const { upstream, watch } = await watchOf((response, seen) => replyWith(response, seen.json(), reply), {
        enforce,
        limits: { stopAt: 3 },
      });
      const messages = [user("Find it")];
      let answer;
      for (let round = 0; round < 4; round++, messages.push(reply, result("search:0")))
        answer = await ask(watch.url + CHAT, { body: request(messages) });
      assert.deepEqual([answer.status, upstream.requests.length], enforce ? [400, 3] : [200, 4]);
      await watch.close();
      assert.match(watch.state.conversations[0].exchanges[3].sent.pastLimit, /search was called 3 times/);
      if (!enforce) continue;
      assert.equal(answer.headers["x-should-retry"], "false");
      assert.deepEqual(Object.keys(answer.json()), ["error"]);
      assert.match(answer.json().error.message, /loop guard.*search was called 3 times/);
    }
  });
});
