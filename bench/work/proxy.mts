import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "../inputs/requests.mts";
import { CLI, peerScript, start } from "../processes.mts";
import { inTurn, megabytes } from "../timing.mts";

export const title = "First byte of a stream, through the proxy";
export const peer = "Direct";

/** An agent runs its tools between requests. */
const PAUSE_MS = 40;

async function baseUrlOf(child) {
  const [printed] = await once(child.stdout, "data");
  child.stdout.resume();
  return /http:\/\/127\.0\.0\.1:\d+\S*/.exec(printed)[0];
}

export async function* measure({ scales, folder }) {
  const upstream = start(peerScript("upstream.mjs"), []);
  const direct = await baseUrlOf(upstream);
  const proxy = start(CLI, ["proxy", "--upstream", direct, "--port", "0"], {
    cwd: folder,
    stdio: ["pipe", "pipe", "ignore", "pipe", "ipc"],
  });
  const proxied = await baseUrlOf(proxy);
  const agent = new http.Agent({ keepAlive: true });
  for (const messageCount of [4, ...scales.map((scale) => 3800 * scale)]) {
    const body = { ...request(messageCount), stream: true };
    const send = (baseUrl) => async () => {
      if (baseUrl === proxied)
        body.messages.push(
          { role: "assistant", reasoning_content: "Easy.", content: "Done." },
          { role: "user", content: "Next." },
        );
      const bytes = Buffer.from(JSON.stringify(body));
      await sleep(PAUSE_MS * Math.max(1, bytes.length / 1e6));
      const began = performance.now();
      const headers = { "content-type": "application/json", "content-length": bytes.length };
      const [response] = await once(
        http.request(`${baseUrl}/chat/completions`, { method: "POST", agent, headers }).end(bytes),
        "response",
      );
      const ended = once(response, "end");
      await once(response, "data");
      const milliseconds = performance.now() - began;
      assert.equal(response.statusCode, 200);
      await ended;
      return { milliseconds };
    };
    const times = await inTurn(
      { ours: send(proxied), theirs: send(direct) },
      messageCount > 3800 ? { runs: 11, warmUps: 3 } : { runs: 61, warmUps: 20 },
    );
    yield {
      input: `A request of ${megabytes(JSON.stringify(body).length)}`,
      ...times,
      note: `${(times.ours - times.theirs).toFixed(1)} ms more`,
    };
  }
  agent.destroy();
  proxy.kill();
  upstream.kill();
}
