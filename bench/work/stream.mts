import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { createParser } from "eventsource-parser";
import OpenAI from "openai";
import { frames } from "../inputs/requests.mts";
import { count, inTurn } from "../timing.mts";

export const title = "Bytes to message";
export const peer = "The `openai` SDK's stream helper";

const { StreamAccumulator } = createRequire(import.meta.url)("../../dist/index.js");
const PACKET_BYTES = 16_384;

export async function* measure({ scales }) {
  for (const chunks of scales.map((scale) => 50_000 * scale)) {
    const bytes = Buffer.from(frames(chunks).join(""));
    const packets = Array.from({ length: Math.ceil(bytes.length / PACKET_BYTES) }, (_, n) =>
      bytes.subarray(n * PACKET_BYTES, (n + 1) * PACKET_BYTES),
    );
    const fetch = async () =>
      new Response(ReadableStream.from(packets), { headers: { "content-type": "text/event-stream" } });
    const client = new OpenAI({ apiKey: "none", baseURL: "http://127.0.0.1/v1", fetch });
    const { floor, ...times } = await inTurn(
      {
        ours() {
          const accumulator = new StreamAccumulator();
          for (const packet of packets) accumulator.write(packet);
          assert.equal(accumulator.end().message.tool_calls.length, 2);
        },
        async theirs() {
          const message = await client.chat.completions.stream({ model: "kimi-k3", messages: [] }).finalMessage();
          assert.equal(message.tool_calls.length, 2);
        },
        floor() {
          const decoder = new TextDecoder();
          const parser = createParser({ onEvent: ({ data }) => data === "[DONE]" || JSON.parse(data) });
          for (const packet of packets) parser.feed(decoder.decode(packet, { stream: true }));
        },
      },
      { runs: chunks > 50_000 ? 3 : 15, warmUps: 2 },
    );
    yield {
      input: `${count(chunks)} chunks`,
      ...times,
      note: `${(times.ours / floor).toFixed(2)} times SSE parsing and \`JSON.parse\` alone`,
    };
  }
}
