import assert from "node:assert/strict";
import fc from "fast-check";
import { analyze } from "../../src/source/analysis";
import { fixAll, provenFixes } from "../../src/source/apply-fixes";
import { overviewOf } from "../../src/source/overview";
import { CodeMemory } from "../../src/source/recheck/memory";
import { grammars, lines } from "../support/lint";
import { seeded } from "../support/seeded";

/** Enough unrelated code for an excerpt to be worth taking. */
const PADDING = {
  typescript: `function pad() {\n${"  total += 1;\n".repeat(600)}}\n`,
  python: `def pad():\n${"    total = 1 + 1\n".repeat(600)}`,
};
const CLIENT = `const client = new OpenAI({ baseURL: "https://api.moonshot.ai/v1" });`;
const ORPHAN = `{ role: "tool", tool_call_id: "a", content: "ok" }`;
const USER = `{ role: "user", content: "Hi" }`;
const send = (fields) => `client.chat.completions.create({ ${fields} })`;
const loop = (name, keeps = "messages.push(message);") => lines`
  async function ${name}() {
    const messages = [${USER}];
    for (let round = 0; round < 9; round++) {
      const { message } = (await ${send(`model: "kimi-k3", messages, tools`)}).choices[0];
      ${keeps}
      if (!message.tool_calls) return;
      for (const call of message.tool_calls) messages.push({ role: "tool", tool_call_id: call.id, content: run(call) });
    }
  }
`;

const shown = (analysis) => {
  const { targets, canRun, runnable } = overviewOf(analysis);
  const spanOf = ({ start, end }) => [start, end];
  return {
    problems: analysis.problems
      .map(({ rule, severity, message, span, related }) =>
        [spanOf(span), rule, severity, message, related.map((other) => [spanOf(other.span), other.message])].join(" "),
      )
      .sort(),
    targets: targets.map(({ kind, model }) => `${kind} ${model}`).sort(),
    canRun,
    runnable: runnable().map(spanOf),
  };
};

/** Each call checks the next version, and fails unless it shows what a first reading does. */
async function editing(language = "typescript") {
  const { main, forExcerpt } = await grammars.parsersFor(language);
  const memory = new CodeMemory();
  return (code, options = {}) => {
    const text = `${code}\n${PADDING[language]}`;
    const analysis = memory.analyze(text, { ...options, parser: main }, forExcerpt);
    const fresh = analyze(text, { ...options, parser: main });
    assert.deepEqual(shown(analysis), shown(fresh), code);
    return { analysis, fresh, rules: analysis.problems.map(({ rule }) => rule), isExcerpt: "overview" in analysis };
  };
}

/** In a statement, ⟦before→after⟧ marks the edit. It is made, and then undone. */
async function edit(statements, rulesBefore, rulesAfter, language = "typescript") {
  const check = await editing(language);
  const version = (side) => statements.join("\n").replace(/⟦(.*?)→(.*?)⟧/gs, side);
  assert.deepEqual(check(version("$1")).rules, rulesBefore);
  const edited = check(version("$2"));
  assert.deepEqual(edited.rules, rulesAfter);
  assert.deepEqual(check(version("$1")).rules, rulesBefore);
  return edited;
}

const onExcerpt = async (...args) => assert.ok((await edit(...args)).isExcerpt);

