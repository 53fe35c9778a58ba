/** The code cells of a notebook, read from top to bottom as one Python program. */
import type { Analysis, AnalysisOptions } from "../analysis";
import { analyzeDocument } from "../document";
import { lift } from "../embedding";
import { lastAtOrBefore } from "../offsets";
import type { Span } from "../origin";
import type { TextEdit } from "../write/entries";
import { withoutMagics } from "./magics";

export interface CellSpan extends Span {
  /** Its position among the cells that were given. */
  cell: number;
}

export interface CellAnalysis {
  /** Of the whole program. No fix in it changes a magic, or has an edit that leaves its cell. */
  analysis: Analysis;
  offsetOf: (cell: number, offset: number) => number;
  /** The cell in which a span of the program starts, and the part of the span that lies in it. */
  placeOf: (span: Span) => CellSpan;
  /** The cells of this analysis, or of one that fixes have made from it. */
  textsOf: (analysis: Analysis) => string[];
}

/** `options` has the parser for Python. */
export function analyzeCells(cells: readonly string[], options: AnalysisOptions): CellAnalysis {
  const eol = cells.some((cell) => cell.includes("\r\n")) ? "\r\n" : "\n";
  // Python takes a form feed for white space.
  let mark = "\f";
  while (cells.some((cell) => cell.includes(mark))) mark += mark;
  const cellBreak = eol + mark + eol;
  const { starts, placeOf } = layOut(cells, cellBreak);
  return {
    analysis: analyzeProgram(cells.join(cellBreak), cellBreak, { ...options, language: "python", cellBreak }),
    offsetOf: (cell, offset) => (starts[cell] ?? 0) + offset,
    placeOf,
    textsOf: ({ text }) => (cells.length === 0 ? [] : text.split(cellBreak)),
  };
}

export function analyzeProgram(text: string, cellBreak: string, options: AnalysisOptions): Analysis {
  const cells = text.split(cellBreak);
  const python = cells.map(withoutMagics).join(cellBreak);
  const { starts, placeOf } = layOut(cells, cellBreak);
  const edit = ({ start, end, text: replacement }: TextEdit): TextEdit | undefined => {
    const place = placeOf({ start, end });
    const base = starts[place.cell] ?? 0;
    // Removing the last line of a cell takes a line break that the cell does not have.
    const beyond = text.slice(base + place.end, end);
    const staysInCell = base + place.start === start && /^(\r?\n)?$/.test(beyond);
    const kept = { start, end: base + place.end, text: beyond ? replacement.replace(/\r?\n$/, "") : replacement };
    const isPython = text.slice(kept.start, kept.end) === python.slice(kept.start, kept.end);
    // Nor may anything be added to the line of a magic, which would take it for an argument.
    const followsMagic = text[start - 1] !== python[start - 1] && !/^\r?\n/.test(replacement);
    return staysInCell && isPython && !followsMagic && !replacement.includes("\f") ? kept : undefined;
  };
  const analysis = analyzeDocument(python, { ...options, cellBreak: undefined });
  return { ...analysis, ...lift(analysis, { span: (span) => span, edit }), text, options };
}

function layOut(cells: readonly string[], cellBreak: string): { starts: number[]; placeOf: CellAnalysis["placeOf"] } {
  let next = 0;
  const starts = cells.map(({ length }) => (next += length + cellBreak.length) - length - cellBreak.length);
  const placeOf = ({ start, end }: Span): CellSpan => {
    const cell = Math.max(0, lastAtOrBefore(starts, start));
    const within = (offset: number) => Math.min(offset - (starts[cell] ?? 0), cells[cell]?.length ?? 0);
    return { cell, start: within(start), end: within(end) };
  };
  return { starts, placeOf };
}
