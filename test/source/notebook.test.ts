import assert from "node:assert/strict";
import { certainFaults } from "../../src/source/analysis";
import { applyEdits, fixAll, provenFixes } from "../../src/source/apply-fixes";
import { analyzeCells } from "../../src/source/notebook/cells";
import { withoutMagics } from "../../src/source/notebook/magics";
import { grammars, lines, read } from "../support/lint";

const HISTORY = lines`
  messages = [
      {"role": "user", "content": "天气 🌦️\\"},
      {"role": "tool", "tool_call_id": "a", "content": "ok"},
  ]`;
const SEND = 'client.chat.completions.create(model="kimi-k3", messages=messages)';

const cellsOf = async (...cells) => analyzeCells(cells, { parser: await grammars.parserFor("python") });
const code = (source) => ({ cell_type: "code", metadata: {}, outputs: [], source });
const byLine = (text) => text.split(/(?<=\n)/);
const saved = (cells, metadata = {}, indent = 1) => JSON.stringify({ cells, metadata, nbformat: 4 }, null, indent);
const notebook = (text) => read(text, { language: "notebook" });

describe("IPython's syntax", () => {
  const cases = {
    "%pip install openai": "_",
    "if ready:\n    !ls \\\n  -la\nx = 1": "if ready:\n    _\n\nx = 1",
    "files = !ls": "files = _",
    "client.chat??": "_",
    "%time reply = ask()": "_;    reply = ask()",
    'q = """\n!x"""\n!ls': 'q = """\n!x"""\n_',
    "%%time\nx = 1": "_\nx = 1",
    "%%bash\necho 'it": "\n",
    "x = (a\n  % b\n  != c)": "x = (a\n  % b\n  != c)",
  };
  for (const [cell, python] of Object.entries(cases))
    it(`is painted over in ${JSON.stringify(cell)}, and nothing moves`, () => {
      assert.equal(withoutMagics(cell).replace(/ +$/gm, ""), python);
      assert.equal(withoutMagics(cell).length, cell.length);
    });
});

describe("the cells of a notebook", () => {
  it("are one program, whose findings are placed in their cells", async () => {
    const { analysis, placeOf, offsetOf } = await cellsOf("!pip install openai", "", HISTORY, `%time ${SEND}`);
    const start = HISTORY.indexOf('"a"');
    assert.deepEqual(analysis.syntaxFaults, []);
    assert.equal(analysis.requests[0].target.kind, "kimi");
    assert.deepEqual(
      analysis.problems.map(({ span }) => placeOf(span)),
      [{ cell: 2, start, end: start + 3 }],
    );
    assert.equal(offsetOf(2, start), analysis.problems[0].span.start);
  });

  it("keep their magics and their number through a fix", async () => {
    const { analysis, textsOf } = await cellsOf("%load_ext x\f", HISTORY, SEND);
    const [first, history, ...rest] = textsOf(fixAll(analysis, { unsafe: true }).analysis);
    assert.deepEqual([first, rest], ["%load_ext x\f", [SEND]]);
    assert.match(history, /"role": "assistant"/);
  });

  it("can lose their last line", async () => {
    const append = 'messages.append({"role": "tool", "tool_call_id": "a", "content": "ok"})';
    const opening = 'messages = [{"role": "user", "content": "Hi"}]\n';
    const { analysis, textsOf } = await cellsOf(opening + append, SEND);
    const removal = provenFixes(analysis, analysis.problems[0]).find(({ title }) => title.startsWith("Remove"));
    assert.deepEqual(textsOf({ text: applyEdits(analysis.text, removal.edits) }), [opening, SEND]);
  });
});

describe("Python whose lines end in a lone carriage return", () => {
  it("is checked and fixed like any other", async () => {
    const repaired = async (text) => fixAll(await read(text, { language: "python" }), { unsafe: true }).analysis.text;
    const text = `${HISTORY}\n${SEND}\n`;
    assert.notEqual(await repaired(text), text);
    assert.equal(await repaired(text.replaceAll("\n", "\r")), (await repaired(text)).replaceAll("\n", "\r"));
  });
});

describe("an .ipynb file", () => {
  const forms = {
    "as Jupyter saves it": (cells) => saved(cells.map((cell) => code(byLine(cell)))),
    "with one string to a cell": (cells) => saved(cells.map(code)),
    minified: (cells) =>
      saved(
        cells.map((cell) => code(byLine(cell))),
        {},
        0,
      ),
    "with CRLF and ASCII escapes": (cells) =>
      saved(cells.map((cell) => code(byLine(cell))))
        .replaceAll("\n", "\r\n")
        .replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16)}`),
  };
  for (const [form, save] of Object.entries(forms))
    it(`is underlined and fixed in place, ${form}`, async () => {
      const cells = ["%pip install openai", HISTORY, SEND];
      const analysis = await notebook(save(cells));
      assert.deepEqual(
        analysis.problems.map(({ span }) => analysis.text.slice(span.start, span.end)),
        ['\\"a\\"'],
      );
      assert.deepEqual(analysis.problems[0].inNotebook, { cell: 2, line: 3 });
      const plain = await cellsOf(...cells);
      const expected = plain.textsOf(fixAll(plain.analysis, { unsafe: true }).analysis);
      assert.notDeepEqual(expected, cells);
      assert.equal(fixAll(analysis, { unsafe: true }).analysis.text, save(expected));
    });

  it("has no findings in prose, in outputs or in another kernel's code", async () => {
    const quoted = [
      { cell_type: "markdown", source: byLine(HISTORY) },
      { ...code([]), outputs: [{ text: byLine(HISTORY) }] },
    ];
    assert.deepEqual((await notebook(saved(quoted))).problems, []);
    assert.deepEqual((await notebook(saved([code(HISTORY)], { kernelspec: { language: "julia" } }))).problems, []);
  });

  it("obeys a comment in a cell", async () => {
    const ignored = HISTORY.replace('    {"role": "tool"', "    # kimi-lens-ignore orphan-tool-result\n$&");
    assert.deepEqual((await notebook(saved([code(byLine(ignored))]))).problems, []);
  });

  it("is at fault for broken JSON or a wrong shape, but not for broken Python", async () => {
    assert.deepEqual(certainFaults(await notebook(saved([code("def f(:")]))), []);
    assert.notDeepEqual(certainFaults(await notebook(saved([code(HISTORY)]).slice(0, -9))), []);
    await assert.rejects(notebook('{"worksheets": []}'), /not a notebook/);
    await assert.rejects(notebook(saved([code([1])])), /source of cell 1/);
  });
});
