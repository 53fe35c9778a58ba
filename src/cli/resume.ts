/** The flags of `run --resume` that stand in for the panel's buttons. */
import { t } from "@vscode/l10n";
import type { Decision, Session } from "../session/session";
import type { Ending } from "../timeline/events";
import type { Timeline } from "../timeline/state";
import { UsageError } from "./terminal";

export const WAYS_ON = {
  result: { type: "string" },
  "run-again": { type: "boolean" },
  reuse: { type: "boolean" },
  skip: { type: "boolean" },
  exempt: { type: "string", multiple: true },
  "send-anyway": { type: "boolean" },
} as const;

type Flags = { result?: string; exempt?: string[] } & Partial<
  Record<"run-again" | "reuse" | "skip" | "send-anyway", boolean>
>;
type SetGoing = (session: Session) => Promise<Ending>;

/** Throws on flags that cannot go together. What it returns throws if they do not fit the way the session ended. */
export function chosenWayOn(flags: Flags, isResuming: boolean): (past: Timeline) => SetGoing {
  const [flag, second] = Object.keys(WAYS_ON).filter((name) => flags[name as keyof Flags] !== undefined);
  if (flag !== undefined && !isResuming) throw new UsageError(t("--{0} goes with --resume.", flag));
  if (flag !== undefined && second !== undefined) throw new UsageError(t("Give either --{0} or --{1}.", flag, second));
  const { result, exempt } = flags;
  const decision: Decision | undefined = flags["run-again"]
    ? "run"
    : flags.reuse
      ? "reuse"
      : flags.skip
        ? "skip"
        : undefined;

  return ({ ending }) => {
    if (result === undefined && !decision)
      return (session) => session.goOn({ exempt, sendAnyway: flags["send-anyway"] });
    // A flag answers one question, and only one that the user has been shown.
    const [question] = ending?.kind === "questions" ? ending.questions : [];
    if (!question) throw new UsageError(t("No call is waiting for --{0}. Resume without it first.", flag ?? ""));
    if (decision === "reuse" && question.earlier?.result === undefined)
      throw new UsageError(t("There is no earlier result to reuse. Give one with --result."));
    if (decision === "run" && question.needs === "result")
      throw new UsageError(t("The waiting call has no command to run. Give its result with --result."));
    return (session) =>
      decision ? session.decide(question.call, decision) : session.answer(question.call, result ?? "");
  };
}
