/** A journal for a bug report. It opens like any other, and cannot be resumed. */
import { isRecord } from "../../api/json";
import type { Delta } from "../../stream/accumulator";
import type { WatchEvent } from "../../timeline/watch/events";
import { withoutSplices } from "../../timeline/watch/whole-texts";
import { parseLines } from "../journal-format";
import { Redactor } from "./redactor";

type Line = Record<string, unknown>;

/** The journal's own words, which no pattern of the user's may change. */
const VOCABULARY = new Set([
  "outcome",
  "type",
  "kind",
  "role",
  "needs",
  "action",
  "budget",
  "rule",
  "severity",
  "finishReason",
]);

/** Throws on a bad pattern, and on a damaged line, which could hide anything. A torn last line is left out. */
export function redactJournal(text: string, patterns: readonly string[] = []): string {
  const redactor = new Redactor(patterns);
  const { header, lines: written } = parseLines(new TextEncoder().encode(text));
  const lines = header.kind === "watch" ? (withoutSplices(written as WatchEvent[]) as Line[]) : written;
  // A first pass learns the values that only their place gives away, wherever in the journal that is.
  redactValue(lines, redactor);
  for (const pieces of streamsIn(lines)) redactStream(pieces, redactor);
  const redacted = lines.map((line) => redactValue(line, redactor));
  return [{ ...header, redacted: true }, ...redacted].map((line) => `${JSON.stringify(line)}\n`).join("");
}

function redactValue(value: unknown, redactor: Redactor): unknown {
  if (typeof value === "string") return redactor.text(value);
  if (Array.isArray(value)) return value.map((item) => redactValue(item, redactor));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => {
      const isOwnWord =
        typeof member === "string" && (VOCABULARY.has(key) || (key === "source" && value.type === "result"));
      return [
        key,
        isOwnWord || key === "deltas" ? member : (redactor.field(key, member) ?? redactValue(member, redactor)),
      ];
    }),
  );
}

/** One fragment's share of a text that was streamed. */
interface Piece {
  owner: Partial<Record<Piece["key"], string>>;
  key: "reasoning" | "content" | "arguments" | "id" | "name" | "sentId" | "sentName";
}

/** An address or a key is nearly always split over fragments, so each streamed text is redacted whole. */
function streamsIn(lines: Line[]): Piece[][] {
  const streams: Piece[][] = [];
  const open = new Map<unknown, Map<string, Piece[]>>();
  for (const line of lines) {
    // A recording wraps the events of many conversations, whose streams interleave.
    const event = isRecord(line.event) ? line.event : line;
    if (event.type === "request" || event.type === "sent" || !open.has(line.conversation))
      open.set(line.conversation, new Map());
    const add = (name: string, piece: Piece) => {
      if (piece.owner[piece.key] === undefined) return;
      const own = open.get(line.conversation);
      const pieces = own?.get(name) ?? [];
      if (pieces.push(piece) === 1) streams.push(pieces);
      own?.set(name, pieces);
    };
    for (const delta of Array.isArray(event.deltas) ? (event.deltas as Delta[]) : []) {
      add("reasoning", { owner: delta, key: "reasoning" });
      add("content", { owner: delta, key: "content" });
      for (const call of delta.calls ?? []) {
        add(String(call.slot), { owner: call, key: "arguments" });
        for (const key of ["id", "name", "sentId", "sentName"] as const)
          if (call[key]) streams.push([{ owner: call, key }]);
      }
    }
  }
  return streams;
}

/** The fragments keep their number, their order and, but for the last, their lengths. */
function redactStream(pieces: Piece[], redactor: Redactor): void {
  const redacted = redactor.text(pieces.map(({ owner, key }) => owner[key]).join(""));
  let start = 0;
  for (const [position, { owner, key }] of pieces.entries()) {
    const end = position === pieces.length - 1 ? Infinity : start + (owner[key]?.length ?? 0);
    owner[key] = redacted.slice(start, end);
    start = end;
  }
}
