import assert from "node:assert/strict";
import fs from "node:fs";
import { useScratchFolder } from "../support/cli";
import { RESULT, USER, asks, call, kimi, result, user } from "../support/messages";

const BROKEN = kimi([user(), result("a")]);

describe("kimi-lens check", () => {
  const scratch = useScratchFolder();
  const check = (...args) => scratch.cli(["check", "--format", "json", ...args]);

  it("prints findings as JSON, counting from 1 and past a byte order mark, and exits with 1", async () => {
    scratch.write("a.ts", `\uFEFFconst messages = [/* 天🌦 */ ${RESULT}];`);
    const { code, json } = await check("a.ts");
    assert.equal(code, 1);
    assert.deepEqual(json, [
      {
        file: "a.ts",
        rule: "orphan-tool-result",
        severity: "error",
        message: json[0].message,
        line: 1,
        column: 59,
        endLine: 1,
        endColumn: 62,
        fixes: [
          { title: "Insert assistant message", safe: false },
          { title: "Remove this tool result", safe: false },
        ],
      },
    ]);
  });

  it("prints a code frame in which a file's text cannot drive the terminal", async () => {
    scratch.write("a.json", JSON.stringify([user(), result("\u001b[2J")]));
    const { stdout } = await scratch.cli(["check", "a.json"]);
    assert.match(stdout, /^a\.json:1:\d+ error orphan-tool-result\n.*\n {2}1 \| .*\n +\^+\n/);
    assert.ok(!stdout.includes("\u001b"));
  });

  it("exits with 0 on warnings alone, and reads JSON or code from standard input", async () => {
    for (const input of [
      JSON.stringify([user(), asks("a")]),
      `const messages = ${JSON.stringify([user(), asks("a")])}`,
    ]) {
      const { code, json } = await scratch.cli(["check", "--format", "json", "-"], { input });
      assert.deepEqual([code, json[0].severity], [0, "warning"]);
    }
  });

  it("applies only safe fixes unless told otherwise, and keeps the byte order mark and line endings", async () => {
    const saved = (messages) => `\uFEFF${JSON.stringify(messages, null, 2).replaceAll("\n", "\r\n")}\r\n`;
    scratch.write("a.json", saved([asks(call("a", "search", { q: 1 })), result("a"), result("a")]));
    assert.equal((await check("--fix", "a.json")).code, 1);
    assert.equal(scratch.read("a.json"), saved([asks(call("a", "search", '{"q":1}')), result("a"), result("a")]));
    assert.deepEqual(await check("--fix", "--unsafe-fixes", "a.json"), {
      code: 0,
      stdout: "[]\n",
      stderr: "",
      json: [],
    });
    assert.equal(scratch.read("a.json"), saved([asks(call("a", "search", '{"q":1}')), result("a")]));
  });

  it("walks folders, less what git and the config ignore", async () => {
    for (const name of [
      "a.json",
      "deep/b.json",
      "deep/skipped.json",
      "build/c.json",
      "node_modules/d.json",
      "fixtures/e.json",
    ])
      scratch.write(name, BROKEN);
    scratch.write("unrelated.json", "{ not JSON");
    scratch.write(".gitignore", "build/\n");
    scratch.write("deep/.gitignore", "skipped.*\n");
    scratch.write("kimi-lens.config.json", { ignore: ["fixtures/"], rules: { "orphan-tool-result": "warning" } });
    const { code, json } = await check();
    assert.deepEqual(
      [code, json.map(({ file, severity }) => `${file.replace("\\", "/")} ${severity}`)],
      [0, ["a.json warning", "deep/b.json warning"]],
    );
  });

  const unreadable = {
    "no such file": ["missing.json"],
    "not UTF-8": ["wide.json", Buffer.from(`\uFEFF${JSON.stringify(BROKEN)}`, "utf16le")],
    "cut.json:1:\\d+: It is not valid JSON": ["cut.json", '{"messages": [{"role": "user"'],
    "a value is missing": ["empty.json", " "],
    "cannot be checked": ["agent.rb", `messages = [${USER}]`],
    "nested more than 500 levels": ["deep.json", "[".repeat(1000) + "]".repeat(1000)],
  };
  for (const [cause, [name, content]] of Object.entries(unreadable)) {
    it(`exits with 2 and says "${cause}", and still checks the other files`, async () => {
      if (content) scratch.write(name, content);
      scratch.write("other.json", BROKEN);
      const { code, stderr, json } = await check(name, "other.json");
      assert.deepEqual([code, json.length], [2, 1]);
      assert.match(stderr, new RegExp(cause));
    });
  }

  it("refuses a file past the size limit without reading it", async () => {
    scratch.write("huge.json", "");
    fs.truncateSync(scratch.path("huge.json"), 3 * 2 ** 30);
    assert.match((await check("huge.json")).stderr, /larger than 200 MB/);
  });

  it("exits with 2 on bad usage and on a bad config", async () => {
    for (const args of [["check", "--fixx"], ["check", "--format", "xml"], ["check", "--fix", "-"], ["chek"], []])
      assert.equal((await scratch.cli(args)).code, 2);
    scratch.write("kimi-lens.config.json", { rules: { "orphan-result": "off" } });
    const { code, stderr } = await check();
    assert.equal(code, 2);
    assert.match(stderr, /kimi-lens.config.json: There is no rule "orphan-result"/);
  });
});
