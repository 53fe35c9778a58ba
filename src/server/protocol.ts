/** What the language server and the extension say to each other beyond the standard protocol. */
import type { Position, Range } from "vscode-languageserver";
import type { RuleLevels } from "../lint/rule";
import type { Target } from "../lint/target";
import type { Runnable } from "../source/runnable";

export interface InitializationOptions {
  /** The client has the commands below. Other editors get no lenses that they could not run. */
  editorCommands?: boolean;
  translations?: Record<string, string>;
  checkedAsKimi?: string[];
}

export const COMMANDS = {
  run: "kimiLens.runSession",
  simulate: "kimiLens.simulateSession",
  select: "kimiLens.selectPlaceholders",
} as const;

/** From the server, after each check. */
export const STATUS = "kimiLens/status";
export interface Status {
  uri: string;
  /** The distinct targets of the file's requests, those that are checked first. */
  targets: Target[];
  /** Why the file was not checked. */
  error?: string;
  canRun: boolean;
}

/** From the client, with every document that is to be checked as Kimi. */
export const CHECK_AS_KIMI = "kimiLens/checkAsKimi";

export const REQUESTS_AT = "kimiLens/requestsAt";
export interface RequestsAtParams {
  uri: string;
  position: Position;
}

export interface RequestsAtResult {
  /** The one under the cursor, or else all that the file has. */
  requests: (Runnable & { range: Range })[];
  /** Set for JSON with a syntax error, from which nothing is run. */
  syntaxError?: { line: number; message: string };
  rules: RuleLevels;
  defaultModel?: string;
}

export const CLIENT_URLS = "kimiLens/clientUrls";
/** A place where code makes a client, or calls the API by itself. */
export interface ClientUrl {
  range: Range;
  /** As written, or else its default. It may end in `/chat/completions`. */
  url?: string;
  /** The environment variable that the code reads for it. */
  variable?: string;
  /** The code gives no URL, so it is the SDK that reads `variable`. */
  implicit?: boolean;
  /** To send it elsewhere, replace the range with `before`, the URL and `after`. */
  edit?: { range: Range; before: string; after: string };
}
