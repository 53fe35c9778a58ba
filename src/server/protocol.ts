/** What the language server and the extension say to each other beyond the standard protocol. */
import type { Location, Position, Range } from "vscode-languageserver";
import type { ModelTable } from "../api/models";
import type { RuleLevels } from "../lint/rule";
import type { Target } from "../lint/target";
import type { Runnable } from "../source/runnable";

export interface InitializationOptions {
  /** The client has the commands below. Other editors get no lenses that they could not run. */
  editorCommands?: boolean;
  translations?: Record<string, string>;
  checkedAsKimi?: string[];
}

export const SOURCE = "kimi-lens";
export const FIX_ALL = "source.fixAll.kimi-lens";

export const COMMANDS = {
  run: "kimiLens.runSession",
  simulate: "kimiLens.simulateSession",
  inspect: "kimiLens.inspectCapture",
  select: "kimiLens.selectPlaceholders",
  rulePage: "kimiLens.openRulePage",
  save: "kimiLens.saveConfig",
} as const;

/** From the server, after each check. */
export const STATUS = "kimiLens/status";
export interface Status {
  /** Of a document, or of a whole notebook. */
  uri: string;
  /** The distinct targets of the file's requests, those that are checked first. */
  targets: Target[];
  /** Why the file was not checked. */
  error?: string;
  canRun: boolean;
}

/** From the client, with every document and notebook that is to be checked as Kimi. */
export const CHECK_AS_KIMI = "kimiLens/checkAsKimi";

export interface DocumentParams {
  uri: string;
}

/** Waits for the check of the document as it is now. */
export const SUMMARY = "kimiLens/summary";
export interface Summary extends Status {
  /** Where the first of the gravest findings is. */
  worst?: Range;
}

export const REQUESTS_AT = "kimiLens/requestsAt";
export interface RequestsAtParams extends DocumentParams {
  position: Position;
}

export interface RequestsAtResult {
  /** The one under the cursor, or else all that the file has. In a notebook, they may be in other cells. */
  requests: (Runnable & Location)[];
  /** Set for JSON with a syntax error, from which nothing is run. */
  syntaxError?: { line: number; message: string };
  /** Why the file could not be read. */
  error?: string;
  rules: RuleLevels;
  defaultModel?: string;
  modelTable?: ModelTable;
}

/** Takes `{ text }`, and gives the request in it as a `Pasted`, or null. */
export const READ_PASTED = "kimiLens/readPasted";

/** Publishes the findings of every file in the workspace's folders. It can be cancelled. */
export const CHECK_WORKSPACE = "kimiLens/checkWorkspace";
export interface WorkspaceResult {
  files: number;
  findings: Record<"error" | "warning" | "hint", number>;
  /** Files and folders that could not be checked. The log names them. */
  failures: number;
}

export const WORKSPACE_PROGRESS = "kimiLens/workspaceProgress";
export interface WorkspaceProgress {
  done: number;
  total: number;
}

export const CLIENT_URLS = "kimiLens/clientUrls";
/** A place where code makes a client, or calls the API by itself. In a notebook, it may be in another cell. */
export interface ClientUrl extends Location {
  /** As written, or else its default. It may end in `/chat/completions`. */
  url?: string;
  /** The environment variable that the code reads for it. */
  variable?: string;
  /** The code gives no URL, so it is the SDK that reads `variable`. */
  implicit?: boolean;
  /** To send it elsewhere, replace the range with `before`, the URL and `after`. */
  edit?: Location & { before: string; after: string };
}
