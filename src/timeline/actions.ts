/** All that passes between the extension and the panel's page. The extension owns the state; the page draws it. */
import type { Reply, StreamProblem } from "../stream/accumulator";
import type { CallFragment } from "../stream/calls";
import type { Edit, Launch, SessionEvent } from "./events";

export type { CallFragment, StreamProblem };

/** What a panel shows. Each has a root of its own in the page, and its own messages and actions. */
export type ViewName = "session" | "capture" | "watch";

export type ToPage<Message> =
  /** `restore` is what the editor hands back after a reload, to find the same source again. */
  { messages: Message[]; restore?: string } | { settled: number; accepted: boolean };

export interface FromPage<Action> {
  action: Action | CommonAction;
  /** Comes back as `settled`. */
  ticket: number;
}

/** What the page keeps in the editor's own storage. */
export interface PageState {
  restore?: string;
  drafts?: Record<string, string>;
}

/** Served for every view. */
export type CommonAction = { type: "ready" } | { type: "open-rule"; rule: string } | { type: "copy"; text: string };

/** What the page has to know about a session that is no event of it. */
export interface Circumstances {
  type: "circumstances";
  /** Commands and MCP servers can be approved. */
  trusted: boolean;
  /** The request can be read again from its file. */
  hasSource: boolean;
  /** That file can take a `lens.tools`. */
  canSaveResults: boolean;
  /** Another window or process has the journal, so this panel only looks on. */
  inUseElsewhere: boolean;
  /** Says what the code gives its request and this run does not. */
  leftOut?: string;
}

export type SessionMessage = SessionEvent | Circumstances;

/** Each of these sets the session going. */
export type Step =
  | { type: "say"; content: string }
  | { type: "answer"; call: number; content: string }
  | { type: "decide"; call: number; decision: "run" | "reuse" | "skip" }
  | { type: "go-on"; exempt?: string[]; sendAnyway?: boolean }
  /** The launches are those that the page showed, so that nothing else is approved. */
  | { type: "approve"; launches: Launch[]; remember: boolean }
  | { type: "edit"; entry: number; edit: Edit }
  | { type: "set-key" };

export type SessionAction =
  | Step
  | { type: "stop" }
  | { type: "restart" }
  | { type: "hold-writes"; on: boolean }
  | { type: "save-result"; tool: string; content: string }
  | { type: "export-round"; entry: number }
  | { type: "export-journal" }
  | { type: "open-past" }
  | { type: "manage-trust" };

export interface InspectedCapture {
  name: string;
  reply: Reply;
  /** In order of arrival. */
  fragments: CallFragment[];
  /** `line` counts from 0. */
  problems: { message: string; severity: "error" | "warning"; line: number }[];
}

export type CaptureMessage = InspectedCapture | { name: string; error: string };

export interface CaptureAction {
  type: "reveal";
  line: number;
}
