import { seededRandom } from "./random.mts";

const TOOL = {
  type: "function",
  function: {
    name: "search",
    description: "Looks a record up.",
    parameters: {
      type: "object",
      properties: { query: { type: "string" }, page: { type: "integer" } },
      required: ["query"],
    },
  },
};

/** Turns of a question, a call, its result and an answer. `isOrphan(turn)` leaves out the call. */
export function request(messageCount, { isOrphan = () => false, random = seededRandom() } = {}) {
  const { sentence, below } = random;
  const messages = [];
  for (let turn = 0; messages.length < messageCount; turn++) {
    const id = `search_${turn}`;
    const call = {
      id,
      type: "function",
      function: { name: "search", arguments: JSON.stringify({ query: sentence(3), page: turn }) },
    };
    messages.push(
      { role: "user", content: sentence(10 + below(20)) },
      ...(isOrphan(turn) ? [] : [{ role: "assistant", reasoning_content: sentence(20), tool_calls: [call] }]),
      { role: "tool", tool_call_id: id, content: sentence(20 + below(50)) },
      { role: "assistant", reasoning_content: sentence(10), content: `${sentence(20)} 已完成 🌦` },
    );
  }
  return { model: "kimi-k3", messages, tools: [TOOL] };
}

/** A reply's frames as Kimi sends them: reasoning, text, then two calls. */
export function frames(chunkCount) {
  const { word } = seededRandom();
  const frame = (delta, more = { finish_reason: null }) =>
    `data: ${JSON.stringify({ id: "chatcmpl-6a7b8c9d0e1f2a3b4c5d6e7f", object: "chat.completion.chunk", created: 1790000000, model: "kimi-k3", choices: [{ index: 0, delta, ...more }] })}\n\n`;
  const share = (part, delta) => Array.from({ length: chunkCount * part }, () => frame(delta(` ${word()}`)));
  const args = (index, text) => ({ tool_calls: [{ index, function: { arguments: text } }] });
  return [
    frame({ role: "assistant", content: "" }),
    ...share(0.5, (text) => ({ reasoning_content: text })),
    ...share(0.3, (text) => ({ content: `${text}天` })),
    ...[0, 1].flatMap((index) => [
      frame({
        tool_calls: [
          { index, id: `search_${index}`, type: "function", function: { name: "search", arguments: '{"query":"' } },
        ],
      }),
      ...share(0.1, (text) => args(index, text)),
      frame(args(index, '"}')),
    ]),
    frame(
      {},
      {
        finish_reason: "tool_calls",
        usage: { prompt_tokens: 100, completion_tokens: chunkCount, total_tokens: chunkCount + 100 },
      },
    ),
    "data: [DONE]\n\n",
  ];
}
