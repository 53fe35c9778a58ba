import assert from "node:assert/strict";
import path from "node:path";
import { optionsFor } from "../../src/workspace/imports";
import { useScratchFolder } from "../support/cli";
import { grammars } from "../support/lint";

describe("following an import", () => {
  const scratch = useScratchFolder();

  async function resolved(language, from, files, specifiers) {
    for (const name of files) scratch.write(name, name);
    const { readImport } = await optionsFor(grammars, language, scratch.path(from));
    assert.deepEqual(
      Object.fromEntries(Object.keys(specifiers).map((each) => [each, readImport(each)?.text])),
      specifiers,
    );
  }

  it("finds the file that a script means", () =>
    resolved(
      "typescript",
      "src/agent.ts",
      [
        "src/a.ts",
        "src/a.js",
        "src/b.mjs",
        "src/c.config.ts",
        "src/d.json",
        "src/agent.ts",
        "lib/index.tsx",
        "src/index.js",
      ],
      {
        "./a": "src/a.ts",
        "./a.js": "src/a.ts",
        "./b.mjs": "src/b.mjs",
        "./c.config": "src/c.config.ts",
        "../lib": "lib/index.tsx",
        ".": "src/index.js",
        "./d.json": undefined,
        "./agent": undefined,
        "./a.ts/b": undefined,
        a: undefined,
      },
    ));

  it("finds the module that Python means", () =>
    resolved(
      "python",
      "app/agents/loop.py",
      ["app/agents/tools.py", "app/agents/__init__.py", "app/config.py", "app/llm/__init__.py"],
      {
        ".tools": "app/agents/tools.py",
        tools: "app/agents/tools.py",
        ".": "app/agents/__init__.py",
        "..config": "app/config.py",
        "app.llm": "app/llm/__init__.py",
        openai: undefined,
      },
    ));

  it("prefers an open document, gives it a parser of its own, and notes every path that it tried", async () => {
    scratch.write("b.py", "saved");
    const open = (file) => (file === scratch.path("b.py") ? "open" : undefined);
    const { readImport, parser, dependencies } = await optionsFor(grammars, "python", scratch.path("a.py"), open);
    assert.equal(readImport("b").text, "open");
    assert.equal(readImport(".b"), readImport("b"));
    assert.notEqual(readImport("b").parser, parser);
    assert.deepEqual([...dependencies], [path.join("b", "__init__.py"), "b.py"].map(scratch.path));
  });
});
