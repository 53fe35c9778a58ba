import { t } from "@vscode/l10n";
import type { LoopRule } from "../rule";

export const loopRepairsArguments: LoopRule = {
  id: "loop-repairs-arguments",
  check: ({ traces }) =>
    traces
      .flatMap(({ repairs }) => repairs)
      .map((span) => ({
        severity: "warning",
        message: t(
          "Repaired arguments are a guess: a call that was cut off would run with part of its input. Answer it with the parse error, so that the model calls again.",
        ),
        span,
      })),
};
