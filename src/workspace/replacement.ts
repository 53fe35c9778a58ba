import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/**
 * The new content of a file, written beside it and put in its place in one step, so that the file is always whole.
 * It can be written in pieces. A link stays a link, and the file keeps its mode and, where we may set it, its owner.
 */
export class Replacement {
  private readonly target: string;
  private readonly draft: string;
  private descriptor: number | undefined;

  /** `asRead` is the state of the file from before it was read. */
  constructor(
    file: string,
    private readonly asRead: fs.Stats,
  ) {
    this.target = fs.realpathSync(file);
    // Renaming would succeed even on a file that is marked read-only.
    fs.accessSync(this.target, fs.constants.W_OK);
    this.draft = path.join(path.dirname(this.target), `.kimi-lens-${crypto.randomUUID()}.tmp`);
    this.descriptor = fs.openSync(this.draft, "wx", 0o600);
    for (const signal of SIGNALS) process.once(signal, this.interrupt);
  }

  write(content: string | Uint8Array): void {
    if (this.descriptor !== undefined) fs.writeFileSync(this.descriptor, content);
  }

  commit(): void {
    const { descriptor, asRead } = this;
    if (descriptor === undefined) return;
    try {
      fs.fchownSync(descriptor, asRead.uid, asRead.gid);
    } catch {
      // Only an administrator may give a file away.
    }
    fs.fchmodSync(descriptor, asRead.mode);
    fs.fsyncSync(descriptor);
    this.close();
    const { mtimeMs, size } = fs.statSync(this.target);
    if (mtimeMs !== asRead.mtimeMs || size !== asRead.size)
      throw new Error(t("It changed while it was being fixed, and was left as it is."));
    fs.renameSync(this.draft, this.target);
  }

  /** Always call it last. Without a commit, it leaves the file as it was. */
  dispose(): void {
    for (const signal of SIGNALS) process.off(signal, this.interrupt);
    this.close();
    fs.rmSync(this.draft, { force: true });
  }

  private close(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private readonly interrupt = (signal: NodeJS.Signals): void => {
    this.dispose();
    process.kill(process.pid, signal);
  };
}
