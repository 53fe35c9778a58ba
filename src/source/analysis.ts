/** One text, read and linted: its requests, and its findings with their places and fixes. */
import type { Fix } from "../lint/edits";
import type { RuleLevels, Severity } from "../lint/rule";
import type { Surroundings } from "../lint/target";
import type { CodeParser } from "./code/parser";
import type { Config } from "./config";
import { analyzeDocument } from "./document";
import { type Embedding, lift } from "./embedding";
import type { JsonMemory } from "./json/data";
import { analyzeLines } from "./json/lines";
import { type Language, looksLikeJsonLines } from "./languages";
import { analyzeProgram } from "./notebook/cells";
import { analyzeNotebook } from "./notebook/file";
import type { Span } from "./origin";
import type { Overview } from "./overview";
import type { ReadImport, Reading, SourceRequest, SyntaxFault } from "./reading";
import type { WholeText } from "./whole-text";
import type { TextEdit } from "./write/entries";
import type { WrittenFix } from "./write/write-fix";

export interface AnalysisOptions extends Pick<Surroundings, "kimiFile" | "forced"> {
  /** Without it, the text is in the parser's language, or JSON if there is no parser. */
  language?: Language;
  parser?: CodeParser;
  /** Kept from one version of a document to the next, so that only the JSON around an edit is parsed again. */
  jsonMemory?: JsonMemory;
  /** Without it, whatever is imported is unknown. */
  readImport?: ReadImport;
  /** Its fixtures are often wrong on purpose, so only what it really sends is judged. */
  testFile?: boolean;
  config?: Config;
  /** Keeps integers above 2^53 whole, for a request that will be sent. */
  exact?: boolean;
  /** The text is one line of JSON Lines. */
  isLine?: boolean;
  /** The text is the content of a JSON string, and this is what the JSON around it names. */
  outer?: Pick<Surroundings, "url" | "models">;
  /** The text is the cells of a notebook, with this between them. */
  cellBreak?: string;
  /** The text is an excerpt of this program. */
  wholeText?: WholeText;
}

export interface Problem {
  rule: string;
  severity: Severity;
  message: string;
  span: Span;
  related: { span: Span; message: string }[];
  /** Where the item at fault is put into a list. A constant can be put into several, each of which needs a fix. */
  places: Set<number | undefined>;
  /** The fixes that can be written into this text, preferred first. */
  fixes(): WrittenFix[];
  /** The same fixes, not yet written. Only in intact JSON, where no gap, branch or scope can stand in their way. */
  dataFixes?: () => Fix[];
  /** In an `.ipynb` file, where a notebook's editor shows it. Both count from 1. */
  inNotebook?: { cell: number; line: number };
  /** The part of the text in which it was found, if that part is analysed on its own. */
  inner?: { analysis: Analysis; problem: Problem; embedding: Embedding };
}

export interface Analysis {
  text: string;
  options: AnalysisOptions;
  requests: SourceRequest[];
  /** In text order. */
  problems: Problem[];
  /** In JSON Lines, the first of each broken line. */
  syntaxFaults: SyntaxFault[];
  clients?: Reading["clients"];
  ties?: Reading["ties"];
  /** Set if it is known without `requests`, which then take a reading of the whole text. */
  overview?: Overview;
  /** In text order. */
  comments(): Span[];
  /** The levels for a session from this text: the config's, with every rule that a comment ignores switched off. */
  sessionRules: RuleLevels;
}

/** The text has no byte order mark. Throws a `LimitError` past the limits of size and nesting. */
export function analyze(text: string, options: AnalysisOptions = {}): Analysis {
  const { language, parser, cellBreak } = options;
  if (parser && !text.includes("\n") && text.includes("\r")) return analyzeWithCarriageReturns(text, options);
  if (language === "notebook") return analyzeNotebook(text, options);
  if (cellBreak !== undefined) return analyzeProgram(text, cellBreak, options);
  // Data sets are often JSON Lines under the name of JSON.
  if (language === "jsonl" || (!parser && !options.kimiFile && looksLikeJsonLines(text)))
    return analyzeLines(text, options);
  return analyzeDocument(text, options);
}

/** Python and editors end a line at a lone carriage return. The grammars and the writer do not. */
function analyzeWithCarriageReturns(text: string, options: AnalysisOptions): Analysis {
  const analysis = analyze(text.replaceAll("\r", "\n"), options);
  const edit = (inner: TextEdit) => ({ ...inner, text: inner.text.replaceAll("\n", "\r") });
  return { ...analysis, ...lift(analysis, { span: (span) => span, edit }), text, options };
}

/** JSON has no valid form that we cannot read, so a syntax error in it is certain. In code, our grammar may be at fault. */
export function certainFaults({ syntaxFaults }: Analysis): SyntaxFault[] {
  return syntaxFaults.filter(({ certain }) => certain);
}

export function certainFault(analysis: Analysis): SyntaxFault | undefined {
  return certainFaults(analysis)[0];
}
