/** What every command needs from the terminal. */
import { type ParseArgsConfig, parseArgs, styleText } from "node:util";
import { t } from "@vscode/l10n";
import { messageOf } from "../api/text";

export const EXIT = { fine: 0, problem: 1, unusable: 2 } as const;
export const STDIN = "-";

/** Bad usage or unreadable input. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

export function parseCommand<
  Options extends NonNullable<ParseArgsConfig["options"]>,
  Format extends string = "text" | "json",
>(args: string[], options: Options, formats = ["text", "json"] as readonly string[] as readonly Format[]) {
  try {
    const parsed = parseArgs({
      args,
      allowPositionals: true,
      options: { ...options, format: { type: "string", default: "text" } } as const,
    });
    const { format } = parsed.values as { format: Format };
    if (!formats.includes(format))
      throw new Error(t('--format takes one of {0}, not "{1}".', formats.join(", "), format));
    return { ...parsed, format, json: format === "json" };
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

/** Text from a file or a model must not be able to drive the terminal. */
export function inert(text: string): string {
  return text.replace(/\r\n|[^\P{Cc}\n\t]/gu, (control) => (control === "\r\n" ? "\n" : "\uFFFD"));
}

export function paint(format: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(format, inert(text)) : inert(text);
}

export function complain(message: string): void {
  process.stderr.write(`kimi-lens: ${inert(message)}\n`);
}
