import fs from "node:fs";
import path from "node:path";
import { sourceFile } from "../inputs/code.mts";
import { seededRandom } from "../inputs/random.mts";
import { runEslint } from "../peers/eslint.mts";
import { CLI, runToEnd } from "../processes.mts";
import { count, inTurn } from "../timing.mts";

export const title = "`check` on a repository";
export const peer = "ESLint";

export async function* measure({ scales, folder }) {
  const random = seededRandom();
  for (const files of scales.map((scale) => 5000 * scale)) {
    const cwd = fs.mkdtempSync(path.join(folder, "repository-"));
    for (let number = 0; number < files; number++) {
      const file = path.join(cwd, `package${number % 20}`, `folder${Math.floor(number / 200)}`, `file${number}.ts`);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      const agentEvery = number % 100 === 0 ? 400 : Infinity;
      fs.writeFileSync(file, sourceFile("typescript", 20 + random.below(150), { agentEvery, random }));
    }
    const times = await inTurn(
      { ours: () => runToEnd(CLI, ["check", "."], { cwd, exitCode: 1 }), theirs: () => runEslint(".", cwd) },
      { runs: files < 5000 ? 3 : 1, warmUps: 0 },
    );
    fs.rmSync(cwd, { recursive: true });
    yield { input: `${count(files)} files, 1 in 100 an agent`, ...times };
  }
}
