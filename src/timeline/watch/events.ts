/** What the proxy records. Journals store these, so a change here is a change of their format. */
import type { Failure } from "../../api/errors";
import type { GuardOptions } from "../../api/guard";
import type { ModelTable } from "../../api/models";
import type { Spending } from "../../api/usage";
import type { Severity } from "../../lint/rule";
import type { EventBody } from "../events";
import type { BodyPatch } from "./body";

export interface WatchSettings {
  title: string;
  upstream: string;
  /** The base URL that the agent is given. */
  url: string;
  enforce: boolean;
  /** Only what the user has set. */
  limits: Partial<GuardOptions>;
  /** The model table, if the config adds rows to it. */
  models?: ModelTable;
}

export interface WatchFinding {
  rule: string;
  severity: Severity;
  message: string;
  path: readonly (string | number)[];
}

/** Two versions of one text, cut down to the part where they begin to differ. */
export interface Versions {
  before: string;
  after: string;
}

/** Something that the client did to a reply before it sent it back. */
export interface Alteration extends Versions {
  kind:
    | "dropped-message"
    | "dropped-reasoning"
    | "cut-reasoning"
    | "changed-reasoning"
    | "changed-content"
    | "changed-id"
    | "changed-calls"
    | "mismerged";
  message: string;
}

/** The same body has been sent before. */
export interface Resend {
  /** The number of the earlier request. */
  of: number;
  /** How that one stood when this one came. */
  after: "failed" | "answered" | "open";
  /** The count that the SDK put into its retry header. */
  retry?: number;
  /** It begins a conversation, so it may as well come from another agent with the same prompt. */
  opens?: boolean;
}

export interface Sent {
  /** Counts the chat requests of the whole watch, from 1. */
  number: number;
  model: string;
  messages: number;
  /** The errors, and what else the conversation's previous request did not have. */
  findings: WatchFinding[];
  /** How many more findings the body has. */
  unlisted: number;
  /** `reply` is the number of the request that was answered, and `position` where the answer now stands. */
  altered?: { reply: number; position?: number; alterations: Alteration[] };
  resend?: Resend;
  /** Why the guard would stop here, or did. */
  pastLimit?: string;
}

export interface CacheBreak {
  /** The number of the request whose prefix could have been reused. */
  previous: number;
  lostTokens: number;
  costUsd?: number;
  /** Absent if the prefix is the same, so that the server let it go. */
  difference?: Versions & { place: string };
  idleSeconds: number;
}

/** A call that the model has made before, since the user last spoke. */
export interface Recurrence {
  name: string;
  count: number;
  /** The number of the request whose reply had it first. */
  first: number;
}

export interface Settled {
  number: number;
  /** `blocked` is by `--enforce`, and `unread` passed through but could not be recorded. */
  outcome: "answered" | "failed" | "hung-up" | "blocked" | "unread";
  status?: number;
  milliseconds: number;
  finishReason?: string;
  calls?: string[];
  spending?: Spending;
  failure?: Failure;
  /** For a request that the server refused: the finding that explains it, a known cause outside the rules, or neither. */
  explanation?: WatchFinding | "known" | "none";
  cacheBreak?: CacheBreak;
  recurrences?: Recurrence[];
}

/** Whatever belongs to no conversation. */
export interface Aside {
  kind: "passed" | "refused" | "fault";
  /** Such as `GET /v1/models`, never with a query. */
  request?: string;
  status?: number;
  reason?: string;
}

export type WatchEventBody =
  | ({ type: "began"; id: string } & WatchSettings)
  /** The patch is against the latest body of `base`. With `continues`, this is the next part of that long conversation. */
  | { type: "opened"; conversation: number; base?: number; continues?: boolean; patch: BodyPatch }
  /** The patch is against the conversation's latest body. */
  | { type: "sent"; conversation: number; patch: BodyPatch; sent: Sent }
  /** An event of a session, for the conversation's own timeline. */
  | { type: "step"; conversation: number; event: EventBody }
  | { type: "settled"; conversation: number; settled: Settled }
  | { type: "aside"; aside: Aside }
  /** All other conversations leave memory. This is not journalled, so a reopened journal has them all. */
  | { type: "kept"; conversations: number[] }
  | { type: "stopped"; requests: number };

export type WatchEvent = WatchEventBody & { at: number };
