/** Starts a tool's process so that it can be ended together with everything that it starts. */
import { type ChildProcess, type ChildProcessWithoutNullStreams, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
// On Windows it finds npm.cmd for "npm", which Node's own spawn does not.
import spawn from "cross-spawn";
import type { Launch } from "../../timeline/events";
import type { KeyMask } from "../secrets";

const IS_WINDOWS = process.platform === "win32";
/** How long the output of a process that has ended is waited for, should something else still hold its pipes. */
const DRAIN_MS = 1000;

const live = new Set<ChildProcess>();

/** `env` is the whole environment. The key is taken out of it, under any name. Failure to start throws, or is an `error` event. */
export function startProcess(
  { command: [program, ...args], folder }: Launch,
  env: NodeJS.ProcessEnv,
  mask: KeyMask,
): ChildProcessWithoutNullStreams {
  // Node would report this as a missing program.
  if (!fs.existsSync(folder)) throw new Error(t("The folder {0} does not exist.", folder));
  const harmless = Object.entries(env).filter(
    ([name, value]) => name.toUpperCase() !== "MOONSHOT_API_KEY" && !mask.isIn(value ?? ""),
  );
  // Detached, it leads a process group of its own.
  const options = { cwd: folder, env: Object.fromEntries(harmless), detached: !IS_WINDOWS, windowsHide: true };
  const child = spawn(program, args, options);
  // A tool need not read its input.
  child.stdin.on("error", () => undefined);
  if (child.pid === undefined) return child;

  if (live.size === 0) process.on("exit", endAll);
  live.add(child);
  child.on("exit", () => {
    if (!IS_WINDOWS && child.pid !== undefined) kill(-child.pid);
    live.delete(child);
    if (live.size === 0) process.off("exit", endAll);
    const release = () => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy());
    const timer = setTimeout(() => setImmediate(release), DRAIN_MS);
    child.on("close", () => clearTimeout(timer));
  });
  return child;
}

/** Ends the process and its descendants. With `graceMs`, it first has that long to end by itself once its input closes. */
export async function endProcess(child: ChildProcess, graceMs = 0): Promise<void> {
  if (!live.has(child) || child.pid === undefined) return;
  const exited = new Promise((resolve) => child.once("exit", resolve));
  // Windows finds descendants only through a parent that still runs.
  if (graceMs === 0 || IS_WINDOWS) {
    killTree(child);
    await exited;
    return;
  }
  const descendants = descendantsOf(child.pid);
  const timer = setTimeout(() => killTree(child), graceMs);
  child.stdin?.end();
  await exited;
  clearTimeout(timer);
  descendants.forEach(kill);
}

function endAll(): void {
  live.forEach(killTree);
}

function killTree(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined) return;
  if (IS_WINDOWS) {
    // By its full path, so that a program of that name in the workspace is not run instead.
    const taskkill = path.join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    spawnSync(taskkill, ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
  } else {
    [-pid, ...descendantsOf(pid)].forEach(kill);
  }
  child.kill("SIGKILL");
}

/** Some have left the process group, as a browser under test does. */
function descendantsOf(root: number): number[] {
  const listing = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" });
  const pairs = listing.error ? [] : [...listing.stdout.matchAll(/(\d+) +(\d+)/g)];
  const family = new Set([root]);
  for (const parent of family) for (const [, pid, ppid] of pairs) if (Number(ppid) === parent) family.add(Number(pid));
  return [...family].slice(1);
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}
