/** An `.ipynb` file. Its code stands in JSON strings, usually one for each line, and findings and edits are placed there. */
import { t } from "@vscode/l10n";
import { type Data, isList, isObject, valueAt } from "../../lint/data";
import type { Analysis, AnalysisOptions } from "../analysis";
import { type Embedding, lift } from "../embedding";
import { lastAtOrBefore } from "../offsets";
import { escaped, offsetsInString } from "../json/strings";
import { type JsonData, readJsonData } from "../json/data";
import { checkSize } from "../limits";
import type { Span } from "../origin";
import { type CellSpan, analyzeCells } from "./cells";

interface CodeCell {
  /** Among all cells. */
  index: number;
  /** Its `source` is one string, or a list of them. */
  isList: boolean;
  pieces: string[];
}

export function analyzeNotebook(text: string, options: AnalysisOptions): Analysis {
  checkSize(text.length, false);
  const json = readJsonData(text, {});
  const { data, syntaxFaults } = json;
  const cells = syntaxFaults.length === 0 && isInPython(data) ? codeCellsOf(data) : [];
  const sources = cells.map(({ pieces }) => pieces.join(""));
  const { analysis, placeOf } = analyzeCells(sources, options);
  for (const problem of analysis.problems) {
    const { cell, start } = placeOf(problem.span);
    const line = sources[cell]?.slice(0, start).split("\n").length ?? 1;
    problem.inNotebook = { cell: (cells[cell]?.index ?? 0) + 1, line };
  }
  const lifted = lift(analysis, inNotebook(text, json, cells, placeOf));
  return { ...analysis, ...lifted, text, options, syntaxFaults: [...syntaxFaults, ...lifted.syntaxFaults] };
}

function isInPython(notebook: Data): boolean {
  const language =
    valueAt(notebook, ["metadata", "language_info", "name"]) ??
    valueAt(notebook, ["metadata", "kernelspec", "language"]);
  return typeof language !== "string" || /python|^$/i.test(language);
}

function codeCellsOf(notebook: Data): CodeCell[] {
  const cells = valueAt(notebook, ["cells"]);
  if (!isList(cells)) throw new Error(t("It is not a notebook of format 4: it has no list of cells."));
  return cells.flatMap((cell, index): CodeCell[] => {
    if (!isObject(cell) || cell.cell_type !== "code") return [];
    const { source = [] } = cell;
    const pieces = isList(source) ? source : [source];
    if (!pieces.every((piece) => typeof piece === "string"))
      throw new Error(t("The source of cell {0} is not text.", index + 1));
    return pieces.length > 0 ? [{ index, isList: isList(source), pieces: [...pieces] }] : [];
  });
}

function inNotebook(text: string, json: JsonData, cells: CodeCell[], placeOf: (span: Span) => CellSpan): Embedding {
  const locators = new Map<number, CellLocator>();
  const locatorOf = (index: number) => {
    const cell = cells[index];
    const locator = locators.get(index) ?? (cell && new CellLocator(text, json, cell));
    if (locator) locators.set(index, locator);
    return locator;
  };
  return {
    span(inner) {
      const { cell, start, end } = placeOf(inner);
      const locator = locatorOf(cell);
      return locator ? { start: locator.offsetOf(start), end: locator.offsetOf(end, end > start) } : { start, end };
    },
    edit(inner) {
      const { cell, start, end } = placeOf(inner);
      const locator = locatorOf(cell);
      return locator && { start: locator.offsetOf(start), end: locator.offsetOf(end), text: locator.write(inner.text) };
    },
  };
}

class CellLocator {
  private readonly starts: number[];
  private readonly inPieces: ((offset: number) => number)[] = [];

  constructor(
    private readonly text: string,
    private readonly json: JsonData,
    private readonly cell: CodeCell,
  ) {
    let next = 0;
    this.starts = cell.pieces.map(({ length }) => (next += length) - length);
  }

  /** Between two strings, it is the start of the second, or with `isEnd` the end of the first. */
  offsetOf(offset: number, isEnd = false): number {
    const index = lastAtOrBefore(this.starts, isEnd ? offset - 1 : offset);
    const inPiece = (this.inPieces[index] ??= offsetsInString(this.text, this.literal(index)));
    return inPiece(offset - (this.starts[index] ?? 0));
  }

  /** New code for the inside of a string. In a list, each line break ends one string and begins the next. */
  write(code: string): string {
    if (!this.cell.isList) return escaped(code);
    const { start } = this.literal(0);
    const spacing = /\r?\n[ \t]*$/.exec(this.text.slice(Math.max(0, start - 100), start))?.[0] ?? "";
    return code.split("\n").map(escaped).join(`\\n",${spacing}"`);
  }

  private literal(index: number): Span {
    const path = ["cells", this.cell.index, "source"];
    return this.json.originOf(this.cell.isList ? [...path, index] : path)?.span ?? { start: 0, end: 0 };
  }
}
