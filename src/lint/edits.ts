/** A fix is a list of edits to data. Every path refers to the request as it was before the fix. */
import { t } from "@vscode/l10n";
import type { Path } from "./data";

/** The value found at a path, written the way it is written there, so that a variable stays a variable. */
export class Copy {
  constructor(
    readonly path: Path,
    /** Written instead where that expression cannot be repeated. */
    readonly otherwise?: NewValue,
  ) {}
}

/** A copy whose original the same fix takes away. So its text can go over as it is, comments and effects included. */
export class Moved extends Copy {}

/** A string that the user has to replace. The editor selects it. */
export class Placeholder {
  constructor(readonly text: string) {}
}

export type NewValue = null | boolean | number | string | Copy | Placeholder | NewValue[] | { [key: string]: NewValue };

export type Side = "before" | "after";

export type Edit =
  | { op: "insert"; side: Side; anchor: Path; values: NewValue[] }
  | { op: "move"; side: Side; anchor: Path; items: Path[] }
  | { op: "remove"; path: Path }
  /** Replaces a value in this one place, or adds the key. */
  | { op: "set"; path: Path; value: NewValue }
  /** Replaces a value where it is defined, so that every use of a constant follows. */
  | { op: "redefine"; path: Path; value: NewValue }
  | { op: "rename"; path: Path; key: string }
  | { op: "stringify"; path: Path };

export interface Fix {
  title: string;
  /** Certainly keeps the meaning, so it may run without being chosen. */
  safe: boolean;
  edits: Edit[];
}

/** A fix that the user has to choose. */
export function fix(title: string, ...edits: Edit[]): Fix {
  return { title, safe: false, edits };
}

export const remove = (path: Path): Edit => ({ op: "remove", path });
export const set = (path: Path, value: NewValue): Edit => ({ op: "set", path, value });
export const rename = (path: Path, key: string): Edit => ({ op: "rename", path, key });

export function removeKey(path: Path): Fix {
  return fix(t("Remove {0}", String(path.at(-1))), remove(path));
}