describe("checking an edit on an excerpt", () => {
  it("finds a new mistake, and moves the findings after it", () =>
    onExcerpt(
      [CLIENT, loop("first", "⟦messages.push(message);→⟧"), loop("second", "")],
      ["loop-missing-assistant-message"],
      ["loop-missing-assistant-message", "loop-missing-assistant-message"],
    ));

  it("judges the users of a constant again", () =>
    onExcerpt(
      [CLIENT, `const HEAT = ⟦1→0.2⟧;`, `const ask = () => ${send(`model: "kimi-k3", temperature: HEAT, messages`)};`],
      [],
      ["fixed-sampling"],
    ));

  it("follows a change through a helper to its callers", () =>
    onExcerpt(
      [
        CLIENT,
        `const ID = ⟦"a"→"b"⟧;`,
        `const answer = () => ({ role: "tool", tool_call_id: ID, content: "ok" });`,
        `const CALL = { id: "a", type: "function", function: { name: "search", arguments: "{}" } };`,
        `const messages = [${USER}, { role: "assistant", tool_calls: [CALL] }, answer()];`,
      ],
      [],
      ["orphan-tool-result"],
    ));

  it("takes in the statements that build one list", () =>
    onExcerpt(
      [
        `messages = [{"role": "user", "content": "Hi"}]`,
        `⟦# →⟧messages.append({"role": "tool", "tool_call_id": "a", "content": "ok"})`,
        `messages.append({"role": "user", "content": "Go on"})`,
      ],
      [],
      ["orphan-tool-result"],
      "python",
    ));

  it("keeps a finding in a constant that another request still uses", () =>
    onExcerpt(
      [
        CLIENT,
        `const MODEL = "moonshot-v1-8k";`,
        `const first = () => ${send("model: MODEL, messages")};`,
        `const second = () => ${send(`model: MODEL, messages⟦→, stream: true⟧`)};`,
      ],
      ["retired-model"],
      ["retired-model"],
    ));

  it("keeps a finding in a constant when code that only reads it changes", () =>
    edit(
      [
        CLIENT,
        `const MODEL = "moonshot-v1-8k";`,
        `const ask = () => ${send("model: MODEL, messages")};`,
        `const label = () => MODEL + "⟦a→b⟧";`,
      ],
      ["retired-model"],
      ["retired-model"],
    ));

  it("does not run two statements together by leaving out what lies between them", () =>
    edit(
      [`const messages = [${USER}, ⟦${USER}→${ORPHAN}⟧]`, `function between() {}`, `[messages].length`],
      [],
      ["orphan-tool-result"],
    ));

  it("analyses nothing for a comment or a blank line above what everything uses", async () => {
    const users = Array.from({ length: 30 }, (_, index) => loop(`ask${index}`));
    await onExcerpt([`⟦→// A note.\n\n⟧${CLIENT}⟦→⟧`, ...users], [], []);
    await onExcerpt([`${CLIENT}⟦→\n\n⟧`, ...users], [], []);
  });

  it("obeys a comment for the next line", () =>
    onExcerpt(
      [`⟦→// kimi-lens-ignore orphan-tool-result\n⟧const messages = [${USER}, ${ORPHAN}];`],
      ["orphan-tool-result"],
      [],
    ));

  it("goes on while a line is half typed", async () => {
    const check = await editing();
    const typed = (line) => check([CLIENT, loop("first", ""), `function other() {\n  ${line}\n}`].join("\n"));
    typed("const a = ;");
    for (const line of ["const ab = ;", "const abc = ;"]) {
      const { rules, isExcerpt } = typed(line);
      assert.deepEqual([rules, isExcerpt], [["loop-missing-assistant-message"], true]);
    }
  });

  it("offers the fixes of a first reading", async () => {
    const call = `{ id: "a", type: "function", function: { name: "search", arguments: { page: ⟦1→2⟧ } } }`;
    const rules = ["invalid-tool-arguments", "loop-missing-assistant-message"];
    const { analysis, fresh, isExcerpt } = await edit(
      [CLIENT, `const history = [${USER}, { role: "assistant", tool_calls: [${call}] }, ${ORPHAN}];`, loop("ask", "")],
      rules,
      rules,
    );
    const editsOf = (each) => each.problems.map((problem) => provenFixes(each, problem).map(({ edits }) => edits));
    assert.ok(isExcerpt);
    assert.deepEqual(editsOf(analysis), editsOf(fresh));
    assert.ok(editsOf(analysis).every((fixes) => fixes.length > 0));
    assert.match(fixAll(analysis, { unsafe: false }).analysis.text, /arguments: JSON\.stringify\(\{ page: 2 \}\)/);
  });
});

describe("an edit that bears on code which does not name it", () => {
  const hot = `function ask(api) { return api.chat.completions.create({ model: "kimi-k3", temperature: 0.2, messages }); }`;
  const bare = `const messages = [${USER}, ${ORPHAN}];`;

  it("is seen when the file's only client moves to another host", () =>
    edit(
      [`const client = new OpenAI({ baseURL: "https://⟦api.moonshot.ai→openrouter.ai/api⟧/v1" });`, hot],
      ["fixed-sampling"],
      [],
    ));

  it("is seen when a string names another host", () =>
    edit([`const note = "⟦→https://openrouter.ai/api/v1⟧";`, hot], ["fixed-sampling"], []));

  it("is seen when an import makes the file another vendor's", () =>
    edit([`import sdk from "⟦lodash→ollama⟧";`, bare], ["orphan-tool-result"], []));

  it("is seen when a request makes the file another vendor's", () =>
    edit(
      [
        `function other(api) { api.chat.completions.create({ model: "⟦kimi-k3→gpt-4o⟧", messages: [${USER}] }); }`,
        bare,
      ],
      ["orphan-tool-result"],
      [],
    ));

  it("is seen when a comment speaks for the whole file", () =>
    edit([bare, `const other = 1;`, `// ⟦→kimi-lens-ignore-file orphan-tool-result⟧`], ["orphan-tool-result"], []));

  it("is seen, then and later, when a function begins to change a variable", async () => {
    const check = await editing("python");
    const levelsWith = (body, heat) =>
      check(lines`
        MODEL = "kimi-k3"
        def switch():
            ${body}
        def ask():
            return post(model=MODEL, messages=history, temperature=${heat})
      `).analysis.problems.map(({ severity }) => severity);
    assert.deepEqual(levelsWith("pass", 0.2), ["error"]);
    assert.deepEqual(levelsWith("global MODEL; MODEL = input()", 0.2), ["warning"]);
    assert.deepEqual(levelsWith("global MODEL; MODEL = input()", 0.3), ["warning"]);
  });

  it("is seen when another function sets a deadline", () =>
    edit(
      [CLIENT, loop("ask").replace("round < 9", ""), `const limit = () => ⟦0→AbortSignal.timeout(9000)⟧;`],
      ["loop-unbounded"],
      [],
    ));

  it("is seen when a syntax error moves ahead of a send", () =>
    edit(
      [
        CLIENT,
        `const history = [${USER}];`,
        `function afterList() {}`,
        `function early() { const messages = [];⟦→ messages = ;⟧ }`,
        `function ask() { return ${send(`model: "kimi-k3", messages: [...history, ${ORPHAN}]`)}; }`,
        `function afterSend() {}`,
        `function late() { const messages = [];⟦ messages = ;→⟧ }`,
      ],
      ["orphan-tool-result"],
      [],
    ));

  it("is seen when the config or an imported file changes", async () => {
    const check = await editing();
    const parser = (await grammars.parsersFor("typescript")).forImport(0);
    const importing = (heat) => ({
      readImport: () => ({ id: "a", text: `export const kimi = { heat: ${heat} };`, parser }),
    });
    const code = `import { kimi } from "./config";\n${CLIENT}\n${send(`model: "kimi-k3", temperature: kimi.heat, messages`)};`;
    assert.deepEqual(check(code, importing(1)).rules, []);
    assert.deepEqual(check(code, importing(0.2)).rules, ["fixed-sampling"]);
    assert.deepEqual(check(code, { ...importing(0.2), config: { rules: { "fixed-sampling": "off" } } }).rules, []);
  });
});

