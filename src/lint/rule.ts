import { t } from "@vscode/l10n";
import type { Model } from "../api/models";
import { excerpt } from "../api/text";
import type { Chain } from "./chain/model";
import { type Data, type DataObject, type Path, Unknown, isList, isObject } from "./data";
import type { Fix } from "./edits";
import type { SchemaFault } from "./schema/model";
import type { Target } from "./target";
import type { DeclaredTool } from "./tools";

export type Severity = "error" | "warning" | "hint";

/** By rule id, the levels that a user has set. */
export type RuleLevels = Readonly<Record<string, Severity | "off" | undefined>>;

/** How much of a conversation the `messages` list is. */
export interface Extent {
  /** Whether other messages may come before the first. */
  start: "closed" | "open";
  /** `sent`: it goes out as it is. `bare`: it is a list on its own. `open`: other messages may follow. */
  end: "sent" | "bare" | "open";
}

export const WHOLE_REQUEST: Extent = { start: "closed", end: "sent" };

export interface Subject {
  /** A bare list is given as `{ messages }` or `{ tools }`. */
  request: DataObject;
  extent: Extent;
  target: Target;
  /** Its text holds a syntax error, so a key that seems absent or a piece that seems an item may be neither. */
  damaged?: boolean;
}

export interface RuleContext extends Subject {
  chain: Chain;
  tools: DeclaredTool[];
  /** The row that parameters are judged by. A retired model has none, since its id is the one mistake. */
  model: Model | undefined;
  /** Whether the model thinks in this request. Undefined if that is not certain. */
  thinks: boolean | undefined;
  /** The faults of every schema, found on first use and shared by the rules about schemas. */
  schemaFaults?: SchemaFault[];
}

export interface Location {
  path: Path;
  /** Points at the key, not at its value. */
  key?: boolean;
  /** The list item whose position is at fault. If it is written as a reference, that reference is pointed at. */
  item?: Path;
}

export interface Report {
  severity: Severity;
  message: string;
  at: Location;
  related?: { at: Location; message: string }[];
  /** Preferred first. Built on demand, because most findings are never fixed. */
  fixes?: () => Fix[];
}

export interface Finding extends Report {
  rule: string;
}

export type Reporter = (report: Report) => void;

export interface Rule {
  id: string;
  /** What it finds, in one line. A function, since translations are loaded after the rules. */
  summary(): string;
  /** Whose requests it judges: any in the Chat Completions shape, a Kimi model's on any host, or those to Moonshot. */
  scope: "any" | "kimi-model" | "moonshot";
  check(context: RuleContext, report: Reporter): void;
}

/** A value as a message names it: a string in quotes, an unknown by its expression. */
export function show(value: Data | undefined): string {
  if (value instanceof Unknown) return `\`${excerpt(value.expression).replace(/^`|`$/g, "")}\``;
  if (typeof value === "string") return `"${excerpt(value)}"`;
  return typeof value === "object" || value === undefined ? '""' : String(value);
}

/** Like `show`, for a value whose JSON type may be the mistake. */
export function showAny(value: Data): string {
  if (value === null) return "null";
  if (isList(value)) return t("an array");
  return isObject(value) ? t("an object") : show(value);
}
