import assert from "node:assert/strict";
import fc from "fast-check";
import { analyze } from "../../src/source/analysis";
import { grammars, lines } from "../support/lint";
import { seeded } from "../support/seeded";

const PARTS = {
  python: [
    `client = OpenAI(base_url="https://api.moonshot.ai/v1")`,
    `MODEL = "moonshot-v1-8k"`,
    `MODEL = "kimi-k3"`,
    `# 月之暗面 🌙`,
    `def unfinished():\n    return g(1,`,
    `history = [{"role": "user", "content": "Hi"}]`,
    `history.append({"role": "tool", "tool_call_id": "a", "content": "ok"})`,
    lines`
      def ask():
          while True:
              reply = client.chat.completions.create(model=MODEL, messages=history, temperature=0.3)
              if not reply.choices[0].message.tool_calls:
                  return
              for call in reply.choices[0].message.tool_calls:
                  history.append({"role": "tool", "tool_call_id": call.id, "content": run(call)})
    `,
  ],
  typescript: [
    `const client = new OpenAI({ baseURL: "https://api.moonshot.ai/v1" });`,
    `var model = "moonshot-v1-8k";`,
    `model = "kimi-k3";`,
    `// 月之暗面 🌙`,
    `const history = [{ role: "user", content: "Hi" }];`,
    `history.push({ role: "tool", tool_call_id: "a", content: "ok" });`,
    lines`
      async function ask() {
        for (;;) {
          const reply = await client.chat.completions.create({ model, messages: history, temperature: 0.3 });
          if (!reply.choices[0].message.tool_calls) return;
          for (const call of reply.choices[0].message.tool_calls)
            history.push({ role: "tool", tool_call_id: call.id, content: run(call) });
        }
      }
    `,
  ],
};

const resultOf = (text, parser) =>
  analyze(text, { parser }).problems.map(({ rule, severity, message, span: { start, end }, fixes }) => ({
    found: [rule, severity, message, start, end],
    fixes: fixes().map(({ edits }) => edits),
  }));

describe("code that is being edited", () => {
  for (const [language, parts] of Object.entries(PARTS)) {
    it(`gives the findings and fixes of a first reading, in ${language}`, async () => {
      const { main: warm, forImport } = await grammars.parsersFor(language);
      const cold = forImport(99);
      const edits = fc.array(fc.tuple(fc.nat(parts.length), fc.nat(1), fc.subarray(parts, { maxLength: 1 })), {
        maxLength: 5,
      });
      let findings = 0;
      seeded(
        fc.property(edits, (steps) => {
          const current = [...parts];
          for (const [at, removed, added] of steps) {
            current.splice(at, removed, ...added);
            const text = `${current.join("\n")}\n`;
            // A text with nothing in common makes the parser start over.
            cold.parse("");
            const expected = resultOf(text, cold);
            assert.deepEqual(resultOf(text, warm), expected, text);
            findings += expected.length;
          }
        }),
        40,
      );
      assert.ok(findings > 0);
    });
  }

  it("skips a Python statement for just as long as its bracket is open", async () => {
    const parser = await grammars.parserFor("python");
    const skippedIn = (typed, rest = "") => {
      const text = `def ask():\n    ${typed}\n${rest}    return 1\n`;
      parser.parse(text);
      return parser.skipped.map(({ start, end }) => text.slice(start, end));
    };
    for (const typed of ["f(", "f(a, [", "f(a, [1]"]) assert.deepEqual(skippedIn(typed), [typed]);
    assert.deepEqual(skippedIn("f(a, [1])"), []);

    const endOfString = `    b = 1  # """)\n`;
    assert.equal(skippedIn("f(a", endOfString)[0], "f(a");
    assert.deepEqual(skippedIn('f("""a', endOfString), []);
  });

  it("reads a name outside the Basic Multilingual Plane at any offset", async () => {
    const parser = await grammars.parserFor("python");
    for (let offset = 500; offset < 520; offset++) {
      parser.parse("");
      assert.equal(parser.parse(`${"a".repeat(offset)}𠮷 = 1\n`).rootNode.hasError, false);
    }
  });
});
