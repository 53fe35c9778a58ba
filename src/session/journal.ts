/** Writes a session's events to disk, as append-only JSON Lines. See docs/journal.md. */
import fs from "node:fs";
import { resolve } from "node:path";
import { t } from "@vscode/l10n";
import writeFileAtomic from "write-file-atomic";
import { messageOf } from "../api/text";
import type { SessionEvent } from "../timeline/events";
import { reduce } from "../timeline/reducer";
import type { Timeline } from "../timeline/state";
import { FORMAT, type JournalHeader, VERSION, interruption, parseLines, sessionIn } from "./journal-format";
import { lock } from "./journal-lock";
import { readRequest } from "./lens";

const OWNER_ONLY = 0o600;
/** Deltas that come within this time share a line. A line for each token would be mostly its own envelope. */
const DELTA_BATCH_MS = 250;

type DeltasEvent = Extract<SessionEvent, { type: "deltas" }>;

export class Journal {
  private file: number | undefined;
  private waiting: { event: DeltasEvent; timer: NodeJS.Timeout } | undefined;
  /** Nothing may follow a line that was not written whole. */
  private fault: Error | undefined;
  private isClosed = false;

  private constructor(
    readonly path: string,
    private readonly unlock: () => void,
    private readonly kind?: JournalHeader["kind"],
  ) {}

  /** The file appears with its first event, so that no crash leaves one that holds no session. */
  static create(path: string, kind?: JournalHeader["kind"]): Journal {
    const refuseExisting = () => {
      const existing = fs.statSync(path, { throwIfNoEntry: false });
      if (existing && !existing.isFile()) throw new Error(t("It is not a file."));
      if (!existing?.size) return;
      throw new Error(
        kind === "watch"
          ? t("It already exists. Name a new file.")
          : t("It already exists. Name a new file, or go on from it with --resume."),
      );
    };
    refuseExisting();
    const journal = new Journal(path, lock(path), kind);
    // Another process may have written it just before the lock was ours.
    journal.closingOnError(refuseExisting);
    return journal;
  }

  /** Opens it to go on. A session that a crash cut short is given an ending. */
  static reopen(path: string): { journal: Journal; timeline: Timeline; events: SessionEvent[] } {
    fs.accessSync(path);
    const journal = new Journal(path, lock(path));
    return journal.closingOnError(() => {
      const bytes = fs.readFileSync(path);
      const parsed = parseLines(bytes);
      if (parsed.continuedIn !== undefined) throw new Error(t("The session went on in {0}.", parsed.continuedIn));
      if (parsed.header.redacted) throw new Error(t("It is a redacted export, which can be read but not resumed."));
      const { events, timeline } = sessionIn(parsed);
      readRequest(timeline.request);

      const wholeLines = bytes.lastIndexOf("\n") + 1;
      if (parsed.isLastLineTorn) fs.truncateSync(path, wholeLines);
      journal.file = fs.openSync(path, "a");
      if (!parsed.isLastLineTorn && wholeLines < bytes.length) journal.write("\n");
      if (timeline.ending) return { journal, timeline, events };
      const ended = interruption(timeline);
      journal.append(ended);
      return { journal, timeline: reduce(timeline, ended), events: [...events, ended] };
    });
  }

  /** Takes a session's event, or a record of a watched agent. */
  append(event: SessionEvent | { type: string; at: number }): void {
    if (event.type === "deltas") return this.batch(event as DeltasEvent);
    this.flush();
    this.write(`${JSON.stringify(event)}\n`, event.type === "write");
  }

  /** Goes on in a new file. This one is marked, since going on from both would make each write twice. */
  continueIn(path: string): Journal {
    const text = fs.readFileSync(this.path, "utf8");
    const next = Journal.create(path);
    next.closingOnError(() => {
      next.write(text.slice(text.indexOf("\n") + 1));
      this.write(`${JSON.stringify({ continuedIn: resolve(path) })}\n`, true);
    });
    return next;
  }

  close(): void {
    if (this.isClosed) return;
    this.flushQuietly();
    this.isClosed = true;
    if (this.file !== undefined) fs.closeSync(this.file);
    this.unlock();
  }

  private batch(event: DeltasEvent): void {
    const { event: batched } = (this.waiting ??= {
      event: { ...event, deltas: [] },
      timer: setTimeout(() => this.flushQuietly(), DELTA_BATCH_MS),
    });
    for (const delta of event.deltas) batched.deltas.push(delta);
    batched.at = event.at;
  }

  private flush(): void {
    if (!this.waiting) return;
    const { event, timer } = this.waiting;
    this.waiting = undefined;
    clearTimeout(timer);
    this.write(`${JSON.stringify(event)}\n`);
  }

  private flushQuietly(): void {
    try {
      this.flush();
    } catch {
      // The next event reports it.
    }
  }

  private write(text: string, isDurable = false): void {
    if (this.isClosed) throw new Error(t("The journal {0} is closed.", this.path));
    if (this.fault) throw this.fault;
    try {
      if (this.file === undefined) {
        const header: JournalHeader = { format: FORMAT, version: VERSION, kind: this.kind };
        writeFileAtomic.sync(this.path, `${JSON.stringify(header)}\n${text}`, { mode: OWNER_ONLY });
        this.file = fs.openSync(this.path, "a");
      } else {
        fs.appendFileSync(this.file, text);
      }
      if (isDurable) fs.fsyncSync(this.file);
    } catch (error) {
      this.fault = new JournalError(t("The journal {0} could not be written: {1}", this.path, messageOf(error)));
      throw this.fault;
    }
  }

  private closingOnError<T>(step: () => T): T {
    try {
      return step();
    } catch (error) {
      this.close();
      throw error;
    }
  }
}

export class JournalError extends Error {}
