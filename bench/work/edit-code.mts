import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ESLint } from "eslint";
import { connectedFile, sourceFile, wrappedFile } from "../inputs/code.mts";
import { lineTypist, typist } from "../inputs/typists.mts";
import { CLI, connect, peerScript } from "../processes.mts";
import { count, inTurn, time } from "../timing.mts";

export const title = "Edit to diagnostics, code";
export const peer = "ESLint, in process, on the TypeScript";

const PAUSE_MS = 20;
const NEW_LINE = { typescript: 'console.log("round", rows.length);', python: 'print("round", len(rows))' };
const typesLines = (text, language) => lineTypist(text, /^ +(return|if) /, NEW_LINE[language]);

const SHAPES = [
  ...Object.entries({ typescript: "TypeScript", python: "Python" }).flatMap(([language, name]) => {
    const every = (agentEvery) => ({ language, write: (lines, as) => sourceFile(as, lines, { agentEvery }) });
    return [
      { label: `${name}, one agent`, ...every(1e6) },
      { label: `${name}, an agent every 400`, ...every(400) },
      { label: `${name}, an agent every 400, typing new lines`, ...every(400), typistFor: typesLines },
      { label: `${name}, nothing but agents`, ...every(1) },
    ];
  }),
  { label: "TypeScript, agents that share a sender and a caller", language: "typescript", write: connectedFile },
  { label: "TypeScript, agents inside one function", language: "typescript", write: wrappedFile },
];

export async function* measure({ scales, folder }) {
  const eslint = new ESLint({ cwd: folder, overrideConfigFile: peerScript("eslint.config.mjs") });

  async function compare(text, forPeer, { language, typistFor = typist, mustBeZero = "errorCount" }) {
    const server = await connect(CLI, ["lsp", "--stdio"]);
    const file = path.join(folder, language === "python" ? "agent.py" : "agent.ts");
    const document = await server.open(file, language, text);
    const [type, typeForPeer] = [typistFor(text, language), typist(forPeer)];
    async function ours() {
      const { change, isHalfTyped } = type();
      // ESLint leaves some milliseconds of work behind in this process, which would count as ours.
      await sleep(PAUSE_MS);
      const start = performance.now();
      const diagnostics = await document.edit(change);
      const milliseconds = performance.now() - start;
      if (!isHalfTyped) assert.equal(diagnostics.length, document.diagnostics.length);
      return { milliseconds };
    }
    const theirs = async () =>
      assert.equal((await eslint.lintText(typeForPeer().whole(), { filePath: "agent.ts" }))[0][mustBeZero], 0);
    const isLarge = text.length > 500_000;
    const times = await inTurn({ ours, theirs }, isLarge ? { runs: 9, warmUps: 3 } : { runs: 51, warmUps: 20 });
    server.stop();
    return { ...times, findings: document.diagnostics.length, note: `one in ten over ${time(times.slow.ours)}` };
  }

  for (const shape of SHAPES) {
    for (const lines of scales.map((scale) => 4000 * scale)) {
      const result = await compare(shape.write(lines, shape.language), shape.write(lines, "typescript"), shape);
      assert.equal(result.findings, 1);
      yield { input: `${count(lines)} lines of ${shape.label}`, ...result };
    }
  }
  for (const file of process.env.BENCH_FILES?.split(path.delimiter) ?? []) {
    const text = fs.readFileSync(file, "utf8");
    const lines = text.split("\n").length;
    const language = file.endsWith(".py") ? "python" : "typescript";
    const forPeer = language === "python" ? sourceFile("typescript", lines) : text;
    // Other people's code may break the peer's one rule.
    const result = await compare(text, forPeer, { language, mustBeZero: "fatalErrorCount" });
    yield { input: `${count(lines)} lines of ${path.basename(file)}`, ...result };
  }
}
