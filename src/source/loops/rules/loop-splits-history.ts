import { t } from "@vscode/l10n";
import type { Cut, Trace } from "../flow/trace";
import { holdsResults, listIn } from "../flow/values";
import { type LoopRule, onEveryPath } from "../rule";

export const loopSplitsHistory: LoopRule = {
  id: "loop-splits-history",
  check({ traces }) {
    const cuts = traces.flatMap((trace) => cutsThatCount(trace).map((cut) => ({ trace, cut })));
    // A path that looks at the messages may move the cut, or mend what it left.
    const careful = new Set(traces.filter(({ inspectsMessages }) => inspectsMessages).map(({ entry }) => entry));
    return onEveryPath(
      cuts,
      ({ cut }) => cut.span.start,
      ({ trace, cut }) =>
        careful.has(trace.entry)
          ? undefined
          : {
              severity: "warning" as const,
              message: t(
                'This cuts the history by position, which can part a tool result from its call. Kimi then answers 400 "tool_call_id is not found". Cut at a user message.',
              ),
              span: cut.span,
            },
    );
  },
};

function cutsThatCount({ sends, kept }: Trace): Cut[] {
  const sent = sends.filter(({ route }) => route === "direct").flatMap(({ cuts }) => cuts);
  return [...sent, ...kept.flatMap(({ cuts = [] }) => cuts)].filter(meetsToolTurns);
}

/** A history that outlives the function has tool turns the next time that it is cut. */
function meetsToolTurns({ hadResults, source }: Cut): boolean {
  return hadResults || holdsResults(listIn(source.home?.read()));
}
