import { t } from "@vscode/l10n";

/** Kimi takes a body of 100 MB; the rest is room for indentation. */
const MAX_JSON_MEGABYTES = 200;
export const MAX_CODE_MEGABYTES = 10;
export const MAX_NESTING = 500;

/** The input is past a stated limit, and was not checked. */
export class LimitError extends Error {}

export function checkNesting(depth: number): void {
  if (depth > MAX_NESTING) throw new LimitError(t("It is nested more than {0} levels deep.", MAX_NESTING));
}

export function checkSize(length: number, isCode: boolean): void {
  const limit = isCode ? MAX_CODE_MEGABYTES : MAX_JSON_MEGABYTES;
  if (length > limit * 1024 * 1024) throw new LimitError(t("It is larger than {0} MB.", limit));
}
