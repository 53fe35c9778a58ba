import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import type { ReadBuffer } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { stringifyExact } from "../../api/json";
import type { Launch } from "../../timeline/events";
import type { KeyMask } from "../secrets";
import { endProcess, startProcess } from "../tools/processes";
import type { Sdk } from "./sdk";

const GRACE_MS = 1000;
const KEPT_ERROR_OUTPUT = 2000;
const LONGEST_MESSAGE_BYTES = 64 * 1024 * 1024;

/** The SDK's own stdio transport ends only the process that it started, and behind `npx` that is not the server. */
export class ProcessTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  /** The end of what the server wrote to stderr. */
  errorOutput = "";
  private child: ChildProcessWithoutNullStreams | undefined;

  constructor(
    private readonly sdk: Sdk,
    private readonly launch: Launch,
    private readonly mask: KeyMask,
  ) {}

  async start(): Promise<void> {
    const child = (this.child = startProcess(
      this.launch,
      { ...this.sdk.getDefaultEnvironment(), ...this.launch.env },
      this.mask,
    ));
    const buffer = new this.sdk.ReadBuffer({ maxBufferSize: LONGEST_MESSAGE_BYTES });
    child.on("error", () => undefined).on("close", () => this.onclose?.());
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.errorOutput = (this.errorOutput + text).slice(-KEPT_ERROR_OUTPUT);
    });
    child.stdout.on("data", (bytes: Buffer) => {
      try {
        buffer.append(bytes);
      } catch {
        return void endProcess(child);
      }
      this.deliver(buffer);
    });
    await once(child, "spawn");
  }

  send(message: JSONRPCMessage): Promise<void> {
    // An id above 2^53 in the arguments must reach the tool with every digit.
    this.child?.stdin.write(`${stringifyExact(message)}\n`);
    return Promise.resolve();
  }

  async close(graceMs = GRACE_MS): Promise<void> {
    if (this.child) await endProcess(this.child, graceMs);
  }

  private deliver(buffer: ReadBuffer): void {
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Many servers print a line of their own to stdout.
      }
    }
  }
}
