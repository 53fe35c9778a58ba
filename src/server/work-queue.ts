/** Work that waits for no fixed time, but only until the messages that have already arrived are taken in. */
import { setImmediate as nextTurn } from "node:timers/promises";

/** The connection takes one turn of the event loop to decode a message, and another to dispatch it. */
const QUIET_TURNS = 3;

export class WorkQueue {
  private readonly tasks = new Map<string, () => Promise<unknown>>();
  private messages = 0;
  private isWorking = false;

  constructor(private readonly onError: (error: unknown) => void) {}

  noteMessage(): void {
    this.messages++;
  }

  /** It takes the place of a task that still waits under the same key. */
  add(key: string, task: () => Promise<unknown>): void {
    this.tasks.set(key, task);
    if (!this.isWorking) void this.work();
  }

  async quiet(): Promise<void> {
    for (let turns = 0; turns < QUIET_TURNS;) {
      const before = this.messages;
      await nextTurn();
      turns = this.messages === before ? turns + 1 : 0;
    }
  }

  private async work(): Promise<void> {
    this.isWorking = true;
    for (const key of this.tasks.keys()) {
      await this.quiet();
      const task = this.tasks.get(key);
      this.tasks.delete(key);
      await task?.().catch(this.onError);
    }
    this.isWorking = false;
  }
}
