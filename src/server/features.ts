/** What the editor gets from a checked document. */
import { t } from "@vscode/l10n";
import type { CodeAction, CodeLens, Position, Range } from "vscode-languageserver";
import type { Target } from "../lint/target";
import { certainFault } from "../source/analysis";
import { provenFixes } from "../source/apply-fixes";
import { requestAt, runnableRequests, toRunnable } from "../source/runnable";
import type { Checked } from "./checker";
import { COMMANDS, type RequestsAtResult, type Status } from "./protocol";

const TARGET_ORDER: Target["kind"][] = ["kimi", "hosted", "unknown", "foreign"];
/** Each fix is proven by checking the fixed text, so a selection of the whole file gets the first few. */
const MOST_PROBLEMS_PER_REQUEST = 5;
const MOST_RUNNABLE = 200;

export function statusOf(uri: string, { analysis, error }: Checked): Status {
  const distinct = new Map(
    analysis?.requests.map(({ target }) => [target.kind + (target.model ?? ""), target] as const).reverse(),
  );
  const targets = [...distinct.values()].sort((a, b) => TARGET_ORDER.indexOf(a.kind) - TARGET_ORDER.indexOf(b.kind));
  return {
    uri,
    targets,
    error,
    canRun:
      analysis?.requests.some(({ target, body }) => target.kind !== "foreign" && body.messages !== undefined) ?? false,
  };
}

/** The fixes for what is under the cursor, or else for what is on its line. */
export function codeActionsAt({ analysis, convert }: Checked, range: Range, canSelect: boolean): CodeAction[] {
  if (!analysis) return [];
  const within = (area: Range) => {
    const { start, end } = convert.span(area);
    return analysis.problems.filter(({ span }) => span.start <= end && start <= span.end);
  };
  const exact = within(range);
  const problems =
    exact.length > 0
      ? exact
      : within({
          start: { line: range.start.line, character: 0 },
          end: { line: range.end.line, character: 2 ** 31 - 1 },
        });
  const actions = problems
    .slice(0, MOST_PROBLEMS_PER_REQUEST)
    .flatMap((problem) => provenFixes(analysis, problem).map((fix) => convert.codeAction(problem, fix, canSelect)));
  // The orphans of one run share their fix.
  return [...new Map(actions.toReversed().map((action) => [JSON.stringify(action.edit), action])).values()].reverse();
}

export function lensesOf(uri: string, { analysis, convert }: Checked): CodeLens[] {
  const lines = new Set<number>();
  return (analysis ? runnableRequests(analysis) : []).slice(0, MOST_RUNNABLE).flatMap((source) => {
    const { start } = convert.range(source.span());
    if (lines.has(start.line)) return [];
    lines.add(start.line);
    const lens = (title: string, command: string) => ({
      range: { start, end: start },
      command: { title, command, arguments: [uri, start] },
    });
    return [lens(`$(play)\u00a0${t("Run Kimi session")}`, COMMANDS.run), lens(t("Simulate"), COMMANDS.simulate)];
  });
}

export function requestsAt({ analysis, convert, config }: Checked, position: Position): RequestsAtResult {
  const all = analysis ? runnableRequests(analysis) : [];
  const fault = analysis && all.length > 0 ? certainFault(analysis) : undefined;
  const settings = { rules: analysis?.sessionRules ?? {}, defaultModel: config.defaultModel };
  if (fault)
    return {
      requests: [],
      ...settings,
      syntaxError: {
        line: convert.range({ start: fault.offset, end: fault.offset }).start.line + 1,
        message: fault.message,
      },
    };
  const underCursor = requestAt(all, convert.span({ start: position, end: position }).start);
  const offered = underCursor ? [underCursor] : all.slice(0, MOST_RUNNABLE);
  return {
    requests: offered.map((source) => ({ ...toRunnable(source), range: convert.range(source.span()) })),
    ...settings,
  };
}
