/** Messages that put the page into each of its states. */
import { DEFAULT_GUARD } from "../../src/api/guard.ts";
import { inspectCapture } from "../../src/stream/capture.ts";
import { call, kimi, tool, user } from "../support/messages.ts";
import { USAGE, frame } from "../support/mock-api.ts";

export const circumstances = (more = {}) => ({
  type: "circumstances",
  trusted: true,
  hasSource: true,
  canSaveResults: true,
  inUseElsewhere: false,
  ...more,
});

/** Stamps the events with the present, which countdowns and clocks start from. */
export const timed = (...events) => events.flat(Infinity).map((event) => ({ at: Date.now(), ...event }));

export function started({
  messages = [user("Order two crates of apples, and tell me when they ship.")],
  simulated = false,
  guard = {},
  lens = {},
} = {}) {
  const endpoint = { baseUrl: "https://api.moonshot.ai/v1", simulated };
  const request = JSON.stringify(kimi(messages, { lens }));
  return [
    circumstances(),
    { type: "started", id: "s", title: "shop.kimi.json", endpoint, request, guard: { ...DEFAULT_GUARD, ...guard } },
  ];
}

export const asked = [{ type: "request" }, { type: "response", status: 200, requestId: "req-7f3a" }];
export const ended = (kind, more = {}) => ({ type: "ended", ending: { kind, reason: "", ...more } });
export const result = (content, source = "lens") => ({ type: "result", call: 0, content, source });

