/** All that passes between the extension and the panel's page. The extension owns the state; the page draws it. */
import type { SessionEvent } from "./events";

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

export type SessionMessage = SessionEvent;

export type SessionAction =
  | { type: "stop" }
  | { type: "say"; content: string }
  | { type: "answer"; call: number; content: string }
  | { type: "go-on"; exempt?: string[]; sendAnyway?: boolean }
  | { type: "restart" }
  | { type: "set-key" };
