/** What the extension needs to run, inspect or watch what a document holds. */
import { t } from "@vscode/l10n";
import type { CodeLens, Position } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { certainFault, certainFaults } from "../source/analysis";
import { MOST_RUNNABLE, overviewOf } from "../source/overview";
import { requestAt, runnableRequests, toRunnable } from "../source/runnable";
import type { Checked } from "./checker";
import { COMMANDS, type ClientUrl, type RequestsAtResult } from "./protocol";

export function lensesOf({ analysis, capture, map }: Checked, { uri }: TextDocument): CodeLens[] {
  const lens = (start: Position, title: string, command: string, ...args: unknown[]) => ({
    range: { start, end: start },
    command: { title, command, arguments: [uri, ...args] },
  });
  if (capture) return [lens({ line: 0, character: 0 }, `$(inspect)\u00a0${t("Inspect stream")}`, COMMANDS.inspect)];
  if (!analysis) return [];
  const lines = new Set<number>();
  return overviewOf(analysis)
    .runnable()
    .slice(0, MOST_RUNNABLE)
    .flatMap((span) => {
      const location = map.location(span);
      const { start } = location.range;
      if (location.uri !== uri || lines.has(start.line)) return [];
      lines.add(start.line);
      return [
        lens(start, `$(play)\u00a0${t("Run Kimi session")}`, COMMANDS.run, start),
        lens(start, t("Simulate"), COMMANDS.simulate, start),
      ];
    });
}

export function requestsAt(
  { analysis, map, config, error }: Checked,
  document: TextDocument,
  position: Position,
): RequestsAtResult {
  const { defaultModel, modelTable } = config;
  const settings = { rules: analysis?.sessionRules ?? {}, defaultModel, modelTable };
  if (!analysis) return { requests: [], error, ...settings };
  const all = runnableRequests(analysis);
  const lineOf = (offset: number) => map.location({ start: offset, end: offset }).range.start.line;
  // A broken line of JSON Lines spoils no other.
  const fault =
    analysis.options.language === "jsonl"
      ? certainFaults(analysis).find(({ offset }) => lineOf(offset) === position.line)
      : (all.length > 0 || analysis.options.kimiFile) && certainFault(analysis);
  if (fault)
    return { requests: [], syntaxError: { line: lineOf(fault.offset) + 1, message: fault.message }, ...settings };
  const underCursor = requestAt(all, map.offset(document, position));
  const offered = underCursor ? [underCursor] : all.slice(0, MOST_RUNNABLE);
  return {
    requests: offered.map((source) => ({ ...toRunnable(source), ...map.location(source.span()) })),
    ...settings,
  };
}

export function clientUrlsOf({ analysis, map }: Checked): ClientUrl[] {
  return (analysis?.clients?.() ?? []).map(({ span, edit, ...site }) => ({
    ...site,
    ...map.location(span),
    edit: edit && { ...map.location(edit.span), before: edit.before, after: edit.after },
  }));
}
