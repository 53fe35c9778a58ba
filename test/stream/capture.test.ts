import assert from "node:assert/strict";
import { inspectCapture, readCapture } from "../../src/stream/capture";
import { call } from "../support/messages";
import { finish, frame } from "../support/mock-api";

const fragment = (piece) => frame({ tool_calls: [piece] });
const opening = (index, id, args = "") => fragment({ index, ...call(id, "search", args) });
const more = (index, args) => fragment({ index, function: { arguments: args } });

/** The frames with the problem are given as `[kind, frame]`. */
function assertProblems(...parts) {
  const clean = parts.map((part) => (Array.isArray(part) ? part[1] : part)).join("");
  const expected = parts.filter(Array.isArray).map(([kind, text]) => [kind, text.trim()]);
  for (const text of [clean, clean.replaceAll("\n", "\r\n"), clean.replaceAll("\n\n", "\n"), `: 天 🌦\n\n\n${clean}`]) {
    const found = inspectCapture(text).problems.map(({ kind, span }) => [kind, text.slice(span.start, span.end)]);
    assert.deepEqual(found, expected);
  }
}

describe("a capture", () => {
  it("shows each problem at its frame", () => {
    assertProblems(opening(0, "a", "{}"), finish("tool_calls"));
    assertProblems(frame({ content: "a" }), ["missing-end", frame({ content: "b" })]);
    assertProblems(opening(0, "a"), ["broken-arguments", more(0, '{"q')], opening(1, "b", "{}"), finish("tool_calls"));
    assertProblems(opening(0, "a", "{}"), ["missing-index", opening(undefined, "b", "{}")], finish("tool_calls"));
    assertProblems(["missing-id", opening(0, "", "{")], more(0, "}"), finish("tool_calls"));
    assertProblems(frame({ content: "a" }), ["malformed-frame", 'data: {"choices": [\n\n'], finish("stop"));
    assertProblems(finish("stop"), ["after-end", frame({ content: "Again" })], finish("stop"));
  });

  it("finds leaked tool tokens of K2 and K3, also when they are split", () => {
    const leak = (delta) => ["leaked-tokens", frame(delta)];
    assertProblems(
      frame({ reasoning_content: "a < b" }),
      leak({ reasoning_content: "so <|tool_calls_sec" }),
      frame({ reasoning_content: "tion_begin|>" }),
      finish("stop"),
    );
    assertProblems(
      leak({ content: "<|open|>" }),
      frame({ content: "tools" }),
      frame({ content: "<|sep|>" }),
      finish("stop"),
    );
    assertProblems(frame({ content: "<div> a <| b |> c" }), finish("stop"));
  });

  it("keeps each fragment as it was sent", () => {
    const text =
      opening(0, "call") + fragment({ index: 0, id: "_1" }) + opening(0, "call_1", "{}") + finish("tool_calls");
    assert.deepEqual(
      inspectCapture(text).deltas.flatMap(({ calls }) => calls),
      [
        { slot: 0, index: 0, id: "call", name: "search", arguments: "" },
        { slot: 0, index: 0, id: "call_1", sentId: "_1", arguments: "" },
        { slot: 0, index: 0, sentId: "call_1", sentName: "search", arguments: "{}" },
      ],
    );
  });

  it("extends an id in pieces where there is no index", () => {
    const text = opening(undefined, "call") + fragment({ id: "_1" }) + more(undefined, "{}") + finish("tool_calls");
    assert.deepEqual(readCapture(text).message.tool_calls, [call("call_1", "search")]);
  });

  it("takes the error frames of other hosts", () => {
    for (const data of [
      '{"error":{"message":"No tool"}}',
      '{"message":"No tool","code":"tool_use_failed"}',
      "No tool",
    ]) {
      const { complete, problems } = readCapture(`event: error\ndata: ${data}\n\n${finish("stop")}`);
      assert.deepEqual(
        [complete, problems.map(({ message }) => message)],
        [false, ["The server reported an error: No tool"]],
      );
    }
  });

  it("joins reasoning_details, and counts reasoning under two names once", () => {
    const piece = (text) => frame({ reasoning: text, reasoning_details: [{ type: "reasoning.text", index: 0, text }] });
    assert.deepEqual(readCapture(piece("H") + piece("m") + finish("stop")).message, {
      role: "assistant",
      content: "",
      reasoning: "Hm",
      reasoning_details: [{ type: "reasoning.text", index: 0, text: "Hm" }],
    });
    const both = (a, b) => readCapture(frame({ reasoning_content: a, reasoning: b }) + finish("stop")).message;
    assert.deepEqual([both("Hm", "Hm").reasoning_content, both("", "Hm").reasoning], ["Hm", "Hm"]);
  });

  it("reads a frame on several lines, a reply that was not streamed, and a MoonPalace export", () => {
    const completion = {
      choices: [{ index: 0, message: { role: "assistant", content: "Hi" }, finish_reason: "stop" }],
    };
    const saved = [
      `data: {"choices":[{"delta":\ndata: {\ndata: "content":"Hi"}}]}\n\n${finish("stop")}`,
      JSON.stringify(completion, null, 2),
      JSON.stringify({ response: { body: completion } }, null, 2),
      JSON.stringify({ response: { body: frame({ content: "Hi" }) + finish("stop") } }),
    ];
    for (const text of saved) {
      const { message, complete } = readCapture(text);
      assert.deepEqual([message.content, complete], ["Hi", true], text);
    }
  });
});

describe("arguments that a host sends as an object", () => {
  const calls =
    '"tool_calls": [{"index": 0, "id": "a", "function": {"name": "f", "arguments": {"n": 9007199254740993}}}]';
  it("keep every digit, streamed or not", () => {
    for (const text of [`data: {"choices": [{"delta": {${calls}}}]}`, `{"choices": [{"message": {${calls}}}]}`])
      assert.equal(readCapture(text).message.tool_calls[0].function.arguments, '{"n":9007199254740993}');
  });
});

describe("a capture from a careless host", () => {
  const chunk = (call) => JSON.stringify({ choices: [{ delta: { tool_calls: [call] } }] });
  const read = (...calls) =>
    readCapture([...calls.map(chunk), '{"choices":[{"finish_reason":"tool_calls"}]}', "data: [DONE]"].join("\n"));
  const merged = (...calls) => read(...calls).message.tool_calls.map(({ id, function: fn }) => [id, fn.arguments]);
  const opens = (id, args) => ({ id, function: { name: "f", arguments: args } });

  it("is read as one chunk per line, although its end is a frame", () => assert.ok(read(opens("a", "{}")).complete));

  it("has two calls told apart that share an id and have no index", () => {
    assert.deepEqual(merged(opens("a", '{"n":{}'), opens("a", "}"), opens("a", "{}")), [
      ["a", '{"n":{}}'],
      ["f_1", "{}"],
    ]);
  });

  it("has an id extended in the middle of the arguments, without an index", () => {
    assert.deepEqual(merged(opens("ca", "{"), { id: "ll" }, { function: { arguments: "}" } }), [["call", "{}"]]);
  });
});
