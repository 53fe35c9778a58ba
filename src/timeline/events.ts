/** Everything that happens in a session. Journals store these, so a change here is a change of their format. */
import type { Failure } from "../api/errors";
import type { BudgetStop, GuardOptions, Repeat, Verdict } from "../api/guard";
import type { AssistantMessage, Usage } from "../api/wire";
import type { RuleLevels } from "../lint/rule";
import type { Delta, StreamProblem } from "../stream/accumulator";

export interface Endpoint {
  baseUrl: string;
  simulated: boolean;
}

export type ResultSource = "lens" | "hand" | "command" | "twin" | "echo" | "refused";

/** Why a call waits for a person. */
export interface Question {
  /** The call's position in the reply. */
  call: number;
  /** `consent` is for a command, and `review` for a write that may already have been made. */
  needs: "result" | "consent" | "review";
  why: string;
}

export interface HeldFinding {
  rule: string;
  message: string;
}

/** Why no further request is being sent. From each of these the session can go on. */
export type Ending = { reason: string } & (
  | { kind: "completed" }
  | { kind: "aborted" }
  | { kind: "repeat"; repeat: Repeat }
  | ({ kind: "budget" } & BudgetStop)
  | { kind: "questions"; questions: Question[] }
  | { kind: "held"; findings: HeldFinding[] }
  | { kind: "failed"; failure: Failure }
);

export type EventBody =
  /** `request` is the file's JSON, `lens` included, as text so that no number is rounded. */
  | {
      type: "started";
      id: string;
      title: string;
      folder?: string;
      endpoint: Endpoint;
      request: string;
      guard: GuardOptions;
      rules?: RuleLevels;
    }
  | { type: "resumed"; endpoint: Endpoint; exempt?: string[] }
  | { type: "user"; content: string }
  | { type: "request" }
  | { type: "response"; status: number; requestId?: string }
  | { type: "deltas"; deltas: Delta[] }
  | {
      type: "reply";
      message: AssistantMessage;
      finishReason: string | null;
      usage: Usage | null;
      problems: StreamProblem[];
    }
  /** An attempt gave no usable reply. With `retryInMs`, the same request is sent again. */
  | { type: "attempt-failed"; failure: Failure; usage?: Usage; retryInMs?: number }
  /** On disk before the command starts. */
  | { type: "write"; call: number; idempotencyKey: string }
  | { type: "result"; call: number; content: string; source: ResultSource }
  | { type: "verdict"; verdict: Verdict }
  | { type: "ended"; ending: Ending };

/** `at` is in milliseconds since 1970. */
export type SessionEvent = EventBody & { at: number };

export type Outcome = "completed" | "stopped" | "needs-review" | "failed";

export const OUTCOMES: Record<Ending["kind"], Outcome> = {
  completed: "completed",
  aborted: "stopped",
  repeat: "stopped",
  budget: "stopped",
  questions: "needs-review",
  held: "failed",
  failed: "failed",
};
