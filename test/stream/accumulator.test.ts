import assert from "node:assert/strict";
import fc from "fast-check";
import { StreamAccumulator } from "../../src/stream/accumulator";
import { readCapture } from "../../src/stream/capture";
import { call } from "../support/messages";
import { USAGE, finish, frame } from "../support/mock-api";
import { seeded } from "../support/seeded";

const fragments = (...pieces) => pieces.map((piece) => frame({ tool_calls: [piece] })).join("");
const callsFrom = (...pieces) => readCapture(fragments(...pieces) + finish("tool_calls"));
const kinds = ({ problems }) => problems.map(({ kind }) => kind);
const more = (index, args) => ({ index, function: { arguments: args } });

describe("StreamAccumulator", () => {
  const pieces = fc.array(
    fc.string({
      unit: fc.oneof(
        fc.constantFrom("天", "🌦️", "𠮷", "\n", '"', "\\", "data: ", "\u2028"),
        fc.string({ unit: "grapheme", minLength: 1, maxLength: 1 }),
      ),
      maxLength: 4,
    }),
    { maxLength: 5 },
  );
  const replies = fc.record({ reasoning: pieces, content: pieces, calls: fc.array(pieces, { maxLength: 4 }) });

  /** `turns` says whose fragment comes next. Each call's own fragments stay in order. */
  function wire({ reasoning, content, calls }, turns) {
    const queues = calls.map((args, index) => [
      { index, ...call(`id${index}`, `tool${index}`, "") },
      ...args.map((piece) => more(index, piece)),
    ]);
    const interleaved = [
      ...turns.flatMap((turn) => queues[turn % queues.length]?.splice(0, 1) ?? []),
      ...queues.flat(),
    ];
    return (
      [...reasoning, ""].map((piece) => frame({ reasoning_content: piece })).join("") +
      content.map((piece) => frame({ content: piece })).join("") +
      fragments(...interleaved) +
      finish("stop")
    );
  }

  it("gives the same message for any split of the bytes and any interleaving of the calls", () =>
    seeded(
      fc.property(
        replies,
        fc.array(fc.nat(3), { maxLength: 20 }),
        fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
        fc.constantFrom("\n", "\r\n", "\r"),
        (reply, turns, sizes, eol) => {
          const bytes = Buffer.from(wire(reply, turns).replaceAll("\n", eol));
          const accumulator = new StreamAccumulator();
          for (let at = 0, n = 0; at < bytes.length; at += sizes[n++ % sizes.length])
            accumulator.write(bytes.subarray(at, at + sizes[n % sizes.length]));
          const { message, complete } = accumulator.end();
          assert.equal(complete, true);
          assert.deepEqual(message, {
            role: "assistant",
            content: reply.content.join(""),
            reasoning_content: reply.reasoning.join(""),
            ...(reply.calls.length > 0 && {
              tool_calls: reply.calls.map((args, index) => call(`id${index}`, `tool${index}`, args.join(""))),
            }),
          });
        },
      ),
    ));

  it("is whole after a split inside every character, and never complete before the end", () => {
    const bytes = Buffer.from(frame({ content: "é天🌦𠮷" }) + finish("stop"));
    for (let at = 0; at < bytes.length - 2; at++) {
      const [whole, cut] = [new StreamAccumulator(), new StreamAccumulator()];
      for (const part of [bytes.subarray(0, at), bytes.subarray(at)]) whole.write(part);
      cut.write(bytes.subarray(0, at));
      assert.deepEqual([whole.end().message.content, cut.end().complete], ["é天🌦𠮷", false]);
    }
  });

  it("replaces usage and never adds it", () => {
    const text =
      frame({ content: "Hi" }, { finish_reason: "stop", usage: USAGE }) +
      `data: ${JSON.stringify({ choices: [], usage: USAGE })}\n\ndata: [DONE]\n\n`;
    assert.deepEqual(readCapture(text).usage, USAGE);
  });

  it("takes arguments before the name, a repeated id and name, and an id that is late or in pieces", () => {
    const expected = [call("call_1", "search", '{"q":1}')];
    assert.deepEqual(
      callsFrom(more(0, '{"q"'), { index: 0, ...call("call_1", "search", ":1}") }).message.tool_calls,
      expected,
    );
    assert.deepEqual(
      callsFrom({ index: 0, ...call("call_1", "search", '{"q"') }, { index: 0, ...call("call_1", "search", ":1}") })
        .message.tool_calls,
      expected,
    );
    assert.deepEqual(
      callsFrom({ index: 0, ...call("call", "search", "") }, { index: 0, id: "_1" }, more(0, '{"q":1}')).message
        .tool_calls,
      expected,
    );
  });

  it("keeps calls apart without an index, or under one index", () => {
    for (const index of [undefined, 0]) {
      const reply = callsFrom(
        { index, ...call("a", "one", "{") },
        more(index, "}"),
        { index, ...call("b", "one", "{") },
        more(index, "}"),
      );
      assert.deepEqual(reply.message.tool_calls, [call("a", "one"), call("b", "one")]);
      assert.deepEqual(kinds(reply), index === undefined ? ["missing-index"] : []);
    }
  });

  it("gives an id to a call without one of its own, and says so", () => {
    const reply = callsFrom({ index: 0, ...call("") }, { index: 1, ...call("a") }, { index: 2, ...call("a") });
    assert.deepEqual(
      reply.message.tool_calls.map(({ id }) => id),
      ["search_0", "a", "search_2"],
    );
    assert.deepEqual(kinds(reply), ["missing-id", "duplicate-id"]);
  });

  it("keeps reasoning under the name that the host uses", () => {
    assert.deepEqual(readCapture(frame({ reasoning: "Hm", reasoning_content: null }) + finish("stop")).message, {
      role: "assistant",
      content: "",
      reasoning: "Hm",
    });
  });

  it("names why a reply is not complete, and never repairs arguments", () => {
    const cut = readCapture(fragments({ index: 0, ...call("a", "search", '{"q": "cu') }) + finish("length"));
    assert.deepEqual(
      [cut.complete, kinds(cut), cut.message.tool_calls[0].function.arguments],
      [false, ["length", "broken-arguments"], '{"q": "cu'],
    );
    assert.deepEqual(kinds(readCapture(`${frame({ content: "a" })}data: {"error":{"message":"Overloaded"}}\n\n`)), [
      "server-error",
      "missing-end",
    ]);
    assert.deepEqual(kinds(readCapture(`data: {oops\n\n${finish("stop")}`)), ["malformed-frame"]);
  });

  it("reads a capture however it was saved", () => {
    const clean = frame({ content: "a" }) + frame({ content: "b" }) + finish("stop");
    const saved = [
      `\uFEFF${clean.replaceAll("\n", "\r\n")}`,
      clean.replaceAll("\n\n", "\n"),
      `: comment\n\n\n${clean.trimEnd()}`,
      `HTTP/1.1 200 OK\ncontent-type: text/event-stream\n\n${clean}`,
      clean.replace(/^data: (\[DONE\])?/gm, ""),
      clean.replace(/^data: /gm, ""),
    ];
    for (const text of saved) assert.deepEqual(readCapture(text), readCapture(clean), text);
    assert.throws(() => readCapture("Hello"), /neither/);
  });
});
