/** A run that is over by then needs no sign of life. */
const FIRST_AFTER_MS = 500;
const INTERVAL_MS = 100;
const ERASE_LINE = "\r\u001b[K";

/** One line on a terminal that tells how far a long run has come. A log or a pipe never sees it. */
export class Progress {
  private due = Date.now() + FIRST_AFTER_MS;
  private isShown = false;

  constructor(private readonly stream: Pick<NodeJS.WriteStream, "isTTY" | "write">) {}

  update(describe: () => string): void {
    if (!this.stream.isTTY || Date.now() < this.due) return;
    this.due = Date.now() + INTERVAL_MS;
    this.isShown = true;
    this.stream.write(ERASE_LINE + describe());
  }

  /** Call it before anything else is printed. */
  clear(): void {
    if (this.isShown) this.stream.write(ERASE_LINE);
    this.isShown = false;
  }
}
