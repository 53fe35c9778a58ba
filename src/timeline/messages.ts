/** All that passes between the extension and the panel's page. The extension owns the state; the page draws it. */
import type { SessionEvent } from "./events";

export interface ToPage {
  type: "events";
  events: SessionEvent[];
}

export type FromPage =
  | { type: "ready" }
  | { type: "stop" }
  | { type: "say"; content: string }
  | { type: "answer"; call: number; content: string }
  | { type: "go-on"; exempt?: string[]; sendAnyway?: boolean }
  | { type: "restart" }
  | { type: "set-key" }
  | { type: "open-rule"; rule: string };
