/** Runs the grammar tests. The injection is tested inside VS Code's own JSON and TypeScript grammars. */
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

const hosts = ["json", "jsonc", "typescript"].flatMap((name) => [
  "--grammar",
  `node_modules/tm-grammars/grammars/${name}.json`,
]);
const runner = createRequire(import.meta.url).resolve("vscode-tmgrammar-test/dist/unit.js");
process.exit(
  spawnSync(process.execPath, [runner, ...hosts, "test/grammar/*.test.*"], { stdio: "inherit" }).status ?? 1,
);
