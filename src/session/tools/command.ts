/** Runs a tool's command: no shell, the arguments on stdin, the result on stdout. */
import type { Readable } from "node:stream";
import { messageOf } from "../../api/text";
import type { Launch } from "../../timeline/events";
import type { KeyMask } from "../secrets";
import { endProcess, startProcess } from "./processes";
import { type ToolOutcome, type ToolRun, capped } from "./run";

export async function runCommand(launch: Launch, run: ToolRun, mask: KeyMask): Promise<ToolOutcome> {
  const { executionId, idempotencyKey, timeoutSeconds, maxOutputBytes, signal } = run;
  const ids = { KIMI_LENS_EXECUTION_ID: executionId, KIMI_LENS_IDEMPOTENCY_KEY: idempotencyKey };
  let timer: NodeJS.Timeout | undefined;
  let end = (): void => undefined;
  try {
    const child = startProcess(launch, { ...process.env, ...launch.env, ...ids }, mask);
    return await new Promise((resolve, reject) => {
      child.on("error", reject);
      const [stdout, stderr] = [collect(child.stdout, maxOutputBytes), collect(child.stderr, maxOutputBytes)];
      let wasEnded = false;
      end = () => {
        wasEnded = child.exitCode === null;
        void endProcess(child);
      };
      timer = setTimeout(end, timeoutSeconds * 1000);
      signal.addEventListener("abort", end);
      child.on("close", (code) => {
        if (code === null || wasEnded) return resolve({ kind: "cut-short" });
        const parts =
          code === 0 ? [stdout()] : [`Error: the command ended with exit code ${code}.`, stdout(), stderr()];
        resolve({ kind: "finished", content: parts.filter(Boolean).join("\n") });
      });
      child.stdin.end(run.arguments);
    });
  } catch (error) {
    return { kind: "not-started", content: `Error: the command could not be started: ${messageOf(error)}` };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", end);
  }
}

function collect(stream: Readable, limit: number): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    if (size < limit) chunks.push(chunk);
    size += chunk.length;
  });
  return () => capped(Buffer.concat(chunks), limit, size).trimEnd();
}
