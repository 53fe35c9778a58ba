import assert from "node:assert/strict";
import fc from "fast-check";
import { chainRefusal } from "../../src/simulator/refusals";
import { applyEdits, fixAll } from "../../src/source/apply-fixes";
import { read } from "../support/lint";
import { asks, call, kimi, result, says, user } from "../support/messages";
import { seeded } from "../support/seeded";

/** A valid conversation, made from the number of calls in each turn. */
const conversations = fc.array(fc.nat(3), { minLength: 1, maxLength: 4 }).map((turns) => [
  user(),
  ...turns.flatMap((count, turn) => {
    const ids = Array.from({ length: count }, (_, n) => `search:${turn}${n}`);
    return count === 0
      ? [says(`Answer ${turn}`), user(`Question ${turn}`)]
      : [asks(...ids.map((id) => call(id, "search", `{"q":"${id}"}`))), ...ids.map((id) => result(id, `Result ${id}`))];
  }),
]);

const pick = (list, n) => list[n % list.length];
const results = (messages) => messages.filter(({ role }) => role === "tool");
const callers = (messages) => messages.filter((message) => message.tool_calls?.length > 0);
const DAMAGE = {
  drop: (messages, a) => messages.length > 1 && messages.splice(a % messages.length, 1),
  double: (messages, a, b) => messages.splice(b % messages.length, 0, structuredClone(pick(messages, a))),
  move: (messages, a, b) => messages.splice(b % messages.length, 0, ...messages.splice(a % messages.length, 1)),
  interrupt: (messages, a) => messages.splice(a % messages.length, 0, user("Notice")),
  changeId: (messages, a, b) =>
    Object.assign(pick(results(messages), a) ?? {}, {
      tool_call_id: pick(["x", "", undefined, "search:00", "search:11"], b),
    }),
  changeCallId: (messages, a, b) =>
    Object.assign(pick(pick(callers(messages), a)?.tool_calls ?? [{}], b), { id: pick(["y", "", "search:00"], a + b) }),
  changeRole: (messages, a) => Object.assign(pick(results(messages), a) ?? {}, { role: "assistant" }),
  dropCall: (messages, a) => pick(callers(messages), a)?.tool_calls.pop(),
  parseArguments: (messages, a) =>
    Object.assign(pick(callers(messages), a)?.tool_calls[0].function ?? {}, { arguments: { q: 1 } }),
  split(messages, a) {
    const turn = pick(callers(messages), a);
    if (turn?.tool_calls.length > 1) messages.splice(messages.indexOf(turn) + 1, 0, asks(turn.tool_calls.pop()));
  },
};

const damaged = (most) =>
  fc
    .tuple(
      conversations,
      fc.array(fc.tuple(fc.constantFrom(...Object.keys(DAMAGE)), fc.nat(99), fc.nat(99)), {
        minLength: 1,
        maxLength: most,
      }),
    )
    .map(([valid, steps]) => {
      const messages = structuredClone(valid);
      for (const [kind, a, b] of steps) DAMAGE[kind](messages, a, b);
      return JSON.parse(JSON.stringify(messages));
    });

const asCode = (value, indent?) => JSON.stringify(value, null, indent).replace(/"(\w+)":/g, "$1:");
const STYLES = {
  minified: (messages) => JSON.stringify(kimi(messages)),
  "tabs and CRLF": (messages) => JSON.stringify(kimi(messages), null, "\t").replaceAll("\n", "\r\n"),
  commented: (messages) =>
    `{ "model": "kimi-k3", "messages": [\n${messages.map((message, n) => `  // above ${n}\n  ${JSON.stringify(message).replace("{", `{/* inside ${n} */`)}, // after ${n}\n`).join("")}] }`,
  literal: (messages) => `client.chat.completions.create(${asCode(kimi(messages), 2)});`,
  pushes: (messages) =>
    `const messages = []\n${messages.map((message, n) => `messages.push(${asCode(message)}) // after ${n}\n`).join("")}client.chat.completions.create({ model: "kimi-k3", messages })\n`,
  constants: (messages) =>
    `${messages.map((message, n) => `const m${n} = ${asCode(message)};\n`).join("")}client.chat.completions.create({ model: "kimi-k3", messages: [${messages.map((_, n) => `m${n}`).join(", ")}] });`,
};
const styles = fc.constantFrom(...Object.keys(STYLES));

