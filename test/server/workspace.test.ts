import assert from "node:assert/strict";
import fs from "node:fs";
import { CancellationTokenSource } from "vscode-languageserver/node";
import { kimi, result, user } from "../support/messages";
import { useEditor } from "./client";

const BROKEN = JSON.stringify([user(), result("a")]);
const ORPHAN = ["orphan-tool-result"];

describe("checking the workspace", () => {
  const editor = useEditor();
  const { scratch } = editor;
  const check = (...token) => editor.request("kimiLens/checkWorkspace", {}, ...token);

  it("publishes the findings of files that are not open, and names what it could not read", async () => {
    const cells = [{ cell_type: "code", source: [`messages = ${BROKEN}`] }];
    const files = {
      "a.json": `\uFEFF${BROKEN}`,
      "src/b.py": `messages = ${BROKEN}`,
      "c.ipynb": { cells, nbformat: 4 },
      "clean.json": kimi([user()]),
      "other.ts": "export {};",
      "latin.json": Buffer.from(BROKEN.replace("Hello", "Hé"), "latin1"),
      ".gitignore": "out/",
      "out/built.json": BROKEN,
      "node_modules/x/index.json": BROKEN,
    };
    for (const [name, content] of Object.entries(files)) scratch.write(name, content);
    await editor.start();
    assert.deepEqual(await check(), { files: 6, findings: { error: 3, warning: 0, hint: 0 }, failures: 1 });
    assert.deepEqual(
      editor.published.filter(({ diagnostics }) => diagnostics.length > 0).map(({ uri }) => uri),
      ["a.json", "c.ipynb", "src/b.py"].map(editor.uri),
    );
    assert.equal((await editor.diagnostics("a.json"))[0].range.start.character, BROKEN.indexOf('"a"'));
    assert.match(editor.heard["window/logMessage"][0].message, /latin\.json.*UTF-8/);

    await editor.openNotebook("c.ipynb", cells[0].source);
    await editor.expectRules("cell:c.ipynb#0", ORPHAN);
    await editor.expectRules("c.ipynb", []);
  });

  it("keeps them true as a file is opened, closed, changed and deleted", async () => {
    scratch.write("logs/a.json", BROKEN);
    await editor.open("logs/a.json", "[]");
    assert.equal((await check()).findings.error, 0);
    await editor.close("logs/a.json");
    await check();
    await editor.open("logs/a.json", "[]");
    await editor.expectRules("logs/a.json", []);
    await editor.close("logs/a.json");
    await editor.expectRules("logs/a.json", ORPHAN);
    scratch.write("logs/a.json", [user(), result("a"), result("b")]);
    await editor.changedOnDisk("logs/a.json");
    await editor.expectRules("logs/a.json", [...ORPHAN, ...ORPHAN]);
    fs.rmSync(scratch.path("logs"), { recursive: true });
    await editor.changedOnDisk("logs", 3);
    await editor.expectRules("logs/a.json", []);
  });

  it("reports progress, and stops when it is cancelled", async () => {
    for (let index = 0; index < 400; index++) scratch.write(`${index}.ts`, `const messages = ${BROKEN};\n`.repeat(50));
    await editor.start();
    const source = new CancellationTokenSource();
    const pending = check(source.token);
    await editor.diagnostics("0.ts");
    source.cancel();
    assert.ok((await pending).files < 400);
    assert.deepEqual(editor.heard["kimiLens/workspaceProgress"][0], { done: 0, total: 400 });
  });
});
