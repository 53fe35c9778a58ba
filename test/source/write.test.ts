import assert from "node:assert/strict";
import { applyEdits, fixAll, placeholderSpans } from "../../src/source/apply-fixes";
import { fixed, lines, offered, read } from "../support/lint";
import { ASKS, RESULT, USER, asks, result, tool, user } from "../support/messages";

const becomes = async (before, after, options?) => assert.equal(await fixed(before, options), after);

describe("writing a fix", () => {
  it("follows one-line neighbours, and keeps a comment with its message", () =>
    becomes(
      lines`
        [
          { "role": "user", "content": "Hi" }, // greeting
          // from the log
          { "role": "tool", "tool_call_id": "search:0", "content": "ok" }
        ]`,
      lines`
        [
          { "role": "user", "content": "Hi" }, // greeting
          {
            "role": "assistant",
            "content": null,
            "tool_calls": [
              { "id": "search:0", "type": "function", "function": { "name": "search", "arguments": "{}" } }
            ]
          },
          // from the log
          { "role": "tool", "tool_call_id": "search:0", "content": "ok" }
        ]`,
    ));

  it("writes JSON as JSON.stringify would, with any indentation and line ending", async () => {
    const inserted = { role: "assistant", content: null, tool_calls: asks("search:0").tool_calls };
    for (const indent of [0, 2, 4, "\t"]) {
      for (const eol of ["\n", "\r\n"]) {
        const print = (value) => JSON.stringify(value, null, indent).replaceAll("\n", eol);
        await becomes(print([user(), result("search:0")]), print([user(), inserted, result("search:0")]));
        await becomes(print([user(), result("a")]), print([user()]), { title: /Remove/ });
        await becomes(print([result("a"), asks("a")]), print([asks("a"), result("a")]));
      }
    }
  });

  it("follows single quotes, trailing commas and literal types, and inserts an id as its expression", () =>
    becomes(
      lines`
        const f = (call) => [
            { role: 'user' as const, content: 'Hi' },
            {
                role: 'tool' as const,
                tool_call_id: call.id,
                name: call.function.name,
            },
        ];`,
      lines`
        const f = (call) => [
            { role: 'user' as const, content: 'Hi' },
            {
                role: 'assistant' as const,
                content: null,
                tool_calls: [
                    {
                        id: call.id,
                        type: 'function' as const,
                        function: {
                            name: call.function.name,
                            arguments: '{}',
                        },
                    },
                ],
            },
            {
                role: 'tool' as const,
                tool_call_id: call.id,
                name: call.function.name,
            },
        ];`,
    ));

  it("adds a push beside a push, with or without semicolons", async () => {
    for (const end of [";", ""]) {
      const push = (message) => `  messages.push(${message})${end}\n`;
      const todo = `{ role: "tool", tool_call_id: "a", content: "TODO: the tool's result" }`;
      await becomes(
        `const messages = [];\n${push(ASKS)}${push(USER)}`,
        `const messages = [];\n${push(ASKS)}${push(todo)}${push(USER)}`,
      );
    }
  });

  it("adds an argument where a statement would leave its branch", async () => {
    assert.match(
      await fixed(`const messages = [${USER}];\nif (ok) messages.push(${RESULT});`),
      /if \(ok\) messages\.push\(\{ role: "assistant".*\}, \{ role: "tool"/,
    );
  });

  it("inserts before a spread, and leaves the spread list as it is", async () => {
    const results = `const results = [${RESULT}];\n`;
    assert.ok(
      (await fixed(`${results}const messages = [${USER}, ...results];`)).startsWith(
        `${results}const messages = [${USER}, { role: "assistant"`,
      ),
    );
  });

  it("moves a message with its comments, and mends the commas", () =>
    becomes(
      `const messages = [\n  ${ASKS},\n  // a notice\n  ${USER}, // late\n  ${RESULT} // found\n];`,
      `const messages = [\n  ${ASKS},\n  ${RESULT}, // found\n  // a notice\n  ${USER} // late\n];`,
    ));

  it("moves a pushed message past the declaration that the result needs", () =>
    becomes(
      `const m = [${ASKS}];\nm.push(${USER});\nconst out = run();\nm.push({ role: "tool", tool_call_id: "a", content: out });\n`,
      `const m = [${ASKS}];\nconst out = run();\nm.push({ role: "tool", tool_call_id: "a", content: out });\nm.push(${USER});\n`,
    ));

  it("keeps the comments of what it removes", () =>
    becomes(
      `const messages = [\n  ${USER},\n  {\n    role: "tool", // why\n    tool_call_id: "a",\n  }, // stale\n];`,
      `const messages = [\n  ${USER},\n  // why\n  // stale\n];`,
      { title: /Remove/ },
    ));

  it("spells out a shorthand property that it changes", async () => {
    assert.match(
      await fixed(`const tool_call_id = "x"; const m = [${ASKS}, { role: "tool", tool_call_id }];`),
      /\{ role: "tool", tool_call_id: "a" \}/,
    );
  });

  it("writes the value where the constant is out of reach", async () => {
    assert.match(
      await fixed(`const m = [${ASKS}, ${RESULT}];\nconst ID = "b";\nm.push({ role: "tool", tool_call_id: ID });`),
      /\{ id: "b", type/,
    );
  });

  it("tells where its placeholders end up", async () => {
    const { text, problems } = await read(JSON.stringify([user(), result("call_1"), result("call_2")], null, 2));
    const [fix] = problems[0].fixes();
    assert.deepEqual(
      placeholderSpans(fix).map(({ start, end }) => applyEdits(text, fix.edits).slice(start, end)),
      ["tool_name", "tool_name"],
    );
  });

  it("replaces an explicit undefined", async () => {
    assert.equal(
      await fixed(`const m = [${ASKS.replace('"{}"', "undefined")}, ${RESULT}];`),
      `const m = [${ASKS}, ${RESULT}];`,
    );
  });

  it("keeps two statements apart when it removes the one between them", async () => {
    const start = `const m = [${ASKS}, ${RESULT}]\n`;
    await becomes(`${start}m.push(${RESULT});\n(async () => {})()`, `${start};\n(async () => {})()`);
    await becomes(`${start}m.push(${RESULT})\n;(async () => {})()`, `${start};(async () => {})()`);
  });

  it("takes a compiler directive along with the line that it is for", () =>
    becomes(
      `send({\n  model,\n  // @ts-expect-error Kimi only\n  partial: true,\n  messages: [${USER}],\n});`,
      `send({\n  model,\n  messages: [${USER}],\n});`,
    ));

  it("fixes each list that shares one orphan", async () => {
    const { analysis, applied } = fixAll(
      await read(`const r = ${RESULT};\nconst a = [${USER}, r], b = [${USER}, ${USER}, r];`),
      { unsafe: true },
    );
    assert.deepEqual([applied, analysis.problems], [2, []]);
  });

  it("never deletes on its own where a repair cannot be written, or where code would no longer run", async () => {
    const cases = [
      `const m = [${USER}, { role: "tool", tool_call_id: newId() }];`,
      `const m = [${ASKS}, ${RESULT.replace('"ok"', "await order()")}, ${RESULT}];`,
    ];
    for (const code of cases) assert.equal(fixAll(await read(code), { unsafe: true }).analysis.text, code);
  });

  it("is not safe where other code depends on what it changes", async () => {
    const [both, a, b] = [asks("a", "b"), result("a"), result("b")].map((message) => JSON.stringify(message));
    const cases = [
      `const m = [${both}];\nm.push(${b});\nconsole.log(m);\nm.push(${a});`,
      `const m = [${both}, ${b}, ${a}];\nm[1].content = "late";`,
      `const m = [${ASKS.replace('"{}"', "{ q: 1 }")}, ${RESULT}];\nconsole.log(m[0].tool_calls[0].function.arguments.q);`,
    ];
    for (const code of cases)
      assert.deepEqual(
        (await read(code)).problems.map((problem) => problem.fixes()[0].safe),
        [false],
        code,
      );
  });

  describe("refuses", () => {
    it("to take something away from a request that is right", async () => {
      const base = `const base = { response_format: { type: "json_object" } };`;
      const send = (model, more = "") =>
        `client.chat.completions.create({ ...base, model: "${model}", messages: [${USER}${more}] });`;
      assert.deepEqual(
        await offered(base + send("gpt-4o") + send("kimi-k3", ', { role: "assistant", content: "{", partial: true }')),
        ["Remove the prefill"],
      );
    });
    const onlyRemoval = async (code) => assert.deepEqual(await offered(code), ["Remove this tool result"]);
    it("to repeat an expression with effects", () =>
      onlyRemoval(`const m = [${USER}, { role: "tool", tool_call_id: newId() }];`));
    it("to use a variable before it exists", () =>
      onlyRemoval(`const m = [${ASKS}, ${RESULT}];\nconst id = next();\nm.push({ role: "tool", tool_call_id: id });`));
    it("to cross a branch", () =>
      onlyRemoval(`const m = [${ASKS}, ${RESULT}];\nif (x) { m.push({ role: "tool", tool_call_id: "b" }); }`));
    it("to cross a gap", async () =>
      assert.deepEqual(await offered(`const m = [${ASKS}, ${USER}, ...more, ${USER}, ${RESULT}];`), []));

    it("to break another user of a shared constant", async () => {
      const code = `const done = ${RESULT};\nconst right = [${ASKS}, done];\nconst wrong = [${ASKS.replace('"a"', '"b"')}, done];`;
      assert.deepEqual(await offered(code), ["Insert assistant message"]);
    });
  });

  it("fixes thousands of findings in one go", async () => {
    const messages = Array.from({ length: 2000 }, (_, n) => [user(), result(`search:${n}`)]).flat();
    const request = { messages, tools: Array(2000).fill(tool("search")) };
    const { analysis } = fixAll(await read(JSON.stringify(request)), { unsafe: true });
    const fixedRequest = JSON.parse(analysis.text);
    assert.deepEqual([analysis.problems.length, fixedRequest.messages.length, fixedRequest.tools.length], [0, 6000, 1]);
  });
});
