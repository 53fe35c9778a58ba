import assert from "node:assert/strict";
import fc from "fast-check";
import { TextDocument } from "vscode-languageserver-textdocument";
import { composeEdits } from "../../src/server/actions/compose-edits";
import { applyEdits } from "../../src/source/apply-fixes";
import { RESULT, USER, asks, call, result, user } from "../support/messages";
import { seeded } from "../support/seeded";
import { useEditor } from "./client";

const [ASKED, ANSWER] = [JSON.stringify(user()), JSON.stringify(result("a"))];
const LINE = "kimi-lens-ignore orphan-tool-result";
const FILE = "kimi-lens-ignore-file orphan-tool-result";

describe("ignoring a finding", () => {
  const editor = useEditor();
  const find = async (name, ending) => (await editor.actions(name)).find(({ title }) => title.endsWith(ending));

  /** `⟦…⟧` marks what the action adds. A text without it gets no such action. */
  async function check(ending, cases) {
    for (const [name, marked] of Object.entries(cases)) {
      await editor.open(name, marked.replace(/⟦[^]*⟧/, ""));
      const action = await find(name, ending);
      assert.equal(action !== undefined, marked.includes("⟦"), name);
      if (!action) continue;
      await editor.apply(action);
      assert.equal(editor.textOf(name), marked.replace(/[⟦⟧]/g, ""));
      await editor.expectRules(name, []);
    }
  }

  it("adds a comment above the line, in the language's own form", () =>
    check("on this line", {
      "a.ts": `const messages = [\r\n\t${USER},\r\n⟦\t// ${LINE}\r\n⟧\t${RESULT},\r\n];`,
      "bom.ts": `\uFEFF⟦// ${LINE}\n⟧const messages = [${USER}, ${RESULT}];`,
      "a.py": `def f():\n⟦    # ${LINE}\n⟧    messages = [${ASKED}, ${ANSWER}]\n`,
      "a.kimi.json": `[\n  ${ASKED},\n⟦  // ${LINE}\n⟧  ${ANSWER}\n]`,
      "a.jsonc": `[${ASKED},\n⟦// ${LINE}\n⟧${ANSWER}]`,
      "commented.json": `// A log.\n[${ASKED},\n⟦// ${LINE}\n⟧${ANSWER}]`,
      "joined.ts": `// kimi-lens-ignore⟦ orphan-tool-result⟧ tool-result-order -- a fixture\nconst messages = [${USER}, ${RESULT}];`,
    }));

  it("adds none where a comment would change the file's meaning", () =>
    check("on this line", {
      "strict.json": `[\n${ASKED},\n${ANSWER}\n]`,
      "lines.jsonl": `{"messages": [${ASKED}, ${ANSWER}]}\n`,
      "template.ts": `const messages = [${USER}, { content: \`one\ntwo\`, role: "tool", tool_call_id: "a" }];`,
      "string.py": `messages = [${ASKED}, {"content": """one\ntwo""", "role": "tool", "tool_call_id": "a"}]`,
      "continued.py": `messages = \\\n  [${ASKED}, ${ANSWER}]`,
      "markup.tsx": `const page = <p>\n{send({ messages: [${USER}, ${RESULT}] })}\n</p>;`,
      "directive.ts": `// eslint-disable-next-line no-var\nvar messages = [${USER}, ${RESULT}];`,
    }));

  it("adds a comment for the file, below what must come first", () =>
    check("in this file", {
      "a.ts": `#!/usr/bin/env tsx\n⟦// ${FILE}\n⟧const messages = [${USER}, ${RESULT}];`,
      "a.py": `#!/usr/bin/python3\n# -*- coding: utf-8 -*-\n⟦# ${FILE}\n⟧messages = [${ASKED}, ${ANSWER}]`,
      "joined.py": `# kimi-lens-ignore-file⟦ orphan-tool-result⟧ tool-result-order\nmessages = [${ASKED}, ${ANSWER}]`,
      "strict.json": `[${ASKED}, ${ANSWER}]`,
    }));

  it("makes a config at the root of the workspace", async () => {
    await editor.open("logs/a.json", `[${ASKED}, ${ANSWER}]`);
    const [create, { edits }] = (await find("logs/a.json", "config.json")).edit.documentChanges;
    assert.deepEqual(create, { kind: "create", uri: editor.uri("kimi-lens.config.json") });
    assert.deepEqual(JSON.parse(edits[0].newText), { rules: { "orphan-tool-result": "off" } });
  });

  it("changes the nearest config, and keeps its comments in place", async () => {
    const config = `{\r\n\t"rules": {\r\n⟦\t\t"orphan-tool-result": "off",\r\n⟧\t\t"tool-result-order": "off" // Noisy.\r\n\t}\r\n}\r\n`;
    const before = config.replace(/⟦[^]*⟧/, "");
    editor.scratch.write("logs/kimi-lens.config.json", before);
    await editor.open("logs/a.json", `[${ASKED}, ${ANSWER}]`);
    const edits = (await find("logs/a.json", "config.json")).edit.changes[editor.uri("logs/kimi-lens.config.json")];
    assert.equal(TextDocument.applyEdits(TextDocument.create("", "", 0, before), edits), config.replace(/[⟦⟧]/g, ""));
  });
});

describe("source.fixAll.kimi-lens", () => {
  const editor = useEditor();
  const history = (args, ...results) =>
    JSON.stringify([user(), asks(call("a", "search", args), "b"), ...results, user(), result("stray")], null, 2);

  it("applies the safe fixes, and leaves the others to the user", async () => {
    await editor.open("a.json", history({ q: 1 }, result("b"), result("a")));
    const [fixAll, other] = await editor.actions("a.json", ["source.fixAll"]);
    assert.deepEqual([fixAll.kind, other], ["source.fixAll.kimi-lens", undefined]);
    await editor.apply(fixAll);
    assert.deepEqual(JSON.parse(editor.textOf("a.json")), JSON.parse(history('{"q":1}', result("a"), result("b"))));
    await editor.expectRules("a.json", ["orphan-tool-result"]);
    assert.deepEqual(await editor.actions("a.json", ["source.fixAll.kimi-lens"]), []);
  });

  it("is not given to one who asks for another tool's", async () => {
    await editor.open("a.json", history({ q: 1 }, result("a"), result("b")));
    assert.deepEqual(await editor.actions("a.json", ["source.fixAll.eslint"]), []);
  });

  it("turns any passes of edits into one list with the same result", () => {
    const steps = fc.array(fc.tuple(fc.nat(4), fc.nat(3), fc.string({ maxLength: 4 })), { maxLength: 6 });
    seeded(
      fc.property(fc.string({ maxLength: 30 }), fc.array(steps, { maxLength: 4 }), (first, plans) => {
        let text = first;
        const passes = plans.map((plan) => {
          let end = 0;
          const pass = plan
            .map(([gap, length, inserted]) => ({ start: end + gap, end: (end += gap + length), text: inserted }))
            .filter((edit) => edit.end <= text.length);
          text = applyEdits(text, pass);
          return pass;
        });
        const edits = composeEdits(first, passes);
        assert.equal(applyEdits(first, edits), text);
        assert.ok(edits.every(({ start, end }, index) => start <= end && (edits[index - 1]?.end ?? -1) < start));
      }),
    );
  });
});
