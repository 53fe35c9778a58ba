import path from "node:path";
import { ROOT, peerScript, runToEnd } from "../processes.mts";

export function runEslint(target, cwd) {
  const bin = path.join(ROOT, "node_modules", "eslint", "bin", "eslint.js");
  return runToEnd(bin, ["--config", peerScript("eslint.config.mjs"), target], { cwd });
}
