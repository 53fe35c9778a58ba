/** A session's events on disk, as append-only JSON Lines. See docs/sessions.md for the format. */
import fs from "node:fs";
import { t } from "@vscode/l10n";
import { isRecord, tryParse } from "../api/json";
import type { SessionEvent } from "../timeline/events";
import { reduce } from "../timeline/reducer";
import { EMPTY_TIMELINE, type Timeline } from "../timeline/state";
import { readRequest } from "./lens";

const FORMAT = "kimi-lens-journal";
const VERSION = 1;
const OWNER_ONLY = 0o600;

export class Journal {
  private constructor(
    readonly path: string,
    private readonly file: number,
  ) {}

  static create(path: string): Journal {
    if (fs.statSync(path, { throwIfNoEntry: false })?.size)
      throw new Error(t("It already exists. Name a new file, or go on from it with --resume."));
    const journal = Journal.lock(path);
    fs.fchmodSync(journal.file, OWNER_ONLY);
    journal.writeLine({ format: FORMAT, version: VERSION });
    return journal;
  }

  static reopen(path: string): { journal: Journal; timeline: Timeline } {
    fs.accessSync(path);
    const journal = Journal.lock(path);
    try {
      const bytes = fs.readFileSync(path);
      const { timeline, isLastLineTorn } = parseJournal(new TextDecoder().decode(bytes));
      const wholeLines = bytes.lastIndexOf("\n") + 1;
      if (isLastLineTorn) fs.truncateSync(path, wholeLines);
      else if (wholeLines < bytes.length) fs.appendFileSync(journal.file, "\n");
      return { journal, timeline };
    } catch (error) {
      journal.close();
      throw error;
    }
  }

  /** Two processes that went on from one journal would each make the next write. */
  private static lock(path: string): Journal {
    const lock = `${path}.lock`;
    const holder = fs.existsSync(lock) ? Number(fs.readFileSync(lock, "utf8")) : undefined;
    if (holder !== undefined && isAlive(holder))
      throw new Error(t("Process {0} is using it. If that is not so, delete {1}.", holder, lock));
    if (holder !== undefined) fs.rmSync(lock, { force: true });
    fs.writeFileSync(lock, String(process.pid), { flag: "wx", mode: OWNER_ONLY });
    try {
      return new Journal(path, fs.openSync(path, "a", OWNER_ONLY));
    } catch (error) {
      fs.rmSync(lock);
      throw error;
    }
  }

  append(event: SessionEvent): void {
    this.writeLine(event);
    if (event.type === "write") fs.fsyncSync(this.file);
  }

  /** Goes on in a new file. This one is marked, since going on from both would make each write twice. */
  continueIn(path: string): Journal {
    const text = fs.readFileSync(this.path, "utf8");
    const next = Journal.create(path);
    fs.appendFileSync(next.file, text.slice(text.indexOf("\n") + 1));
    this.writeLine({ continuedIn: path });
    return next;
  }

  close(): void {
    fs.closeSync(this.file);
    fs.rmSync(`${this.path}.lock`, { force: true });
  }

  private writeLine(value: object): void {
    fs.appendFileSync(this.file, `${JSON.stringify(value)}\n`);
  }
}

function parseJournal(text: string): { timeline: Timeline; isLastLineTorn: boolean } {
  const lines = text.split("\n");
  const header = tryParse(lines[0] ?? "");
  if (!isRecord(header) || header.format !== FORMAT) throw new Error(t("It is not a Kimi Lens journal."));
  if (header.version !== VERSION)
    throw new Error(
      t("It has format version {0}, and this release reads version {1}.", String(header.version), VERSION),
    );

  let timeline = EMPTY_TIMELINE;
  let isLastLineTorn = false;
  for (const [index, line] of lines.entries()) {
    if (index === 0 || line.trim() === "") continue;
    const event = tryParse(line);
    if (isRecord(event) && typeof event.continuedIn === "string")
      throw new Error(t("The session went on in {0}.", event.continuedIn));
    const next = after(timeline, event);
    if (next) timeline = next;
    else if (event === undefined && index === lines.length - 1) isLastLineTorn = true;
    // The line could be the record of a write, so going on without it is not safe.
    else throw new Error(t("Line {0} is damaged.", index + 1));
  }
  if (timeline.id === "") throw new Error(t("It holds no session."));
  readRequest(timeline.request);
  return { timeline, isLastLineTorn };
}

/** Undefined for anything that is not one of our events. */
function after(timeline: Timeline, event: unknown): Timeline | undefined {
  try {
    return reduce(timeline, event as SessionEvent);
  } catch {
    return undefined;
  }
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
