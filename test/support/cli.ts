/** Runs the built command line as a process, in a scratch folder. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";

export const ROOT = path.resolve(__dirname, "../..");
export const CLI = path.join(ROOT, "dist", "cli.js");

/** Gives each test of the enclosing suite a folder of its own. */
export function useScratchFolder() {
  const scratch = {
    folder: "",
    path: (name) => path.join(scratch.folder, name),
    read: (name) => fs.readFileSync(scratch.path(name), "utf8"),
    write(name, content) {
      fs.mkdirSync(path.dirname(scratch.path(name)), { recursive: true });
      fs.writeFileSync(
        scratch.path(name),
        typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
      );
    },
    start: (args, env = {}) =>
      spawn(process.execPath, [CLI, ...args], {
        cwd: scratch.folder,
        env: { ...process.env, MOONSHOT_API_KEY: "", ...env },
      }),
    async cli(args, { input = "", env = {} } = {}) {
      const child = scratch.start(args, env);
      child.stdin.end(input);
      const [stdout, stderr, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, "close"),
      ]);
      return { code, stdout, stderr, json: args.includes("json") && stdout !== "" ? JSON.parse(stdout) : undefined };
    },
  };
  beforeEach(() => (scratch.folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "kimi-lens-")))));
  afterEach(() => fs.rmSync(scratch.folder, { recursive: true }));
  return scratch;
}
