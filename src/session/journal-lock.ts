/**
 * Keeps a journal to one writer: two that went on from it would each make the next write.
 * Each contender leaves a file of its own and then looks for the others', so no stale lock is ever taken over.
 */
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";

/** Two contenders that see each other both step back, and try again after a moment. */
const TRIES = 4;
const LONGEST_PAUSE_MS = 40;

/** Our own id on a lock that is not in here is from before a restart, as is usual in a container. */
const heldHere = new Set<string>();

/** Returns the way to unlock. */
export function lock(journal: string): () => void {
  const own = lockFile(journal, process.pid);
  if (heldHere.has(own)) throw new Error(t("Its session is open already."));
  const unlock = () => {
    heldHere.delete(own);
    fs.rmSync(own, { force: true });
  };
  for (let tries = 1; ; tries++) {
    fs.writeFileSync(own, "", { mode: 0o600 });
    const others = claimsOn(journal).filter((pid) => pid !== process.pid);
    const holder = others.find(isAlive);
    if (holder === undefined) {
      for (const pid of others) fs.rmSync(lockFile(journal, pid), { force: true });
      heldHere.add(own);
      return unlock;
    }
    unlock();
    if (tries === TRIES)
      throw new Error(t("Process {0} is using it. If that is not so, delete {1}.", holder, lockFile(journal, holder)));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * LONGEST_PAUSE_MS);
  }
}

/** `neighbours` are the names in the journal's folder, if they have been read already. */
export function isLocked(journal: string, neighbours?: readonly string[]): boolean {
  return claimsOn(journal, neighbours).some(isAlive);
}

function claimsOn(journal: string, neighbours?: readonly string[]): number[] {
  const real = realPath(journal);
  const prefix = `${path.basename(real)}.`;
  return (neighbours ?? fs.readdirSync(path.dirname(real))).flatMap((name) => {
    const pid = name.startsWith(prefix) ? /^(\d+)\.lock$/.exec(name.slice(prefix.length))?.[1] : undefined;
    return pid === undefined ? [] : Number(pid);
  });
}

function lockFile(journal: string, pid: number): string {
  return `${realPath(journal)}.${pid}.lock`;
}

/** A link to a journal shares its lock. */
function realPath(file: string): string {
  return fs.existsSync(file)
    ? fs.realpathSync.native(file)
    : path.join(fs.realpathSync.native(path.dirname(file)), path.basename(file));
}

function isAlive(pid: number): boolean {
  if (pid === 0) return false;
  try {
    process.kill(pid, 0);
    // A container often has nothing that collects a killed process, which then keeps its id.
    const status = `/proc/${pid}/status`;
    return !(fs.existsSync(status) && /^State:\s+Z/m.test(fs.readFileSync(status, "utf8")));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
