/** The checking functions behind the rule and reader tests. In a snippet, «guillemets» mark the expected underlines. */
import assert from "node:assert/strict";
import path from "node:path";
import { analyze } from "../../src/source/analysis";
import { applyEdits, provenFixes } from "../../src/source/apply-fixes";
import { guessLanguage } from "../../src/source/languages";
import { Grammars } from "../../src/workspace/grammars";

export const grammars = new Grammars(path.dirname(require.resolve("@vscode/tree-sitter-wasm")));

export async function read(text, { language = guessLanguage(text), ...options } = {}) {
  return analyze(text, { language, parser: await grammars.parserFor(language), ...options });
}

const unmarked = (snippet) => snippet.replace(/[«»]/g, "");

/** `expected` has a "severity rule" for each underline, in text order. */
export async function finds(snippet, expected, options?) {
  const { text, problems } = await read(unmarked(snippet), options);
  assert.deepEqual(
    problems.map(({ severity, rule }) => `${severity} ${rule}`),
    [expected].flat(),
  );
  const marks = problems.flatMap(({ span }) => [
    { start: span.start, end: span.start, text: "«" },
    { start: span.end, end: span.end, text: "»" },
  ]);
  assert.equal(applyEdits(text, marks), snippet);
  return problems;
}

export function silent(snippet, options?) {
  return finds(snippet, [], options);
}

/** The titles of the fixes that the editor would offer for the first finding. */
export async function offered(text, options?) {
  const analysis = await read(unmarked(text), options);
  return provenFixes(analysis, analysis.problems[0]).map(({ title }) => title);
}

/** Applies a fix of the first finding, the preferred one by default, and checks that the result is valid and clean. */
export async function fixed(text, { title = undefined, ...options } = {}) {
  const analysis = await read(unmarked(text), options);
  const fixes = provenFixes(analysis, analysis.problems[0]);
  const fix = title ? fixes.find((each) => title.test(each.title)) : fixes[0];
  assert.ok(fix, `No such fix among: ${fixes.map((each) => each.title).join("; ")}`);
  const result = applyEdits(analysis.text, fix.edits);
  const after = await read(result, options);
  assert.deepEqual(after.syntaxFaults, []);
  assert.deepEqual(
    after.problems.filter(({ severity }) => severity !== "hint").map(({ message }) => message),
    [],
    result,
  );
  return result;
}

/** Lints plain data. Each finding comes back as "severity rule underlined-text". */
export async function findingsIn(data, options?) {
  const { text, problems } = await read(JSON.stringify(data, null, 2), options);
  return problems.map(({ severity, rule, span }) => `${severity} ${rule} ${text.slice(span.start, span.end)}`);
}

export async function fixedData(data, title?) {
  return JSON.parse(await fixed(JSON.stringify(data, null, 2), { title }));
}

/** Takes the common indentation off a template, along with its first and last line breaks. */
export function lines(strings, ...values) {
  const text = String.raw(strings, ...values).replace(/^\n|\n *$/g, "");
  return text.replace(new RegExp(`^${/^ */.exec(text)[0]}`, "gm"), "");
}
