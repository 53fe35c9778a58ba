import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { Replacement } from "../../src/workspace/replacement";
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
      "env/lib/f.json",
      "deep/.ipynb_checkpoints/g.json",
    ])
      scratch.write(name, BROKEN);
    scratch.write("unrelated.json", "{ not JSON");
    scratch.write("unrelated.jsonl", "{ not JSON\n");
    scratch.write("env/pyvenv.cfg", "");
    scratch.write(".gitignore", "build/\n");
    scratch.write("deep/.gitignore", "skipped.*\n");
    scratch.write("kimi-lens.config.json", { ignore: ["fixtures/"], rules: { "orphan-tool-result": "warning" } });
    const { code, json } = await check();
    assert.deepEqual(
      [code, json.map(({ file, severity }) => `${file.replace("\\", "/")} ${severity}`)],
      [0, ["a.json warning", "deep/b.json warning"]],
    );
  });

  it("applies the ignore files of the repository to a folder inside it, unless that folder is ignored itself", async () => {
    for (const name of ["src/api/a.json", "src/api/b.json", "src/api/kept.json", "out/c.json"])
      scratch.write(name, BROKEN);
    scratch.write(".git/HEAD", "");
    scratch.write(".gitignore", "\uFEFF/src/api/b.json\r\nkept.json\r\nout/\r\n");
    scratch.write("src/.gitignore", "!api/kept.json\n");
    const { json } = await check("src/api", "out");
    assert.deepEqual(
      json.map(({ file }) => path.basename(file)),
      ["a.json", "kept.json", "c.json"],
    );
  });

  it("does not pass over a request in UTF-16 that it finds in a folder", async () => {
    scratch.write("wide.json", Buffer.from(`\uFEFF${JSON.stringify(BROKEN)}`, "utf16le"));
    assert.match((await check()).stderr, /wide.json: It is not UTF-8/);
  });

  it("says where it passed over code that it could not parse, and does not fail for that", async () => {
    scratch.write("a.py", 'messages = [{"role": "user", "content": "Hi"}]\nsend(]\n');
    const { code, stderr } = await check("a.py");
    assert.equal(code, 0);
    assert.match(stderr, /a.py:2:\d+: This could not be parsed/);
  });

  it("prints annotations for GitHub that no name or message can break out of", async () => {
    scratch.write("a,b%.json", JSON.stringify([user(), result("50%::")]));
    const { stdout } = await scratch.cli(["check", "--format", "github", "missing.json", "."], {
      env: { GITHUB_WORKSPACE: scratch.folder },
    });
    const [missing, finding] = stdout.split("\n");
    assert.match(missing, /^::error file=missing.json,title=kimi-lens::no such file/);
    assert.match(
      finding,
      /^::error file=a%2Cb%25.json,line=1,endLine=1,col=67,endColumn=73,title=kimi-lens orphan-tool-result::.*"50%25::"/,
    );
  });

  it("fixes through a link, keeps the mode, and leaves nothing behind", async () => {
    scratch.write("real/a.json", BROKEN);
    fs.chmodSync(scratch.path("real/a.json"), 0o750);
    const { mode } = fs.statSync(scratch.path("real/a.json"));
    fs.symlinkSync(scratch.path("real/a.json"), scratch.path("link.json"));
    assert.equal((await check("--fix", "--unsafe-fixes", "link.json")).code, 0);
    assert.ok(fs.lstatSync(scratch.path("link.json")).isSymbolicLink());
    assert.match(scratch.read("real/a.json"), /assistant/);
    assert.deepEqual(
      [fs.statSync(scratch.path("real/a.json")).mode, fs.readdirSync(scratch.path("real"))],
      [mode, ["a.json"]],
    );
  });

  it("loses no change that is made to a file while it is being fixed", () => {
    scratch.write("a.json", "old");
    const replacement = new Replacement(scratch.path("a.json"), fs.statSync(scratch.path("a.json")));
    replacement.write("fixed");
    scratch.write("a.json", "edited meanwhile");
    assert.throws(() => replacement.commit(), /changed while/);
    replacement.dispose();
    assert.deepEqual([scratch.read("a.json"), fs.readdirSync(scratch.folder)], ["edited meanwhile", ["a.json"]]);
  });

  describe("on JSON Lines of many pieces", () => {
    const good = `${JSON.stringify(kimi([user("天气🌦️".repeat(100))]))}\r\n`.repeat(500);
    const long = `${JSON.stringify(kimi([user("x".repeat(600_000))]))}\n`;
    const withLine = (line) =>
      Buffer.concat(
        [`\uFEFF${good}${line}\r\n{"cut\n`, [0xff, 0x0a], `${long}${good}${line}`].map((part) => Buffer.from(part)),
      );
    const line = (args) => JSON.stringify(kimi([user(), asks(call("a", "search", args)), result("a")]));

    it("reports each broken line at its place and checks the others, in a file or on standard input", async () => {
      scratch.write("batch.jsonl", withLine(line({})));
      for (const { code, json, stderr } of [
        await check("batch.jsonl"),
        await scratch.cli(["check", "--format", "json", "-"], { input: withLine(line({})) }),
      ]) {
        const column = line({}).indexOf('"arguments"') + 1;
        assert.deepEqual(
          [code, json.map((found) => `${found.line}:${found.column}`)],
          [2, [`501:${column}`, `1005:${column}`]],
        );
        assert.match(stderr, /^.*:502:\d+: It is not valid JSON.*\n.*:503:1: It is not UTF-8.*\n$/);
      }
    });

    it("changes only the lines that it fixes", async () => {
      scratch.write("batch.jsonl", withLine(line({})));
      assert.deepEqual((await check("--fix", "batch.jsonl")).json, []);
      assert.ok(fs.readFileSync(scratch.path("batch.jsonl")).equals(withLine(line("{}"))));
    });
  });

  it("reads Python, a curl command, a log line or a printed dict from standard input", async () => {
    const body = JSON.stringify(BROKEN);
    const inputs = [
      `import requests\nrequests.post(url, json=${body}, verify=True)`,
      `curl https://api.moonshot.ai/v1/chat/completions -d '${body}'`,
      `12:00:01 DEBUG sending ${body}`,
      body.replaceAll('"', "'"),
    ];
    for (const input of inputs) {
      const { code, json } = await scratch.cli(["check", "--format", "json", "-"], { input });
      assert.deepEqual([code, json.map(({ rule }) => rule)], [1, ["orphan-tool-result"]], input);
    }
    assert.equal((await scratch.cli(["check", "-"], { input: "curl https://api.moonshot.ai/v1/models" })).code, 2);
  });

  it("follows an import, and reports a constant that several calls share once", async () => {
    const send = (model) => `client.chat.completions.create(model=${model}, messages=history, temperature=0.2)\n`;
    scratch.write("settings.py", 'MODEL = "kimi-k3"\n');
    scratch.write("a.py", `from settings import MODEL\nOLD = "kimi-latest"\n${send("MODEL")}${send("OLD").repeat(2)}`);
    assert.deepEqual(
      (await check("a.py")).json.map(({ rule, line }) => `${line} ${rule}`),
      ["2 retired-model", "3 fixed-sampling"],
    );
  });

  it("takes a model from the config's models, and the rules about loops in its rules", async () => {
    scratch.write("a.json", { ...BROKEN, model: "in-house" });
    assert.deepEqual((await check()).json, []);
    scratch.write("kimi-lens.config.json", { models: { "in-house": {} }, rules: { "loop-unbounded": "off" } });
    assert.equal((await check()).json.length, 1);
  });

  const unreadable = {
    "no such file": ["missing.json"],
    "not UTF-8": ["wide.json", Buffer.from(`\uFEFF${JSON.stringify(BROKEN)}`, "utf16le")],
    "cut.json:1:\\d+: It is not valid JSON": ["cut.json", '{"messages": [{"role": "user"'],
    "a value is missing": ["empty.json", " "],
    "It is empty": ["batch.jsonl", Buffer.alloc(0)],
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
