/** What a user gets from `npm pack`, in a folder that holds nothing else. It needs no registry: all is bundled. */
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { sync as spawnSync } from "cross-spawn";
import { ROOT } from "../support/cli";

describe("the installed tarball", () => {
  let folder;
  function run(command, args, { cwd = folder, status = 0 } = {}) {
    const result = spawnSync(command, args, { cwd, encoding: "utf8" });
    assert.equal(result.status, status, result.stdout + result.stderr);
    return result.stdout;
  }
  const installed = (...parts) => path.join(folder, "node_modules", ...parts);
  const cli = (args, options) => run(installed(".bin", "kimi-lens"), args, options);

  before(() => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), "kimi-lens-install-"));
    fs.writeFileSync(path.join(folder, "package.json"), "{}");
    run("npm", ["pack", "--pack-destination", folder], { cwd: ROOT });
    run("npm", [
      "install",
      "--offline",
      "--no-audit",
      `./${fs.readdirSync(folder).find((name) => name.endsWith(".tgz"))}`,
    ]);
  });
  after(() => fs.rmSync(folder, { recursive: true }));

  it("checks JSON, TypeScript and Python, and explains a rule", () => {
    fs.writeFileSync(
      path.join(folder, "agent.py"),
      'client.chat.completions.create(model="kimi-k3", messages=history, temperature=0)\n',
    );
    const files = [
      "agent.py",
      ...["broken.kimi.json", "broken-agent.ts"].map((name) => installed("kimi-lens", "examples", name)),
    ];
    const findings = JSON.parse(cli(["check", "--format", "json", ...files], { status: 1 }));
    assert.equal(new Set(findings.map(({ file }) => file)).size, 3);
    assert.match(cli(["explain", "orphan-tool-result"]), /tool_call_id {1,2}is not found/);
  });

  it("runs a simulated session", () => {
    const example = installed("kimi-lens", "examples", "weather.kimi.json");
    assert.equal(JSON.parse(cli(["run", example, "--simulate", "--format", "json"])).outcome, "completed");
  });

  it("gives the library, with its types, to ES modules and to CommonJS", () => {
    const program = `import { LoopGuard, StreamAccumulator, fixRequest, lintRequest } from "kimi-lens";
      const request = { model: "kimi-k3", messages: [{ role: "user", content: "Hi" }], temperature: 0 };
      const rule: string | undefined = lintRequest(request)[0]?.rule;
      // @ts-expect-error The types are real, and not any.
      const wrong: number = fixRequest(request, { unsafe: true }).request.model;
      console.log(rule, wrong, new LoopGuard().observe([]).action, new StreamAccumulator().end().complete);`;
    for (const name of ["use.mts", "use.cts"]) fs.writeFileSync(path.join(folder, name), program);
    run(process.execPath, [
      require.resolve("typescript/bin/tsc"),
      "--strict",
      "--module",
      "node16",
      "use.mts",
      "use.cts",
    ]);
    for (const name of ["use.mjs", "use.cjs"])
      assert.equal(run(process.execPath, [name]), "fixed-sampling kimi-k3 continue false\n");
  });

  it("holds the notices, and a library without parsers or editor code", () => {
    assert.match(fs.readFileSync(installed("kimi-lens", "dist", "third-party-notices.txt"), "utf8"), /^preact \d/m);
    assert.doesNotMatch(
      fs.readFileSync(installed("kimi-lens", "dist", "index.js"), "utf8"),
      /tree-sitter|jsonc-parser|require\("vscode/,
    );
  });
});

describe("kimi-lens.vsix", () => {
  it("is under 2 MB", () => assert.ok(fs.statSync(path.join(ROOT, "kimi-lens.vsix")).size < 2_000_000));
});
