/** What passes between the extension and the page of a watch. */
import type { WatchEvent } from "./events";
import type { Watch } from "./state";

/** A way to get the agent's traffic to the proxy. */
export interface Setup {
  /** The environment variable that the user's code takes its base URL from. */
  variable?: string;
  /** Where the one-line edit goes, such as `agent.py:12`, and whether it has been made. */
  edit?: { place: string; made: boolean };
}

export type ToWatch =
  /** Events follow on from it. */
  { type: "state"; watch: Watch } | { type: "setup"; setup: Setup } | WatchEvent;

export type FromWatch =
  | { type: "open-body"; request: number; json: string; path?: readonly (string | number)[] }
  | { type: "compare"; request: number; received: string; sent: string }
  | { type: "open-terminal" }
  | { type: "export-journal" }
  | { type: "toggle-edit" }
  | { type: "stop-watching" };

/** Every OpenAI client reads these, also one that has an OpenAI key. So they are set only on request. */
export function isOpenAiVariable(name: string): boolean {
  return /^OPENAI_/i.test(name);
}
