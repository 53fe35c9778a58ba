import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { withCustomModels } from "../src/api/custom-models";
import { MODELS, MODELS_CHECKED } from "../src/api/models";
import { explainRefusal } from "../src/api/refusals";
import { RULES } from "../src/lint/rules";
import { fixAll } from "../src/source/apply-fixes";
import { LOOP_RULES } from "../src/source/loops/rules";
import { ROOT } from "./support/cli";
import { read } from "./support/lint";

const readFile = (...parts) => fs.readFileSync(path.join(ROOT, ...parts), "utf8");

const LANGUAGES = { json: "json", ts: "typescript", typescript: "typescript", js: "javascript", python: "python" };

function blocksUnder(page, heading) {
  const section = page.split(/^## /m).find((each) => each.startsWith(`${heading}\n`)) ?? "";
  return [...section.matchAll(/^```(\w+)\n([^]*?)^```/gm)].map(([, tag, text]) => ({ language: LANGUAGES[tag], text }));
}

describe("the docs", () => {
  for (const { id } of [...RULES, ...LOOP_RULES]) {
    it(`have a page for ${id}, whose examples are wrong and right`, async () => {
      const page = readFile("docs/rules", `${id}.md`);
      for (const [heading, expected] of Object.entries({ Wrong: [id], Right: [] })) {
        const blocks = blocksUnder(page, heading);
        assert.notEqual(blocks.length, 0, `No example under ${heading}`);
        for (const { language, text } of blocks) {
          assert.ok(language, text);
          const { problems, syntaxFaults } = await read(text, { language });
          assert.deepEqual([[...new Set(problems.map(({ rule }) => rule))], syntaxFaults], [expected, []], text);
          const levels = new RegExp(`\\(${id}\\.md\\) \\| ([^|]+)`).exec(readFile("docs/rules/README.md"))[1];
          for (const { severity } of problems) assert.ok(levels.includes(severity), `The index lacks ${severity}`);
          // The live test sends these as they are.
          if (language === "json") assert.equal(typeof JSON.parse(text).model, "string");
        }
      }
    });
  }

  for (const { id } of RULES) {
    const page = readFile("docs/rules", `${id}.md`);
    const texts = /^```text\n([^]*?)\n```/m.exec(page)?.[1].split("\n") ?? [];
    if (texts.length === 0) continue;
    it(`quote server errors for ${id} that lead back to it`, () => {
      for (const text of texts) assert.ok(explainRefusal(text)?.rules.includes(id), text);
    });
  }

  it("list every model, and show a config that is valid", () => {
    const page = readFile("docs/models.md");
    assert.deepEqual(
      MODELS.filter(({ id }) => !page.includes(`\`${id}\``)),
      [],
    );
    assert.ok(page.includes(MODELS_CHECKED));
    const [{ text }] = blocksUnder(page, "Adding or changing a model");
    assert.equal(withCustomModels(JSON.parse(text).models).length, MODELS.length + 1);
  });

  it("link only to files that exist", () => {
    const pages = [
      "README.md",
      ...fs
        .readdirSync(path.join(ROOT, "docs"), { recursive: true })
        .filter((name) => name.endsWith(".md"))
        .map((name) => path.join("docs", name)),
    ];
    const targets = pages.flatMap((page) =>
      [...readFile(page).matchAll(/\]\(([^):#]+)(#[^)]*)?\)/g)].map(([, link]) =>
        path.join(ROOT, path.dirname(page), link),
      ),
    );
    assert.ok(targets.length > RULES.length);
    assert.deepEqual(
      targets.filter((target) => !fs.existsSync(target)),
      [],
    );
  });
});

describe("the examples", () => {
  for (const name of fs.readdirSync(path.join(ROOT, "examples")).filter((each) => /\.(json|ts|py)$/.test(each))) {
    const errors = { "broken.kimi.json": 1, "broken-agent.ts": 3, "broken_loop.py": 2 }[name] ?? 0;
    it(`${name} has ${errors} findings, and none after its fixes`, async () => {
      const analysis = await read(readFile("examples", name));
      assert.deepEqual([analysis.problems.length, fixAll(analysis, { unsafe: true }).analysis.problems], [errors, []]);
    });
  }
});
