/** The words of a command that sends a request, as bash, cmd or PowerShell would hand them over. */
import { parse } from "shell-quote";

const COMMAND = /^\s*(?:#[^\n]*\n\s*|export [^\n]*\n\s*)*(?:(?:PS )?\S*[$>%❯] *)?curl(?:\.exe)?\s/;
const POWERSHELL = /\bInvoke-(WebRequest|RestMethod)\b|^\s*(?:PS [^>\n]*> *)?curl(\.exe)?\s[^]*(`\r?\n|`")/i;

export function isCommand(text: string): boolean {
  return COMMAND.test(text) || POWERSHELL.test(text);
}

/** A variable stays as it is written, since its value is not ours to know. */
export function wordsOf(command: string): string[] {
  const text = command.replaceAll("\r\n", "\n");
  const forBash = /\^"|\^\n/.test(text) ? fromCmd(text) : POWERSHELL.test(text) ? fromPowerShell(text) : text;
  return parse(forBash, (name) => `$${name}`).filter((word) => typeof word === "string");
}

/** Once its carets are gone, cmd quotes as bash does, except that a dollar sign means nothing. */
function fromCmd(text: string): string {
  return text.replace(/\^\n\n?|\^(.)/g, (_, escaped?: string) => escaped ?? " ").replaceAll("$", "\\$");
}

/** Its escape is the backtick, and a backslash is an ordinary character. Single quotes protect both. */
function fromPowerShell(text: string): string {
  return text.replace(/'(?:[^']|'')*'|"(?:[^"`]|`[^]|"")*"|`\n/g, (part) => {
    if (part.startsWith("`")) return " ";
    const inner = part.slice(1, -1);
    const content = part.startsWith("'")
      ? inner.replaceAll("''", "'")
      : inner.replace(/`([^])|""|\$\(\[char\](\d+)\)/g, (_, escaped?: string, code?: string) =>
          code ? String.fromCharCode(Number(code)) : escaped === "n" ? "\n" : (escaped ?? '"'),
        );
    return `'${content.replaceAll("'", "'\\''")}'`;
  });
}
