/** Everything that happens in a session. Journals store these, so events and fields are added but never changed. */
import type { Failure } from "../api/errors";
import type { BudgetStop, GuardOptions, Repeat, SelfRepeat, Verdict } from "../api/guard";
import type { JsonObject } from "../api/json";
import type { Model } from "../api/models";
import type { AssistantMessage, Usage } from "../api/wire";
import type { RuleLevels } from "../lint/rule";
import type { Delta, StreamProblem } from "../stream/accumulator";

export interface Endpoint {
  baseUrl: string;
  simulated: boolean;
}

/** Where a session comes from. */
export interface Origin {
  title: string;
  /** Where its commands and MCP servers run. */
  folder?: string;
  /** The place of the request, for reading it again. `line` and `character` count from 0. */
  source?: { uri: string; line?: number; character?: number };
  rules?: RuleLevels;
  /** The config's model table. Only the rows that differ from the built-in ones are kept. */
  models?: readonly Model[];
}

export type ResultSource =
  | "lens"
  | "hand"
  | "command"
  | "mcp"
  /** An identical call in the same reply made the write. */
  | "twin"
  /** The user chose the result of an earlier write. */
  | "reused"
  | "edited"
  | "echo"
  /** The tool did not run. */
  | "refused"
  /** A write was started, and the session went on without learning what it did. */
  | "unknown"
  /** The user's own agent sent it. */
  | "agent";

/** Exactly what would be started. An approval is for all of this, and for nothing else. */
export interface Launch {
  kind: "command" | "mcp";
  /** The tool's or the server's name in `lens`. */
  name: string;
  command: readonly [string, ...string[]];
  folder: string;
  /** The variables that the file sets. */
  env: Readonly<Record<string, string>>;
  /** The arguments would be made up by the simulator, which takes a consent of its own. */
  simulated: boolean;
}

/** Why a call waits for a person. `Session.answer` settles any of them. */
export interface Question {
  /** The call's position in the reply. */
  call: number;
  /**
   * `result`: nothing answers this tool. `consent`: its command is not approved. `held`: writes are being held.
   * `review`: the write may already have been made.
   */
  needs: "result" | "consent" | "held" | "review";
  why: string;
  /** With `consent`. */
  launch?: Launch;
  /** With `review`: the earlier write. Without a `result`, its outcome is unknown and there is nothing to reuse. */
  earlier?: { round: number; callId: string; result?: string };
}

export interface HeldFinding {
  rule: string;
  message: string;
}

export interface McpTool {
  /** As the server knows it. */
  name: string;
  /** The name that the model sees instead, because the server's own is not valid or is taken. */
  alias?: string;
  description?: string;
  parameters?: JsonObject;
  readOnly: boolean;
  /** Kimi would refuse the whole request for this tool, so it is left out. */
  disabled?: HeldFinding;
}

export interface McpServer {
  name: string;
  tools: McpTool[];
}

/** A change that the user made to an entry. Everything after that entry is dropped, but its writes are remembered. */
export type Edit =
  /** Drops the round too, so that it is asked for again. On a user's turn, it keeps the turn. */
  | { kind: "again" }
  | { kind: "result"; call: number; content: string }
  | { kind: "user"; content: string }
  /** Calls whose arguments change are answered afresh. `arguments` is by the call's position. */
  | { kind: "reply"; content?: string; reasoning?: string; arguments?: Readonly<Record<number, string>> };

/** Why no further request is being sent. From each of these the session can go on. */
export type Ending = { reason: string } & (
  | { kind: "completed" }
  /** The user stopped it, or its process ended. */
  | { kind: "aborted" }
  | { kind: "repeat"; repeat: Repeat }
  | ({ kind: "budget" } & BudgetStop)
  | { kind: "questions"; questions: Question[] }
  /** MCP servers that are not approved. */
  | { kind: "consent"; launches: Launch[] }
  /** An MCP server did not start. `detail` is the end of its error output. */
  | { kind: "server-failed"; server: string; detail?: string }
  | { kind: "held"; findings: HeldFinding[] }
  /** The answer does not fit the request's `json_schema`. It is in the history all the same. */
  | { kind: "invalid-output" }
  | { kind: "failed"; failure: Failure }
);

export type EventBody =
  /** `request` is the file's JSON, `lens` included, as text so that no number is rounded. */
  | (Origin & { type: "started"; id: string; model?: string; endpoint: Endpoint; request: string; guard: GuardOptions })
  | { type: "resumed"; endpoint: Endpoint; exempt?: string[] }
  | { type: "user"; content: string }
  /** `entry` is a position in the timeline's entries. */
  | { type: "edited"; entry: number; edit: Edit }
  /** The session begins again with another request, and remembers its writes. */
  | { type: "restarted"; request: string; guard: GuardOptions }
  | { type: "hold-writes"; on: boolean }
  /** What the MCP servers offer, from here on. */
  | { type: "servers"; servers: McpServer[] }
  | { type: "request" }
  | { type: "response"; status: number; requestId?: string }
  | { type: "deltas"; deltas: Delta[] }
  | { type: "self-repeat"; repeat: SelfRepeat }
  | {
      type: "reply";
      message: AssistantMessage;
      finishReason: string | null;
      usage: Usage | null;
      problems: StreamProblem[];
    }
  /** An attempt gave no usable reply. With `retryInMs`, the same request is sent again. */
  | { type: "attempt-failed"; failure: Failure; usage?: Usage; retryInMs?: number }
  /** The answer was checked against the request's `json_schema`. */
  | { type: "output"; problem?: string }
  /** A tool that only reads is about to start. */
  | { type: "read"; call: number; executionId: string }
  /** On disk before the tool starts. */
  | { type: "write"; call: number; idempotencyKey: string; executionId?: string }
  | { type: "result"; call: number; content: string; source: ResultSource }
  | { type: "verdict"; verdict: Verdict }
  /** `rounds` is there so that a list of journals need only read their last lines. */
  | { type: "ended"; ending: Ending; rounds?: number };

/** `at` is in milliseconds since 1970. */
export type SessionEvent = EventBody & { at: number };

export type Outcome = "completed" | "stopped" | "needs-review" | "failed";

export const OUTCOMES: Record<Ending["kind"], Outcome> = {
  completed: "completed",
  aborted: "stopped",
  repeat: "stopped",
  budget: "stopped",
  questions: "needs-review",
  consent: "needs-review",
  "server-failed": "failed",
  held: "failed",
  "invalid-output": "failed",
  failed: "failed",
};

/** Equal for two launches only if one approval covers both. */
export function launchId({ command, folder, env, simulated }: Launch): string {
  return JSON.stringify([command, folder, Object.entries(env).sort(([a], [b]) => (a < b ? -1 : 1)), simulated]);
}

/** What has to be approved before the session can go on from this ending. */
export function launchesOf(ending: Ending | undefined): Launch[] {
  if (ending?.kind === "consent") return ending.launches;
  return ending?.kind === "questions" ? ending.questions.flatMap(({ launch }) => launch ?? []) : [];
}
