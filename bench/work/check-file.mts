import fs from "node:fs";
import path from "node:path";
import { sourceFile } from "../inputs/code.mts";
import { runEslint } from "../peers/eslint.mts";
import { CLI, runToEnd } from "../processes.mts";
import { count, inTurn } from "../timing.mts";

export const title = "`check` on one file, cold";
export const peer = "ESLint, on the TypeScript";

export async function* measure({ scales, folder }) {
  for (const lines of scales.map((scale) => 400 * scale)) {
    fs.writeFileSync(path.join(folder, "agent.ts"), sourceFile("typescript", lines));
    fs.writeFileSync(path.join(folder, "agent.py"), sourceFile("python", lines));
    const check = (file) => () => runToEnd(CLI, ["check", file], { cwd: folder, exitCode: 1 });
    const { typescript, python, theirs } = await inTurn(
      { typescript: check("agent.ts"), python: check("agent.py"), theirs: () => runEslint("agent.ts", folder) },
      { runs: 9 },
    );
    yield { input: `${count(lines)} lines of TypeScript`, ours: typescript, theirs };
    yield { input: `${count(lines)} lines of Python`, ours: python, theirs };
  }
}
