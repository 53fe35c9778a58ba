/** What the relay tells the recorder. It is plain data, because the two run on different threads. */

export interface RequestSeen {
  type: "request";
  /** Without the query. */
  path: string;
  body: Uint8Array[];
  encoding?: string;
  /** Whatever in the headers and the query may be a key, so that it can be masked wherever else it turns up. */
  secrets: string[];
  /** Requests on one connection are likelier to come from one agent. */
  connection: number;
  /** From the `openai` SDKs: their count of retries, and the helper that made the request. */
  retry?: number;
  helper?: string;
}

export interface ResponseSeen {
  type: "response";
  status: number;
  contentType?: string;
  encoding?: string;
  requestId?: string;
}

export interface EndSeen {
  type: "end";
  /** `cut` is by the upstream, and `hung-up` by the client. `unread` passes on, but is no longer being copied. */
  how: "whole" | "cut" | "hung-up" | "unreachable" | "unread";
  detail?: string;
}

/** A request that was not read, because it is no chat request or never left this machine. */
export interface OtherSeen {
  type: "other";
  request: string;
  secrets: string[];
  status?: number;
  refusal?: string;
}

export type Sight = RequestSeen | ResponseSeen | { type: "data"; chunks: Uint8Array[] } | EndSeen | OtherSeen;

/** `id` names the exchange. */
export type Observation = Sight & { id: number; at: number };

export interface Observer {
  see(observation: Observation): void;
  /** Takes the place of `see` for a request that waits. Resolves with the reason to refuse it, if there is one. */
  judge(observation: Observation): Promise<string | undefined>;
}

/** Kimi takes no larger body. A larger one is passed on unread. */
export const MOST_BODY_BYTES = 100 * 1024 * 1024;
