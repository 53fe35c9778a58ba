/** The relay's end of the line to the recorder. If the recorder lags or dies, the record suffers and the traffic does not. */
import { Worker } from "node:worker_threads";
import { t } from "@vscode/l10n";
import { messageOf } from "../api/text";
import type { WatchEvent } from "../timeline/watch/events";
import type { Watch } from "../timeline/watch/state";
import { MOST_BODY_BYTES, type Observation, type Observer } from "./observation";
import type { RecorderOptions } from "./recorder";

export interface RecorderSetup extends Omit<RecorderOptions, "rules" | "models"> {
  /** A file whose nearest config applies. */
  configFor?: string;
  journal?: string;
  /** Whether every event is wanted, or only what a line for each exchange needs. */
  live: boolean;
  translations?: Record<string, string>;
}

export type ToRecorder =
  /** `awaited` is the request among them that waits for a decision. */
  | { type: "observations"; observations: Observation[]; bytes: number; awaited?: number }
  | { type: "state" }
  | { type: "stop" };

export type FromRecorder =
  | { type: "ready" }
  | { type: "failed"; reason: string }
  | { type: "events"; events: WatchEvent[]; bytesRead: number }
  | { type: "decision"; id: number; reason?: string }
  | { type: "state"; watch: Watch };

export interface WatchListener {
  onEvent(event: WatchEvent): void;
  /** The answer to `askForState`. The events that follow go on from it. */
  onState?(watch: Watch): void;
}

export class RecorderError extends Error {}

/** Copying to the other thread waits this long, which keeps it out of the way of the first bytes, and batches a stream. */
const BATCH_MS = 15;
const MOST_UNREAD_BYTES = 1.5 * MOST_BODY_BYTES;
/** An observation without a body takes room too. */
const OVERHEAD_BYTES = 500;
const DECISION_MS = 10_000;

export class RecorderThread implements Observer {
  private worker: Worker | undefined;
  private exited: Promise<unknown> = Promise.resolve();
  private batch: Observation[] = [];
  private batchBytes = 0;
  private timer: NodeJS.Timeout | undefined;
  private unreadBytes = 0;
  private isLagging = false;
  /** By exchange that is being recorded, the chunks of its response in the batch. */
  private readonly recorded = new Map<number, Uint8Array[] | undefined>();
  private readonly decisions = new Map<number, (reason?: string) => void>();

  constructor(private readonly listener: WatchListener) {}

  start(script: string, setup: RecorderSetup): Promise<void> {
    // A recorder has no use for the user's keys, nor for the flags of the process that it runs in.
    const worker = (this.worker = new Worker(script, { workerData: setup, env: {}, execArgv: [] }));
    this.exited = new Promise((resolve) => worker.on("exit", resolve));
    return new Promise((resolve, reject) => {
      worker.on("message", (message: FromRecorder) => {
        if (message.type === "ready") resolve();
        else if (message.type === "failed") reject(new RecorderError(message.reason));
        else this.receive(message);
      });
      worker.on("error", (error) => {
        reject(error);
        this.worker = undefined;
        for (const decide of this.decisions.values()) decide();
        this.noteFault(
          t("Recording has stopped: {0} Traffic still passes, unchecked and unguarded.", messageOf(error)),
        );
      });
    });
  }

  see(observation: Observation): void {
    this.enqueue(observation);
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  judge(observation: Observation): Promise<string | undefined> {
    const { id } = observation;
    this.enqueue(observation);
    if (!this.recorded.has(id)) return Promise.resolve(undefined);
    this.flush(id);
    return new Promise((resolve) => {
      const decide = (reason?: string) => {
        clearTimeout(timer);
        this.decisions.delete(id);
        resolve(reason);
      };
      const timer = setTimeout(decide, DECISION_MS);
      this.decisions.set(id, decide);
    });
  }

  /** False if there is no recorder left to answer. */
  askForState(): boolean {
    this.send({ type: "state" });
    return this.worker !== undefined;
  }

  /** Resolves once all that was seen is in the journal. */
  async stop(): Promise<void> {
    this.flush();
    this.send({ type: "stop" });
    await this.exited;
    this.worker = undefined;
  }

  private enqueue(observation: Observation): void {
    const { id, at, type } = observation;
    const opens = type === "request" || type === "other";
    if (!this.worker || (!opens && !this.recorded.has(id))) return;
    const chunks = type === "request" ? observation.body : type === "data" ? observation.chunks : [];
    const bytes = lengthOf(chunks) + OVERHEAD_BYTES;

    if (type !== "end" && this.unreadBytes + bytes > MOST_UNREAD_BYTES) {
      const detail = t("The recorder has fallen behind, so some traffic passes unrecorded.");
      if (!this.isLagging) this.noteFault(detail);
      this.isLagging = true;
      return this.enqueue({ type: "end", how: "unread", detail, id, at });
    }
    this.unreadBytes += bytes;
    this.batchBytes += bytes;
    const batched = type === "data" ? this.recorded.get(id) : undefined;
    if (batched) batched.push(...chunks);
    else this.batch.push(observation);
    if (type === "end") this.recorded.delete(id);
    else if (type !== "other") this.recorded.set(id, batched ?? (type === "data" ? chunks : undefined));
  }

  private flush(awaited?: number): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const transferred: ArrayBuffer[] = [];
    const observations = this.batch.map((each) => {
      if (each.type === "request") return { ...each, body: packed(each.body, transferred) };
      return each.type === "data" ? { ...each, chunks: packed(each.chunks, transferred) } : each;
    });
    if (observations.length > 0)
      this.send({ type: "observations", observations, bytes: this.batchBytes, awaited }, transferred);
    for (const { id } of this.batch) if (this.recorded.has(id)) this.recorded.set(id, undefined);
    this.batch = [];
    this.batchBytes = 0;
  }

  private send(message: ToRecorder, transferred?: ArrayBuffer[]): void {
    this.worker?.postMessage(message, transferred);
  }

  private receive(message: Exclude<FromRecorder, { type: "ready" | "failed" }>): void {
    if (message.type === "decision") return this.decisions.get(message.id)?.(message.reason);
    if (message.type === "state") return this.listener.onState?.(message.watch);
    this.unreadBytes -= message.bytesRead;
    if (this.unreadBytes === 0) this.isLagging = false;
    for (const event of message.events) this.listener.onEvent(event);
  }

  private noteFault(reason: string): void {
    this.listener.onEvent({ type: "aside", aside: { kind: "fault", reason }, at: Date.now() });
  }
}

/** One copy that is handed over, where posting the chunks would make two. They may still be on their way to a socket. */
function packed(chunks: readonly Uint8Array[], transferred: ArrayBuffer[]): Uint8Array[] {
  const whole = Buffer.allocUnsafeSlow(lengthOf(chunks));
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  transferred.push(whole.buffer);
  return [whole];
}

function lengthOf(chunks: readonly Uint8Array[]): number {
  return chunks.reduce((sum, chunk) => sum + chunk.length, 0);
}
