/** A journal for a bug report. It opens like any other, and cannot be resumed. */
import { t } from "@vscode/l10n";
import { isRecord, tryParse } from "../../api/json";
import type { Delta } from "../../stream/accumulator";
import { Redactor } from "./redactor";

type Line = Record<string, unknown>;

/** The journal's own words, which no pattern of the user's may change. */
const VOCABULARY = new Set([
  "format",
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
  // A first pass learns the values that only their place gives away, wherever in the journal that is.
  for (const line of linesOf(text)) redactValue(line, redactor);
  const [header, ...events] = linesOf(text);

  for (const pieces of streamsIn(events)) redactStream(pieces, redactor);
  const redacted = events.map((event) => redactValue(event, redactor));
  return [{ ...header, redacted: true }, ...redacted].map((line) => `${JSON.stringify(line)}\n`).join("");
}

function linesOf(text: string): Line[] {
  const lines = text.replace(/^\uFEFF/, "").split("\n");
  return lines.flatMap((line, index) => {
    const value = tryParse(line);
    if (isRecord(value)) return [value];
    if (line.trim() === "" || (index > 0 && index === lines.length - 1)) return [];
    throw new Error(t("Line {0} is damaged.", index + 1));
  });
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
function streamsIn(events: Line[]): Piece[][] {
  const streams: Piece[][] = [];
  const open = new Map<unknown, Map<string, Piece[]>>();
  for (const event of events) {
    if (event.type === "request" || !open.has(event.conversation)) open.set(event.conversation, new Map());
    const add = (name: string, piece: Piece) => {
      if (piece.owner[piece.key] === undefined) return;
      const own = open.get(event.conversation);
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
