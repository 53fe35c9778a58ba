/** Wraps a few lines in an agent that talks to Kimi. In a snippet, «guillemets» mark the expected underlines. */
import assert from "node:assert/strict";
import { applyEdits, provenFixes } from "../../src/source/apply-fixes";
import { lines, read } from "../support/lint";

const indented = (text, by) => text.replace(/^(?=.)/gm, " ".repeat(by));
const unmarked = (text) => text.replace(/[«»]/g, "");

const PYTHON_HEAD = `import json
from openai import OpenAI
from tools import TOOLS, execute
client = OpenAI(base_url="https://api.moonshot.ai/v1")
`;
const SCRIPT_HEAD = `import OpenAI from "openai";
import { tools, execute } from "./tools.js";
const client = new OpenAI({ baseURL: "https://api.moonshot.ai/v1" });
`;

/** A whole file. SEND stands for a request with `messages`, and STREAM for one that streams. */
export function py(strings, ...values) {
  const request = (more) => `client.chat.completions.create(model="kimi-k3", messages=messages, tools=TOOLS${more})`;
  const body = lines(strings, ...values)
    .replaceAll("SEND", request(""))
    .replaceAll("STREAM", request(", stream=True"));
  return { language: "python", text: `${PYTHON_HEAD}${body}\n` };
}

export function js(strings, ...values) {
  const request = (more) => `client.chat.completions.create({ model: "kimi-k3", messages, tools${more} })`;
  const body = lines(strings, ...values)
    .replaceAll("SEND", request(""))
    .replaceAll("STREAM", request(", stream: true"));
  return { language: "javascript", text: `${SCRIPT_HEAD}${body}\n` };
}

const around =
  (file, before, by, after = "") =>
  (strings, ...values) =>
    file({ raw: [`\n${before}\n${indented(lines(strings, ...values), by)}\n${after}`] });

const PYTHON_LOOP = `def ask(question):
    messages = [{"role": "user", "content": question}]
    for _ in range(9):`;
const SCRIPT_LOOP = `export async function ask(question) {
  let messages = [{ role: "user", content: question }];
  for (let step = 0; step < 9; step++) {`;

/** What a capped loop does with a `reply` that has calls. */
export const pyRound = around(
  py,
  `${PYTHON_LOOP}
        reply = SEND.choices[0].message
        if not reply.tool_calls:
            return reply.content`,
  8,
);
export const jsRound = around(
  js,
  `${SCRIPT_LOOP}
    const reply = (await SEND).choices[0].message;
    if (!reply.tool_calls?.length) return reply.content;`,
  4,
  "  }\n}",
);

/** The whole body of a capped loop. */
export const pyLoop = around(py, PYTHON_LOOP, 8);
export const jsLoop = around(js, SCRIPT_LOOP, 4, "  }\n}");

export const changed = (file, from, to) => {
  assert.ok(typeof from === "string" ? file.text.includes(from) : from.test(file.text), `No ${from} in the snippet.`);
  return { ...file, text: file.text.replace(from, to) };
};
export const typed = (file) => ({ ...file, language: "typescript" });
export const toOpenAi = (file) =>
  changed(changed(file, /https:[^"]*/, "https://api.openai.com/v1"), /kimi-k3/g, "gpt-5");
export const toAnyone = (file) => changed(changed(file, /"https:[^"]*"/, "url"), /"kimi-k3"/g, "model");

const analyzed = ({ text, language }) => read(unmarked(text), { language });

/** `expected` has a "severity rule" for each underline. A finding of any other rule fails too. */
export async function finds(file, expected) {
  const { text, problems, syntaxFaults } = await analyzed(file);
  assert.deepEqual(syntaxFaults, []);
  assert.deepEqual(
    problems.map(({ severity, rule }) => `${severity} ${rule}`),
    [expected].flat(),
    text,
  );
  const marks = problems.flatMap(({ span }) => [
    { start: span.start, end: span.start, text: "«" },
    { start: span.end, end: span.end, text: "»" },
  ]);
  assert.equal(applyEdits(text, marks), file.text);
  return problems;
}

export const silent = (file) => finds({ ...file, text: unmarked(file.text) }, []);

/** The preferred fix makes exactly this change, and leaves the file clean. */
export async function fixes(file, ...changes) {
  const analysis = await analyzed(file);
  const [fix] = provenFixes(analysis, analysis.problems[0]);
  assert.ok(fix, `No fix for:\n${analysis.text}`);
  let expected = { ...file, text: analysis.text };
  for (let index = 0; index < changes.length; index += 2)
    expected = changed(expected, changes[index], changes[index + 1]);
  assert.equal(applyEdits(analysis.text, fix.edits), expected.text);
  await silent(expected);
  return fix;
}

export async function offersNoFix(file) {
  const { problems } = await analyzed(file);
  assert.deepEqual(
    problems.map((problem) => problem.fixes()),
    [[]],
  );
}
