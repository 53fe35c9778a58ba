/** Checks one input of `check`, and fixes it if asked to. */
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import { type AnalysisOptions, analyze } from "../source/analysis";
import { fixAll } from "../source/apply-fixes";
import { LineAnalyzer } from "../source/json/lines";
import { FILE_EXTENSIONS, guessLanguage, isKimiFile, languageOfFile, mayHoldRequest } from "../source/languages";
import { MAX_CODE_MEGABYTES, checkSize } from "../source/limits";
import { analyzeUnnamed } from "../source/pasted/read";
import type { Configs } from "../workspace/config";
import { causeOf, decode } from "../workspace/files";
import type { Grammars } from "../workspace/grammars";
import { optionsFor } from "../workspace/imports";
import { PIECE_BYTES, blocksOf, bytesMayHoldRequest, lineAt, piecesMayHoldRequest } from "../workspace/lines";
import { Replacement } from "../workspace/replacement";
import type { Report } from "./report";
import { STDIN } from "./terminal";

export interface CheckRun {
  grammars: Grammars;
  configs: Configs;
  fix: { unsafe: boolean } | undefined;
  report: Report;
}

export interface Input {
  /** As it is printed. */
  file: string;
  absolute: string;
  /** The user gave its name. One that was only found in a folder need not be readable unless it looks relevant. */
  named: boolean;
}

const LARGE_FILE_BYTES = MAX_CODE_MEGABYTES * 1024 * 1024;

/** False for a file that the config ignores. */
export async function checkFile({ file, absolute, named }: Input, run: CheckRun): Promise<boolean> {
  const { config, ignores } = run.configs.forFile(absolute);
  if (ignores(absolute)) return false;
  const stats = fs.statSync(file);
  const language = languageOfFile(file);
  if (!language)
    throw new Error(t("This kind of file cannot be checked. Those that can end in: {0}.", FILE_EXTENSIONS.join(", ")));
  const isCode = language !== "json" && language !== "jsonl" && language !== "notebook";
  const kimiFile = isKimiFile(file);
  const isKnownToMatter = named || kimiFile;

  const pieces = () => fs.createReadStream(file, { highWaterMark: PIECE_BYTES });
  const isStreamed = language === "jsonl" || stats.size > LARGE_FILE_BYTES;
  if (isStreamed && !isKnownToMatter && !(await piecesMayHoldRequest(pieces()))) return true;
  if (language === "jsonl") {
    if (stats.size === 0 && stats.isFile()) throw new Error(t("It is empty."));
    const onDisk = (write: Write) => checkLines(file, pieces(), { config }, run, { size: stats.size, write });
    run.report.totals.fixed += await rewrite(file, stats, onDisk);
    return true;
  }

  checkSize(stats.size, isCode);
  const bytes = fs.readFileSync(file);
  if (!isKnownToMatter && !bytesMayHoldRequest(bytes)) return true;
  const { text, bom } = decode(bytes);
  if (isCode && named && !mayHoldRequest(text)) return true;
  const found = analyze(text, { ...(await optionsFor(run.grammars, language, absolute)), config, kimiFile });
  const { analysis, applied } = run.fix ? fixAll(found, run.fix) : { analysis: found, applied: 0 };
  try {
    if (applied > 0) await rewrite(file, stats, (write) => write(bom + analysis.text));
  } catch (error) {
    run.report.add(file, found);
    throw error;
  }
  run.report.totals.fixed += applied;
  run.report.add(file, analysis);
  if (named && language !== "json") run.report.noteUnparsedCode(file, analysis);
  return true;
}

/** It has no name, so its start tells its language. Findings in a pasted request refer to the JSON that it stands for. */
export async function checkStandardInput(run: CheckRun): Promise<boolean> {
  const { config } = run.configs.forFile(path.resolve(STDIN));
  const blocks = blocksOf(process.stdin)[Symbol.asyncIterator]();
  const head: Buffer[] = [];
  let length = 0;
  let isAsked = false;
  for (let next = await blocks.next(); !next.done; next = await blocks.next()) {
    head.push(next.value);
    checkSize((length += next.value.length), false);
    if (isAsked || length < PIECE_BYTES || head.length < 2) continue;
    isAsked = true;
    if (guessLanguage(Buffer.concat(head).toString()) !== "jsonl") continue;
    const all = async function* () {
      yield* head.splice(0);
      yield* { [Symbol.asyncIterator]: () => blocks };
    };
    await checkLines(STDIN, all(), { config }, run);
    return true;
  }

  const { text } = decode(Buffer.concat(head));
  const parserFor = run.grammars.parserFor.bind(run.grammars);
  run.report.add(STDIN, await analyzeUnnamed(text, parserFor, { config }));
  return true;
}

type Write = (content: string | Uint8Array) => void;

/** The file is only touched if `produce` writes something, and then gets all of it or none. */
async function rewrite<T>(file: string, asRead: fs.Stats, produce: (write: Write) => T | Promise<T>): Promise<T> {
  let replacement: Replacement | undefined;
  try {
    const result = await produce((content) => (replacement ??= new Replacement(file, asRead)).write(content));
    replacement?.commit();
    return result;
  } finally {
    replacement?.dispose();
  }
}

/** Streams JSON Lines, and counts the fixes. A line that needs no change is copied byte for byte, even a broken one. */
async function checkLines(
  file: string,
  pieces: AsyncIterable<Buffer>,
  options: AnalysisOptions,
  { fix, report }: CheckRun,
  onDisk?: { size: number; write: Write },
): Promise<number> {
  const analyzer = new LineAnalyzer(options);
  let line = 0;
  let position = 0;
  let applied = 0;
  let isRewriting = false;

  /** Returns the line's new text, if it was fixed. */
  function checkLine(bytes: Buffer): string | undefined {
    let decoded;
    try {
      decoded = decode(bytes);
    } catch (error) {
      report.unreadable(file, causeOf(error), { line, character: 0 });
      return undefined;
    }
    const found = analyzer.next(decoded.text);
    if (!found) return undefined;
    const fixed = fix && found.problems.length > 0 ? fixAll(found, fix) : undefined;
    report.add(file, fixed?.analysis ?? found, line);
    if (!fixed?.applied) return undefined;
    applied += fixed.applied;
    return decoded.bom + fixed.analysis.text;
  }

  for await (const block of blocksOf(pieces)) {
    const parts: Buffer[] = [];
    let copied = 0;
    for (let start = 0; start < block.length; line++) {
      const { end, next } = lineAt(block, start);
      const fixedLine = checkLine(block.subarray(start, end));
      if (fixedLine !== undefined) {
        parts.push(block.subarray(copied, start), Buffer.from(fixedLine));
        copied = end;
      }
      start = next;
    }
    if (onDisk && !isRewriting && parts.length > 0) {
      isRewriting = true;
      if (position > 0)
        for await (const piece of fs.createReadStream(file, { end: position - 1 })) onDisk.write(piece as Buffer);
    }
    if (isRewriting) onDisk?.write(Buffer.concat([...parts, block.subarray(copied)]));
    position += block.length;
    await report.flush();
    report.progress.update(() =>
      onDisk
        ? t("Checking line {0}, {1}% of the file…", line, Math.floor((100 * position) / onDisk.size))
        : t("Checking line {0}…", line),
    );
  }
  return applied;
}
