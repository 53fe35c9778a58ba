import assert from "node:assert/strict";
import path from "node:path";
import { ESLint } from "eslint";
import { sourceFile } from "../inputs/code.mts";
import { typist } from "../inputs/random.mts";
import { CLI, connect, peerScript } from "../processes.mts";
import { count, inTurn } from "../timing.mts";

export const title = "Edit to diagnostics, code";
export const peer = "ESLint, in process, on the TypeScript";

const SHAPES = [
  ["typescript", "TypeScript, one agent", 1e6],
  ["python", "Python, one agent", 1e6],
  ["typescript", "TypeScript, an agent every 400", 400],
  ["python", "Python, an agent every 400", 400],
  ["typescript", "TypeScript, nothing but agents", 1],
];

export async function* measure({ scales, folder }) {
  const eslint = new ESLint({ cwd: folder, overrideConfigFile: peerScript("eslint.config.mjs") });
  for (const [language, label, agentEvery] of SHAPES) {
    for (const lines of scales.map((scale) => 4000 * scale)) {
      const text = sourceFile(language, lines, { agentEvery });
      const server = await connect(CLI, ["lsp", "--stdio"]);
      const document = await server.open(
        path.join(folder, language === "python" ? "agent.py" : "agent.ts"),
        language,
        text,
      );
      const [type, typeForPeer] = [typist(text), typist(sourceFile("typescript", lines, { agentEvery }))];
      const ours = async () => assert.equal((await document.edit(type().change)).length, 1);
      const theirs = async () =>
        assert.equal((await eslint.lintText(typeForPeer().whole(), { filePath: "agent.ts" }))[0].errorCount, 0);
      const times = await inTurn({ ours, theirs }, lines > 4000 ? { runs: 3, warmUps: 2 } : { runs: 31, warmUps: 20 });
      server.stop();
      yield { input: `${count(lines)} lines of ${label}`, ...times };
    }
  }
}