export function replied({ content = "", reasoning = "", calls = [] }) {
  const fragments = calls.flatMap(({ id, function: { name, arguments: args } }, slot) => [
    { slot, index: slot, id, name, arguments: "" },
    { slot, index: slot, arguments: args.slice(0, 6) },
    { slot, index: slot, arguments: args.slice(6) },
  ]);
  const message = {
    role: "assistant",
    content,
    reasoning_content: reasoning,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  const finishReason = calls.length > 0 ? "tool_calls" : "stop";
  return [
    ...asked,
    { type: "deltas", deltas: [{ reasoning, content, calls: fragments }] },
    { type: "reply", message, finishReason, usage: USAGE, problems: [] },
  ];
}

export function polled(content, verdict = {}) {
  const calls = [{ name: "get_status", arguments: '{"order":"A-17"}' }];
  return [
    replied({
      reasoning: "The order may have shipped by now.",
      calls: [call("get_status:0", calls[0].name, calls[0].arguments)],
    }),
    result(content),
    { type: "verdict", verdict: { action: "continue", count: 1, period: 1, calls, ...verdict } },
  ];
}

export const LAUNCH = {
  kind: "command",
  name: "place_order",
  command: ["python3", "order.py", "--note", "two words"],
  folder: "/home/me/shop",
  env: { SHOP: "test" },
  simulated: false,
};
const WRITING = {
  lens: { tools: { place_order: { command: LAUNCH.command } } },
  guard: { maxWrites: 5, maxTokens: 100_000 },
};
const ordered = [
  started(WRITING),
  replied({
    reasoning: "Place the order first.",
    calls: [call("place_order:0", "place_order", '{"item":"apples","crates":2}')],
  }),
];
const asking = (needs, why, more = {}) => [
  ordered,
  ended("questions", { questions: [{ call: 0, needs, why, ...more }] }),
];
const RATE_LIMIT = {
  kind: "rate-limit",
  cause: "The rate limit was reached.",
  nextStep: "Wait a minute.",
  status: 429,
  retryable: true,
};
const REFUSAL = {
  kind: "request",
  cause: "A tool result matches no call.",
  nextStep: "Put the assistant message before it.",
  status: 400,
  rule: "orphan-tool-result",
  detail: "tool_call_id is not found",
  retryable: false,
};
const MCP_TOOLS = [
  { name: "read_file", readOnly: true },
  { name: "files.write", alias: "files_write", readOnly: false },
  {
    name: "tree",
    readOnly: true,
    disabled: { rule: "schema-rejected", message: "Its schema refers to itself without end." },
  },
];

export const SESSIONS = {
  waiting: () => [started({ simulated: true }), asked],
  "self-repeat": () => [
    started(),
    asked,
    { type: "deltas", deltas: [{ reasoning: "Let me check the order again. ".repeat(12) }] },
    { type: "self-repeat", repeat: { field: "reasoning", passage: "Let me check the order again.", count: 8 } },
  ],
  retrying: () => [started(), asked, { type: "attempt-failed", failure: RATE_LIMIT, retryInMs: 20_000 }],
  failed: () => [started(), asked, { type: "attempt-failed", failure: REFUSAL }, ended("failed", { failure: REFUSAL })],
  held: () => [
    started(),
    ended("held", { findings: [{ rule: "orphan-tool-result", message: 'No call has the id "a".' }] }),
  ],
  progress: () => [
    started(),
    polled('{"state":"packing","crates":1}'),
    polled('{"state":"shipped","crates":2}'),
    replied({ content: "Both crates have shipped." }),
    ended("completed"),
  ],
  stopped: () => {
    const stop = polled("queued", { action: "stop", count: 9 });
    return [
      started(),
      polled("queued", {
        action: "remind",
        count: 8,
        reminder: "<system-reminder>\nCall no more tools.\n</system-reminder>",
      }),
      stop,
      ended("repeat", { reason: "get_status was called 9 times in a row.", repeat: stop.at(-1).verdict }),
    ];
  },
  budget: () => [
    started({ guard: { maxRounds: 1, maxTokens: 1200 } }),
    polled("queued"),
    ended("budget", { budget: "maxRounds", reason: "The limit of 1 round was reached." }),
  ],
  "by-hand": () =>
    asking("result", "place_order needs a result from you, since lens.tools has none and your own code is not run."),
  answered: () => [ordered, result("Order A-17", "hand"), ended("aborted", { reason: "You stopped the session." })],
  consent: () => asking("consent", "place_order runs a command.", { launch: LAUNCH }),
  untrusted: () => [
    asking("consent", "place_order runs a command.", { launch: LAUNCH }),
    circumstances({ trusted: false }),
  ],
  "held-write": () => [asking("held", "Writes are being held."), { type: "hold-writes", on: true }],
  review: () =>
    asking("review", "place_order has already run with this idempotency key.", {
      earlier: { round: 1, callId: "place_order:0", result: "Order A-17" },
    }),
  running: () => [
    ordered,
    { type: "write", call: 0, idempotencyKey: "9c1f0e5b7a2d4c68b3e1f0a9d8c7b6a5", executionId: "e-41" },
  ],
  "server-consent": () => [
    started({ simulated: true }),
    ended("consent", {
      launches: [{ ...LAUNCH, kind: "mcp", name: "files", command: ["node", "server.js"], env: {}, simulated: true }],
    }),
  ],
  "server-failed": () => [
    started(),
    ended("server-failed", {
      server: "files",
      reason: "The MCP server files did not start: it ended with exit code 1.",
      detail: "Error: Cannot find module 'server.js'",
    }),
  ],
  features: () => [
    started({
      messages: [
        { role: "system", tools: [tool("get_tide")] },
        user("When is high tide?"),
        { role: "assistant", content: '{"time": ', partial: true },
      ],
    }),
    { type: "servers", servers: [{ name: "files", tools: MCP_TOOLS }] },
    replied({ content: "6}" }),
    { type: "output", problem: "At #/time: a string is expected." },
    ended("invalid-output"),
  ],
  elsewhere: () => [started(), polled("queued"), circumstances({ inUseElsewhere: true })],
};

export function capture(text) {
  const { reply, deltas, problems } = inspectCapture(text);
  return {
    name: "reply.sse",
    reply,
    fragments: deltas.flatMap(({ calls }) => calls ?? []),
    problems: problems.map((problem) => ({ ...problem, line: 4 })),
  };
}

export const CAPTURES = {
  cut: () =>
    capture(
      frame({ reasoning_content: "Two cities." }) +
        frame({ tool_calls: [{ index: 0, ...call("a", "get_weather", '{"city":') }] }) +
        frame({ tool_calls: [{ index: 1, ...call("b", "get_weather", '{"city": "Ro') }] }) +
        frame({ tool_calls: [{ index: 0, function: { arguments: ' "Oslo"}' } }] }),
    ),
  unreadable: () => ({ name: "notes.txt", error: "It holds neither data: frames nor one JSON chunk per line." }),
};
