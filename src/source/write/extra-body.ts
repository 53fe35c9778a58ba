/** The Python SDK takes a field that it does not know only inside `extra_body`. */
import type { Path } from "../../lint/data";
import { KIMI_ONLY_FIELDS } from "../code/python/sdk";
import type { Container, Entry } from "../origin";
import type { SourceRequest } from "../reading";
import type { EntryEditor } from "./entries";
import type { Dialect } from "./print";

export function belongsInExtraBody([key, inner]: Path, source: SourceRequest, dialect: Dialect): boolean {
  const root = source.origin([]);
  const isForSdk = root?.isSdkCall || root?.literal?.dialect === "keywords" || source.origin(["extra_body"]);
  return dialect === "python" && inner === undefined && KIMI_ONLY_FIELDS.has(String(key)) && Boolean(isForSdk);
}

/** An `extra_body` that is written in place, and has had all its members removed. */
export function emptiedExtraBody(
  source: SourceRequest,
  entries: EntryEditor,
): { literal: Container; entry: Entry } | undefined {
  const { literal, entry, span, definition } = source.origin(["extra_body"]) ?? {};
  if (!literal || !entry || span?.start !== definition?.start) return undefined;
  const isEmptied = literal.entries.length > 0 && literal.entries.every((each) => entries.isRemoved(each));
  return isEmptied ? { literal, entry } : undefined;
}
