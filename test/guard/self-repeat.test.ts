import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { SelfRepeatWatch } from "../../src/guard/self-repeat";
import { ROOT } from "../support/cli";

function watch(text, size = 5) {
  const watcher = new SelfRepeatWatch();
  const reports = [];
  for (let at = 0; at < text.length; at += size) reports.push(watcher.push([{ content: text.slice(at, at + size) }]));
  return reports.filter(Boolean);
}
const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join("");

describe("a stream that repeats itself", () => {
  const loops = {
    "a sentence": "Wait, let me check that again. ",
    "a word": "the ",
    "a line": "I need to look at the file first.\n",
    "a sentence with sums": "So x = 5, but wait, that gives 12, let me redo it. ",
    "a sentence with a semicolon": "That cannot be right; let me start over. ",
    Chinese: "我需要再确认一下这个订单的状态。",
    Japanese: "もう一度確認してみましょう。\n\n",
    "one character": "哈",
    "a paragraph with a list and code": "Let me try once more:\n- open it\n- read it\n```js\nrun();\n```\n",
    "a long passage": numbered(50, (n) => `Step ${n} looks fine to me, so on to the next. `),
  };
  for (const [name, passage] of Object.entries(loops)) {
    it(`is reported once, however it is split: ${name}`, () => {
      const text = `Some words to begin with.\n\n${passage.repeat(Math.max(6, 1000 / passage.length))}`;
      assert.equal(watch(text).length, 1);
      assert.deepEqual(watch(text, 1), watch(text, text.length));
    });
  }

  const hanzi = (n) =>
    `${["", "十", "二十", "三十", "四十"][Math.floor(n / 10)]}${" 一二三四五六七八九"[n % 10].trim()}`;
  const nearLoops = {
    "a counting prefix": (n) => `Attempt ${n}: let me check the file again.\n`,
    "a counter beside fixed numbers": (n) => `Try ${n} of 500 gave 404, so I will try once more. `,
    "a numbered list": (n) => `${n}. Check the order and confirm it.\n`,
    "a list": () => "- I should verify the result again\n",
    "a Chinese counter": (n) => `第${n}次检查：订单状态仍然没有变化，我再查一次。\n`,
    "Chinese numerals": (n) => `第${hanzi(n)}步，我需要再确认一下这个订单的状态。`,
    "a Japanese counter": (n) =>
      `${String(n).replace(/\d/g, (d) => "０１２３４５６７８９"[d])}回目：もう一度ファイルを確認してみます。\n\n`,
  };
  for (const [name, line] of Object.entries(nearLoops)) {
    it(`is reported when it goes on and on, but not for a few laps: ${name}`, () => {
      const text = numbered(40, line);
      assert.equal(watch(text).length, 1);
      assert.deepEqual(watch(text, 1), watch(text, text.length));
      assert.deepEqual(watch(numbered(12, line)), []);
    });
  }

  it("is noticed inside a JSON string", () => {
    assert.equal(watch(`{"answer": "${"I am not sure about that. ".repeat(40)}`).length, 1);
  });

  it("is noticed in a list item, and after a block of code", () => {
    assert.equal(watch(`1. First, ${"I should check the file again. ".repeat(40)}`).length, 1);
    assert.equal(watch(`\`\`\`\ncode\n\`\`\`\n${"Let me check that again. ".repeat(40)}`).length, 1);
  });

  it("is quoted from the start of its sentence", () => {
    const [{ field, passage, count }] = watch("Wait, let me check that again. ".repeat(40));
    assert.deepEqual([field, passage, count >= 4], ["content", "Wait, let me check that again.", true]);
  });

  const quiet = {
    "a table": `| a | b |\n|---|---|\n${"| not available | not available |\n".repeat(200)}`,
    "a wide row": `| ${"not available | ".repeat(200)}`,
    "a Chinese table": "｜暂无数据｜暂无数据｜\n".repeat(200),
    "fenced code": `\`\`\`text\n${"retry the request\n".repeat(200)}\`\`\`\n`,
    "fenced code in a list": `1. Run:\n   \`\`\`\n${"   make all the things\n".repeat(200)}`,
    "bare code": 'console.log("hello world again")\n'.repeat(200),
    "indented code": "    move forward\n".repeat(200),
    JSON: JSON.stringify(Array(200).fill({ status: "not available yet" })),
    "spaced JSON": JSON.stringify(Array(200).fill({ status: "not available yet" }), null, 2),
    "an array of strings": JSON.stringify(Array(200).fill("not available at the moment")),
    "a Python list": `[${"None, ".repeat(200)}]`,
    CSV: "unknown,unknown,unknown\n".repeat(200),
    "a short list": "- to be decided later\n".repeat(15),
    "a short Japanese list": "・未定です\n".repeat(15),
    "a YAML list": numbered(200, (n) => `- name: worker${n}\n  enabled: true\n`),
    "a numbered table": numbered(200, (n) => `| ${n} | not available at the moment |\n`),
    "numbered code": numbered(200, (n) => `const item${n} = await loadTheItem(${n})\n`),
    "numbered SQL": numbered(200, (n) => `INSERT INTO users VALUES (${n}, 'not known yet');\n`),
    "numbered imports": numbered(200, (n) => `from handlers import handler_${n}\n`),
    "numbered CSV": numbered(200, (n) => `${n},pending review by the team\n`),
    "numbered JSON": JSON.stringify(Array.from({ length: 200 }, (_, id) => ({ id, status: "not available yet" }))),
    "numbered names": numbered(200, (n) => `- chapter ${n}\n`),
    "a template with data": numbered(200, (n) => `Order ${n} was shipped on time, for ${(n * 37) % 1000} dollars.\n`),
    "a rule, numbers and blanks": `${"=".repeat(900)}\n${"0, ".repeat(900)}${"\n".repeat(900)}`,
    "a refrain": "And miles to go before I sleep, and miles to go before I wake.\n".repeat(3),
    "this project's manual": fs.readFileSync(path.join(ROOT, "docs/sessions.md"), "utf8"),
  };
  for (const [name, text] of Object.entries(quiet))
    it(`is not seen in ${name}`, () => assert.deepEqual(watch(text), []));
});
