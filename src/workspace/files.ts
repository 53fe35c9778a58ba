import { getSystemErrorMap } from "node:util";
import { t } from "@vscode/l10n";
import { messageOf } from "../api/text";

export interface FileText {
  text: string;
  /** Kept apart, so that columns are counted without it and a fix can put it back. */
  bom: string;
}

const UTF_8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Throws on bytes that are not UTF-8, which a fix could not write back unchanged. */
export function decode(bytes: Uint8Array): FileText {
  return withoutBom(UTF_8.decode(bytes));
}

export function withoutBom(text: string): FileText {
  return text.startsWith("\uFEFF") ? { text: text.slice(1), bom: "\uFEFF" } : { text, bom: "" };
}

/** The cause of a failure, without the system call and the path that Node adds. */
export function causeOf(error: unknown): string {
  const { code, errno } = error as NodeJS.ErrnoException;
  if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") return t("It is not UTF-8 text. Save it as UTF-8.");
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? messageOf(error);
}
