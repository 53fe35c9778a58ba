/** What a reader makes of a text. */
import type { DataObject, Path } from "../lint/data";
import type { Severity, Subject } from "../lint/rule";
import type { Surroundings } from "../lint/target";
import type { ClientSite } from "./code/clients";
import type { CodeParser } from "./code/parser";
import type { Ties } from "./code/ties";
import type { Embedding } from "./embedding";
import type { Origin, Span } from "./origin";
import type { WrittenFix } from "./write/write-fix";

export interface SourceRequest extends Subject {
  /** The request with nothing assumed about its unknowns. This is what a session would send. */
  body: DataObject;
  /** In code: the options of an SDK, such as `timeout`, which are written beside the body and are no part of it. */
  omitted?: string[];
  /** It is only a model and its sampling settings, and cannot be run. */
  isSettings?: boolean;
  span(): Span;
  origin(path: Path): Origin | undefined;
}

export interface SyntaxFault {
  offset: number;
  message: string;
  /** The file is certainly at fault, and not our grammar. */
  certain?: boolean;
  /** The text may be valid, but is past a limit. The message is a whole sentence. */
  isLimit?: boolean;
}

/** A finding about code itself, such as a mistake in a tool loop, as opposed to one about the data of a request. */
export interface CodeFinding {
  rule: string;
  severity: Severity;
  message: string;
  span: Span;
  related?: { span: Span; message: string }[];
  /** Findings of these rules within these spans describe the same mistake, and are dropped. */
  replaces?: { rule: string; span: Span }[];
  /** Preferred first. It may be called after the parser has moved on to another text. */
  fixes?: () => CodeFix[];
}

/** The edits do not overlap. Unless it says otherwise, the first fix of a finding is preferred. */
export type CodeFix = Pick<WrittenFix, "title" | "safe" | "edits"> & Partial<WrittenFix>;

export interface ImportedFile {
  /** The same for every specifier that leads to this file. */
  id: string;
  text: string;
  /** It has the importer's grammar, and is not the importer's parser, so that both trees can be in use at once. */
  parser: CodeParser;
}

/**
 * Takes a module as an import names it: `./config.js` or `../lib` in JavaScript, and `.config`, `..lib.tools` or `config`
 * in Python. Undefined for a package, and for a file that is missing or cannot be read.
 */
export type ReadImport = (specifier: string) => ImportedFile | undefined;

/** A JSON string that holds JSON, as logs and HTTP recordings have for a request's body. */
export interface JsonString {
  content: string;
  embedding: Embedding;
  around: Pick<Surroundings, "url" | "models">;
}

export interface Reading {
  requests: SourceRequest[];
  findings?: CodeFinding[];
  strings?: JsonString[];
  /** In Python: the start of the line where an import can be added. */
  importOffset?: number;
  /** In code: where the host of its requests is chosen. */
  clients?: () => ClientSite[];
  /** In code: what makes one of its statements depend on another, besides using what the other declares. */
  ties?: () => Ties;
  syntaxFaults: SyntaxFault[];
  /** In text order. */
  comments(): Span[];
}