const STATEMENTS = {
  typescript: [
    CLIENT,
    `const other = new OpenAI({ baseURL: "https://api.deepseek.com" });`,
    `const MODEL = "moonshot-v1-8k";`,
    `const TOOLS = [{ type: "function", function: { name: "a b" } }];`,
    `const history = [${USER}];`,
    `history.push(${ORPHAN});`,
    `function remember() { history.push(${ORPHAN}); }`,
    `const post = (body) => client.chat.completions.create(body);`,
    `const viaHelper = () => post({ model: MODEL, messages: history, tools: TOOLS });`,
    `const elsewhere = () => other.chat.completions.create({ model: "deepseek-chat", messages: history, tools: TOOLS });`,
    `// kimi-lens-ignore retired-model`,
    `// See remember, and 月之暗面 🌙\n`,
    `function unfinished() { const a = ; }`,
    loop("first", ""),
    loop("second"),
  ],
  python: [
    `client = OpenAI(base_url="https://api.moonshot.ai/v1")`,
    `MODEL = "moonshot-v1-8k"`,
    `MODEL = "kimi-k3"`,
    `TOOLS = [{"type": "function", "function": {"name": "a b"}}]`,
    `history = [{"role": "user", "content": "Hi"}]`,
    `history.append({"role": "tool", "tool_call_id": "a", "content": "ok"})`,
    `def switch():\n    global MODEL\n    MODEL = input()`,
    `def post(**body):\n    return client.chat.completions.create(**body)`,
    `def via_helper():\n    return post(model=MODEL, messages=history, tools=TOOLS, temperature=0.2)`,
    `if __name__ == "__main__":\n    via_helper()`,
    `# kimi-lens-ignore retired-model`,
    `# See switch, and 月之暗面 🌙\n`,
    `def unfinished():\n    return g(1,`,
    lines`
      class Agent:
          def run(self, messages):
              while True:
                  reply = client.chat.completions.create(model="kimi-k3", messages=messages).choices[0].message
                  if not reply.tool_calls:
                      return
                  for call in reply.tool_calls:
                      messages.append({"role": "tool", "tool_call_id": call.id, "content": run(call)})
    `,
  ],
};

describe("any series of edits", () => {
  for (const [language, statements] of Object.entries(STATEMENTS)) {
    it(`shows what a first reading does, in ${language}`, async () => {
      const steps = fc.array(fc.tuple(fc.nat(), fc.nat(1), fc.subarray(statements, { maxLength: 1 })), {
        minLength: 6,
      });
      let excerpts = 0;
      await seeded(
        fc.asyncProperty(
          fc.subarray(statements),
          steps,
          fc.constantFrom("\n", "\r\n"),
          async (start, edits, ending) => {
            const check = await editing(language);
            let current = start;
            for (const [at, removed, added] of edits) {
              current = current.toSpliced(at % (current.length + 1), removed, ...added);
              if (check(current.join("\n").replaceAll("\n", ending)).isExcerpt) excerpts++;
            }
          },
        ),
        40,
      );
      assert.ok(excerpts > 50, `Only ${excerpts} were checked on an excerpt.`);
    });
  }
});