/** Reads the text back with JavaScript itself, not with the reader under test. */
function messagesIn(text) {
  let sent;
  const client = { chat: { completions: { create: (request) => (sent = request) } } };
  new Function("client", text.startsWith("{") ? `client.chat.completions.create(${text})` : text)(client);
  return sent.messages;
}

/** Damage can leave a message with nothing in it, which is no fault of the chain. */
const errorsIn = ({ problems }) =>
  problems.filter(({ severity, rule }) => severity === "error" && rule !== "empty-message");
const commentsIn = (text) => (text.match(/(above|inside|after) \d+/g) ?? []).sort();

describe("properties of the chain rules", () => {
  it("report an error exactly when a sequential check refuses the chain", () =>
    seeded(
      fc.asyncProperty(damaged(4), styles, async (messages, style) => {
        assert.equal(errorsIn(await read(STYLES[style](messages))).length > 0, chainRefusal(messages) !== undefined);
      }),
    ));

  it("fixing any damaged chain ends in a valid one, with every comment and line ending kept", () =>
    seeded(
      fc.asyncProperty(damaged(4), styles, async (messages, style) => {
        const text = STYLES[style](messages);
        const { analysis } = fixAll(await read(text), { unsafe: true });
        assert.equal(chainRefusal(messagesIn(analysis.text)), undefined, analysis.text);
        assert.deepEqual(commentsIn(analysis.text), commentsIn(text));
        assert.doesNotMatch(analysis.text, text.includes("\r") ? /[^\r]\n/ : /\r/);
        assert.equal(fixAll(analysis, { unsafe: true }).applied, 0);
      }),
    ));

  it("every fix for a single mistake parses, and leaves fewer errors", () =>
    seeded(
      fc.asyncProperty(damaged(1), styles, async (messages, style) => {
        const before = await read(STYLES[style](messages));
        for (const fix of errorsIn(before).flatMap((problem) => problem.fixes())) {
          const text = applyEdits(before.text, fix.edits);
          assert.ok(Array.isArray(messagesIn(text)));
          assert.ok(
            errorsIn(await read(text)).length < errorsIn(before).length,
            `${fix.title}\n${before.text}\n${text}`,
          );
          assert.deepEqual(commentsIn(text), commentsIn(before.text));
        }
      }),
    ));
});

describe("half-typed text", () => {
  const typing = [
    `{ "role": "assistant", "tool_calls": [{ "id": "b", `,
    `{ role: "tool", tool_call_id: "`,
    `"content": "abc`,
    "messages.push({ ",
    "]",
    "}",
    "`",
    "/*",
    "...",
  ];
  const edits = fc.record({
    at: fc.nat(9999),
    remove: fc.constantFrom(0, 0, 1, 2, 5, 30, 9999),
    typed: fc.constantFrom(...typing),
    length: fc.nat(60),
  });

  it("gives no finding in a request that had none, Kimi's or a broken one of another vendor", () =>
    seeded(
      fc.asyncProperty(
        fc.oneof(
          conversations.map((messages) => [messages, "kimi-k3"]),
          damaged(2).map((messages) => [messages, "gpt-4o"]),
        ),
        styles,
        edits,
        async ([messages, model], style, edit) => {
          const whole = STYLES[style](messages).replace("kimi-k3", model);
          const at = edit.at % whole.length;
          const text =
            whole.slice(0, at) +
            (edit.remove > 0 ? "" : edit.typed.slice(0, edit.length)) +
            whole.slice(at + edit.remove);
          // As in the editor, the parser sees the text before the edit, then the edit, then its undoing.
          const options = { language: whole.startsWith("{") ? "json" : "typescript" };
          const before = await read(whole, options);
          const { syntaxFaults, problems } = await read(text, options);
          const undone = await read(whole, options);
          assert.deepEqual(
            [undone.syntaxFaults, undone.requests.length, undone.problems.length],
            [[], before.requests.length, before.problems.length],
          );
          // An edit that leaves valid text may be a real mistake, and without its model a request is no longer someone else's.
          fc.pre(syntaxFaults.length > 0 && text.includes(`"${model}"`));
          assert.deepEqual(
            problems.map(({ message }) => message),
            [],
            text,
          );
        },
      ),
      600,
    ));
});
