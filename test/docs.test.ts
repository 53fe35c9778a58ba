import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { RULES } from "../src/lint/rules";
import { fixAll } from "../src/source/apply-fixes";
import { ROOT } from "./support/cli";
import { read } from "./support/lint";

const readFile = (...parts) => fs.readFileSync(path.join(ROOT, ...parts), "utf8");

describe("the docs", () => {
  for (const { id } of RULES) {
    it(`have a page for ${id}, whose examples are wrong and right`, async () => {
      const page = readFile("docs/rules", `${id}.md`);
      const rulesIn = async (heading) =>
        (await read(new RegExp(`## ${heading}\\n[^]*?\`\`\`json\\n([^]*?)\`\`\``).exec(page)[1])).problems.map(
          ({ rule }) => rule,
        );
      assert.deepEqual([await rulesIn("Wrong"), await rulesIn("Right")], [[id], []]);
      assert.ok(readFile("docs/linting.md").includes(`(rules/${id}.md)`));
    });
  }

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
  for (const name of fs.readdirSync(path.join(ROOT, "examples")).filter((each) => /\.(json|ts)$/.test(each))) {
    const errors = { "broken.kimi.json": 1, "broken-agent.ts": 3 }[name] ?? 0;
    it(`${name} has ${errors} findings, and none after its fixes`, async () => {
      const analysis = await read(readFile("examples", name));
      assert.deepEqual([analysis.problems.length, fixAll(analysis, { unsafe: true }).analysis.problems], [errors, []]);
    });
  }
});
