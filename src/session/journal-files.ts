/** Finds, reads and deletes journals, without taking them from whoever writes them. */
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { parse as parseTolerantly } from "jsonc-parser";
import { isRecord, tryParse } from "../api/json";
import { OUTCOMES, type Outcome, type SessionEvent } from "../timeline/events";
import { reduce } from "../timeline/reducer";
import type { Timeline } from "../timeline/state";
import {
  type JournalHeader,
  type JournalLines,
  interruption,
  parseHeader,
  parseLines,
  sessionIn,
} from "./journal-format";
import { isLocked, lock } from "./journal-lock";

export interface JournalSummary {
  path: string;
  kind: "session" | "watch";
  title: string;
  /** Empty if it is not known. */
  model: string;
  simulated: boolean;
  startedAt: number;
  modifiedAt: number;
  /** Both are absent while the session runs, and after a crash. A recording counts its requests. */
  rounds?: number;
  outcome?: Outcome;
  inUse: boolean;
}

const HEAD_BYTES = 4096;
const TAIL_BYTES = 4096;

/** Makes the folder if need be. It ignores itself in git, since a journal holds whole conversations. */
export function newJournalPath(folder: string): string {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const gitignore = path.join(folder, ".gitignore");
  if (!fs.statSync(gitignore, { throwIfNoEntry: false })?.size) fs.writeFileSync(gitignore, "*\n");
  const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
  return path.join(folder, `${time}-${randomUUID().slice(0, 8)}.jsonl`);
}

export function readJournalLines(file: string): JournalLines {
  return parseLines(fs.readFileSync(file));
}

/** A session that a crash cut short is given an ending. */
export function readJournal(file: string): {
  header: JournalHeader;
  events: SessionEvent[];
  timeline: Timeline;
  inUse: boolean;
} {
  const parsed = readJournalLines(file);
  const { events, timeline } = sessionIn(parsed);
  const read = { header: parsed.header, events, timeline, inUse: isLocked(file) };
  if (timeline.ending || read.inUse) return read;
  const ended = interruption(timeline);
  return { ...read, events: [...events, ended], timeline: reduce(timeline, ended) };
}

/** The latest first. It reads only the two ends of each file, and leaves out what is no journal. */
export function listJournals(folder: string): JournalSummary[] {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  const locks = names.filter((name) => name.endsWith(".lock"));
  return names
    .filter((name) => name.endsWith(".jsonl"))
    .flatMap((name) => {
      try {
        return summaryOf(path.join(folder, name), locks);
      } catch {
        return [];
      }
    })
    .sort((a, b) => b.modifiedAt - a.modifiedAt);
}

/** Throws if it is in use. */
export function deleteJournal(file: string): void {
  const unlock = lock(file);
  try {
    fs.rmSync(file, { force: true });
  } finally {
    unlock();
  }
}

function summaryOf(file: string, locks: string[]): JournalSummary {
  const descriptor = fs.openSync(file, "r");
  try {
    const { size, mtimeMs, birthtimeMs } = fs.fstatSync(descriptor);
    const read = (start: number, length: number) => {
      const buffer = Buffer.alloc(length);
      return new TextDecoder().decode(buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, start)));
    };
    const [headerLine = "", firstLine = ""] = read(0, HEAD_BYTES).split(/\n\s*/);
    const { kind = "session" } = parseHeader(headerLine);
    // The line holds the whole request, so only its start has been read.
    const first = parseTolerantly(firstLine) as Record<string, unknown>;
    const last = tryParse(lastLine(read, size));
    const { ending, rounds = isRecord(last) ? last.requests : undefined } = isRecord(last) ? last : {};
    return {
      path: file,
      kind,
      title: typeof first.title === "string" ? first.title : path.basename(file),
      model: typeof first.model === "string" ? first.model : "",
      simulated: isRecord(first.endpoint) && first.endpoint.simulated === true,
      startedAt: typeof first.at === "number" ? first.at : birthtimeMs || mtimeMs,
      modifiedAt: mtimeMs,
      rounds: typeof rounds === "number" ? rounds : undefined,
      outcome: Object.entries(OUTCOMES).find(([name]) => isRecord(ending) && name === ending.kind)?.[1],
      inUse: isLocked(file, locks),
    };
  } finally {
    fs.closeSync(descriptor);
  }
}

function lastLine(read: (start: number, length: number) => string, size: number): string {
  for (let length = Math.min(TAIL_BYTES, size); ; length = Math.min(length * 8, size)) {
    const lines = read(size - length, length)
      .split("\n")
      .slice(length === size ? 0 : 1);
    // The switch can be thrown after the session has ended.
    const last = lines.findLast((line) => line.trim() !== "" && !line.startsWith('{"type":"hold-writes"'));
    if (last !== undefined || length === size) return last ?? "";
  }
}
