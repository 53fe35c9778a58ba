/** One run of a real tool, be it a command or an MCP tool. The texts here are for the model. */
import { StringDecoder } from "node:string_decoder";

export interface ToolLimits {
  timeoutSeconds: number;
  maxOutputBytes: number;
}

export const DEFAULT_LIMITS: ToolLimits = { timeoutSeconds: 300, maxOutputBytes: 256 * 1024 };

export interface ToolRun extends ToolLimits {
  arguments: string;
  executionId: string;
  idempotencyKey: string | undefined;
  signal: AbortSignal;
}

/** A tool that was `cut-short` may or may not have done its work. One that was `not-started` has done nothing. */
export type ToolOutcome = { kind: "finished" | "not-started"; content: string } | { kind: "cut-short" };

/** `size` is that of the whole output, of which `bytes` may be only the start. */
export function capped(bytes: Buffer, limit: number, size = bytes.length): string {
  if (size <= limit) return bytes.toString();
  // The decoder keeps back a character that the cut has split.
  return `${new StringDecoder().write(bytes.subarray(0, limit))}\n[Cut after ${limit} of ${size} bytes.]`;
}
