/** Runs a tool's command: no shell, the arguments on stdin, the result on stdout. */
import { spawn } from "node:child_process";
import { holdsKey } from "./transport";

export interface CommandRun {
  command: readonly [string, ...string[]];
  folder: string | undefined;
  input: string;
  idempotencyKey: string | undefined;
  /** Kept out of the command's environment, under any name. */
  apiKey: string | undefined;
  signal: AbortSignal;
}

export const COMMAND_TIMEOUT_SECONDS = 300;
const OUTPUT_LIMIT_BYTES = 256 * 1024;

/** For the model. A command that could not be started has done nothing. */
interface CommandResult {
  content: string;
  started: boolean;
}

/** Undefined if the command was ended early, so that what it did is not known. */
export function runCommand({
  command: [program, ...args],
  folder,
  input,
  idempotencyKey,
  apiKey,
  signal,
}: CommandRun): Promise<CommandResult | undefined> {
  const inherited = Object.entries(process.env).filter(
    ([name, value]) => name !== "MOONSHOT_API_KEY" && !holdsKey(value ?? "", apiKey),
  );
  const env = { ...Object.fromEntries(inherited), KIMI_LENS_IDEMPOTENCY_KEY: idempotencyKey };
  // Its own process group lets us end whatever it has started too.
  const ownGroup = process.platform !== "win32";
  const child = spawn(program, args, { cwd: folder, env, detached: ownGroup, windowsHide: true });
  const stdout = collect(child.stdout);
  const stderr = collect(child.stderr);
  // A command need not read its input.
  child.stdin.on("error", () => undefined).end(input);

  return new Promise((resolve) => {
    const finish = (result: CommandResult | undefined) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", cutShort);
      resolve(result);
    };
    const cutShort = () => {
      try {
        if (ownGroup && child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
        else child.kill();
      } catch {
        // It ended on its own just now.
      }
      child.stdout.destroy();
      child.stderr.destroy();
      finish(undefined);
    };
    const timer = setTimeout(cutShort, COMMAND_TIMEOUT_SECONDS * 1000);
    signal.addEventListener("abort", cutShort);
    child.on("error", (error) =>
      finish({ content: `Error: the command could not be started: ${error.message}`, started: false }),
    );
    child.on("close", (code) => {
      if (code === null) return finish(undefined);
      const parts = code === 0 ? [stdout()] : [`Error: the command ended with exit code ${code}.`, stdout(), stderr()];
      finish({ content: parts.filter(Boolean).join("\n"), started: true });
    });
  });
}

function collect(stream: NodeJS.ReadableStream): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    if (size < OUTPUT_LIMIT_BYTES) chunks.push(chunk);
    size += chunk.length;
  });
  return () => {
    const text = Buffer.concat(chunks).toString("utf8", 0, OUTPUT_LIMIT_BYTES).trimEnd();
    return size > OUTPUT_LIMIT_BYTES ? `${text}\n[Cut after ${OUTPUT_LIMIT_BYTES} of ${size} bytes.]` : text;
  };
}
