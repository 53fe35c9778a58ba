import assert from "node:assert/strict";
import fc from "fast-check";
import { chainRefusal } from "../../src/simulator/refusals";
import { applyEdits, fixAll } from "../../src/source/apply-fixes";
import { grammars, read } from "../support/lint";
import { asks, call, result, user } from "../support/messages";
import { seeded } from "../support/seeded";

const python = { language: "python" };

/** Any order of calls, results and questions over a few ids, so that most are broken in several ways. */
const ids = fc.constantFrom("search:0", "search:1", "search:2");
const turns = fc.oneof(
  fc.constant(user("More")),
  ids.map((id) => result(id)),
  fc
    .tuple(fc.array(ids, { minLength: 1, maxLength: 2 }), fc.constantFrom("{}", "{}", { exact: true, page: null }))
    .map(([each, args]) => asks(...each.map((id) => call(id, "search", args)))),
);
const conversations = fc
  .array(turns, { minLength: 1, maxLength: 5 })
  .map((messages) => JSON.parse(JSON.stringify([user(), ...messages])));

const literal = (value, indent?) =>
  JSON.stringify(value, null, indent)
    .replace(/\btrue\b/g, "True")
    .replace(/\bnull\b/g, "None");
const keywords = (message) =>
  `dict(${Object.entries(message)
    .map(([key, value]) => `${key}=${literal(value)}`)
    .join(", ")})`;
const send = (messages) => `client.chat.completions.create(model="kimi-k3", messages=${messages})\n`;
const STYLES = {
  "one line": (messages) => send(literal(messages).replaceAll('"', "'")),
  "tabs and CRLF": (messages) => send(literal(messages, "\t")).replaceAll("\n", "\r\n"),
  tuple: (messages) => send(`(${messages.map((message) => literal(message)).join(", ")})`),
  keywords: (messages) =>
    send(`[\n${messages.map((message, n) => `    # above ${n}\n    ${keywords(message)},  # after ${n}\n`).join("")}]`),
  "a block for each append": (messages) =>
    `def main():\n    messages = []\n${messages.map((message, n) => `    with lock:\n        messages.append(${literal(message)})  # after ${n}\n`).join("")}    ${send("messages")}`,
  constants: (messages) =>
    `import json\n${messages.map((message, n) => `m${n} = ${literal(message)}\n`).join("")}${send(`[${messages.map((_, n) => `m${n}`).join(", ")}]`)}`,
};
const styles = fc.constantFrom(...Object.keys(STYLES));

/** Reads the text back from its parse tree, not with the reader under test. It throws on what Python would refuse. */
async function messagesIn(text) {
  const root = (await grammars.parserFor("python")).parse(text).rootNode;
  assert.ok(!root.hasError, text);
  const names = new Map();
  const parts = (node) => node.namedChildren.filter(({ type }) => type !== "comment");
  const members = (nodes) =>
    Object.fromEntries(nodes.map(parts).map(([key, value]) => [key.text.replace(/["']/g, ""), run(value)]));
  let sent;
  function run(node) {
    const [first, second] = parts(node);
    switch (node.type) {
      case "block":
        assert.ok(first, text);
        assert.equal(new Set(parts(node).map((each) => each.startPosition.column)).size, 1, text);
        return parts(node).map(run);
      case "module":
      case "expression_statement":
      case "list":
      case "tuple":
        return parts(node).map(run);
      case "function_definition":
      case "with_statement":
        return run(node.childForFieldName("body"));
      case "import_statement":
        return names.set("json", JSON);
      case "pass_statement":
        return undefined;
      case "assignment":
        return names.set(first.text, run(second));
      case "identifier":
        return names.get(node.text) ?? assert.fail(`${node.text} is not defined in\n${text}`);
      case "dictionary":
        return members(parts(node));
      case "call":
        if (first.text === "dict") return members(parts(second));
        if (first.text.endsWith("create")) return (sent = members(parts(second)).messages);
        return run(parts(first)[0])[first.text === "json.dumps" ? "stringify" : "push"](run(parts(second)[0]));
      case "string":
        return node.text.slice(1, -1);
      default:
        return JSON.parse({ True: "true", None: "null" }[node.text] ?? `unexpected ${node.text}`);
    }
  }
  run(root);
  return sent;
}

const errorsIn = ({ problems }) =>
  problems.filter(({ severity, rule }) => severity === "error" && rule !== "empty-message");
const commentsIn = (text) => (text.match(/# (above|after) \d+/g) ?? []).sort();

describe("properties of fixes in Python", () => {
  it("fixing any damaged chain ends in a valid one, with every comment and line ending kept", () =>
    seeded(
      fc.asyncProperty(conversations, styles, async (messages, style) => {
        const text = STYLES[style](messages);
        assert.deepEqual(await messagesIn(text), messages);
        const { analysis } = fixAll(await read(text, python), { unsafe: true });
        assert.equal(chainRefusal(await messagesIn(analysis.text)), undefined, analysis.text);
        assert.deepEqual(commentsIn(analysis.text), commentsIn(text));
        assert.doesNotMatch(analysis.text, text.includes("\r") ? /[^\r]\n/ : /\r/);
      }),
      100,
    ));

  it("every fix leaves valid Python, with its comments", () =>
    seeded(
      fc.asyncProperty(conversations, styles, async (messages, style) => {
        const before = await read(STYLES[style](messages), python);
        for (const fix of errorsIn(before).flatMap((problem) => problem.fixes())) {
          const text = applyEdits(before.text, fix.edits);
          assert.ok(Array.isArray(await messagesIn(text)));
          assert.deepEqual(commentsIn(text), commentsIn(before.text));
        }
      }),
      100,
    ));

  it("half-typed text gives no finding in a request that had none", () => {
    const valid = [user(), asks("search:0", "search:1"), result("search:0"), result("search:1"), user("More")];
    const typing = fc.constantFrom(
      `{"role": "assistant", "tool_calls": [{"id": "b", `,
      `"content": "abc`,
      "messages.append({",
      "]",
      "}",
      ")",
      `"""`,
      "**",
    );
    return seeded(
      fc.asyncProperty(
        styles,
        fc.nat(9999),
        fc.constantFrom(0, 0, 1, 2, 5, 30),
        typing,
        fc.nat(60),
        async (style, place, removed, typed, length) => {
          const whole = STYLES[style](valid);
          const at = place % whole.length;
          const text = whole.slice(0, at) + (removed > 0 ? "" : typed.slice(0, length)) + whole.slice(at + removed);
          const { syntaxFaults, problems } = await read(text, python);
          // An edit that leaves valid text may be a real mistake.
          fc.pre(syntaxFaults.length > 0);
          assert.deepEqual(
            problems.map(({ message }) => message),
            [],
            text,
          );
        },
      ),
    );
  });
});
