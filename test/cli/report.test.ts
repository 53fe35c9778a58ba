import assert from "node:assert/strict";
import { codeFrame, widthOf } from "../../src/cli/code-frame";
import { Progress } from "../../src/cli/progress";
import { eventually } from "../support/eventually";

const frameOf = (marked) => {
  const [start, end] = [marked.indexOf("«"), marked.indexOf("»") - 1];
  const text = marked.replace(/[«»]/g, "");
  return codeFrame(text, { start, end }, start - text.lastIndexOf("\n", start) - 1);
};

describe("a code frame", () => {
  it("counts the columns that a terminal gives each character", () => {
    const widths = { a: 1, 天: 2, "，": 2, ｶ: 1, 𠮷: 2, "e\u0301": 1, "🌦️": 2, "👩🏽‍💻": 2, "🇨🇳": 2, "1️⃣": 2 };
    assert.deepEqual(Object.keys(widths).map(widthOf), Object.values(widths));
  });

  it("shows one line, without its indentation", () =>
    assert.deepEqual(frameOf('above\r\n\t\t"天气":\t«[1,\r\n2]»'), { code: '"天气": [1,', indent: 8, width: 3 }));

  it("shows only the middle of a huge line, and cuts no character in half", () => {
    const { code, indent } = frameOf(`${"😀".repeat(5000)}.«x»${"😀".repeat(5000)}`);
    assert.match(code, /^…😀{25}\.x😀{29}…$/u);
    assert.equal(indent, 52);
  });

  it("masks a key, even one that it shows only the end of", () => {
    const key = `sk-${"Zq7".repeat(30)}`;
    for (const line of [`api_key=«"${key}"»`, `"${key}", «x»`]) assert.doesNotMatch(frameOf(line).code, /Zq7/);
  });
});

describe("progress", () => {
  it("appears on a terminal once a run is long, and is erased again", async () => {
    const [shown, piped] = [[], []];
    const onPipe = new Progress({ isTTY: false, write: (text) => piped.push(text) });
    const onTerminal = new Progress({ isTTY: true, write: (text) => shown.push(text) });
    await eventually(() => {
      onTerminal.update(() => "half");
      onPipe.update(() => "half");
      assert.equal(shown.length, 1);
    });
    onTerminal.clear();
    onPipe.clear();
    assert.deepEqual([shown, piped], [["\r\u001b[Khalf", "\r\u001b[K"], []]);
  });
});
