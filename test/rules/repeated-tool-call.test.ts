import assert from "node:assert/strict";
import { findingsIn, read } from "../support/lint";
import { asks, call, result, user } from "../support/messages";

const rounds = (...specs) =>
  specs.flatMap(([name, content = "same"], index) =>
    name === "user" ? [user()] : [asks(call(`c${index}`, name)), result(`c${index}`, content)],
  );

describe("repeated-tool-call", () => {
  it("warns once per loop, with its whole count", async () => {
    const { problems } = await read(JSON.stringify(rounds(...Array(6).fill(["poll"]))));
    assert.deepEqual(
      problems.map(({ rule }) => rule),
      ["repeated-tool-call"],
    );
    assert.match(problems[0].message, /poll was called 6 times/);
  });

  it("finds a cycle", async () => {
    assert.deepEqual(await findingsIn(rounds(["read"], ["edit"], ["read"], ["edit"], ["read"], ["edit"])), [
      'warning repeated-tool-call "edit"',
    ]);
  });

  it("is silent on two repeats, on a changing result, and across a user's turn", async () => {
    assert.deepEqual(await findingsIn(rounds(["poll"], ["poll"], ["other"])), []);
    assert.deepEqual(await findingsIn(rounds(["poll", "1"], ["poll", "2"], ["poll", "3"])), []);
    assert.deepEqual(await findingsIn(rounds(["poll"], ["poll"], ["user"], ["poll"], ["poll"])), []);
  });
});
