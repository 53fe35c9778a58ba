import assert from "node:assert/strict";
import { endOf, examine, streamedCalls } from "../../src/panel/forensics/examine";
import { inspectCapture } from "../../src/stream/capture";
import { finish, frame } from "../support/mock-api";

const opens = (index, id, args = "") =>
  frame({ tool_calls: [{ index, id, function: { name: "search", arguments: args } }] });
const more = (index, args, rest = {}) => frame({ tool_calls: [{ index, function: { arguments: args }, ...rest }] });
const END = finish("tool_calls");

function examined(...frames) {
  const { reply, deltas } = inspectCapture(frames.join(""));
  const calls = streamedCalls(deltas.flatMap((delta) => delta.calls ?? []));
  return calls.map((call) => ({ ...call, ...examine(call, calls, endOf(reply.problems, reply.finishReason)) }));
}
const blames = (...frames) => examined(...frames).map(({ blame }) => blame);

describe("forensics", () => {
  it("numbers fragments by arrival, across interleaved calls", () => {
    const [first, second] = examined(opens(0, "a"), opens(1, "b"), more(1, "{}"), more(0, '{"q":'), more(0, "1}"), END);
    assert.deepEqual(
      [first.fragments.map(({ arrival }) => arrival), first.joined, first.blame],
      [[1, 4, 5], '{"q":1}', "none"],
    );
    assert.match(first.traps.join(), /merge by index/);
    assert.deepEqual(second.traps, []);
  });

  it("shows an id as it was sent, in pieces", () => {
    const [call] = examined(opens(0, "call_"), more(0, "", { id: "7" }), more(0, "{}"), END);
    assert.deepEqual([call.id, call.fragments.map(({ id }) => id)], ["call_7", ["call_", "7", undefined]]);
    assert.match(call.traps.join(), /More than one fragment has an id/);
  });

  it("blames the model only when the stream is whole", () => {
    const [call] = examined(opens(0, "a", '{"q": 1,}'), END);
    assert.equal(call.blame, "model");
    assert.match(call.parseError, /position 8/);
    assert.deepEqual(blames(opens(0, "a"), END), ["model"]);
    assert.deepEqual(blames(opens(0, "a", '{"q":'), frame({}, { finish_reason: "tool_calls" })), ["model"]);
    assert.deepEqual(blames(opens(0, "a", "{}"), opens(1, "b", '{"q":')), ["none", "connection"]);
    assert.deepEqual(blames(opens(0, "a", '{"q":'), 'data: {"choices": [{"del\n\n', more(0, "}"), END), ["connection"]);
  });

  it("blames the token limit only for the call that it cut", () => {
    assert.deepEqual(blames(opens(0, "a", "{,}"), opens(1, "b", '{"q":'), finish("length")), ["model", "budget"]);
  });

  it("blames a host that sends arguments again, or interleaves without an index", () => {
    assert.deepEqual(blames(opens(0, "a", '{"q":'), more(0, "1}"), more(0, '{"q":1}'), END), ["host"]);
    assert.deepEqual(blames(opens(0, "a", '{"q"'), more(0, '{"q":1'), more(0, '{"q":1}'), END), ["host"]);
    assert.deepEqual(
      blames(opens(undefined, "a"), opens(undefined, "b"), more(undefined, "{}"), more(undefined, "[]"), END),
      ["host", "host"],
    );
  });
});
