/** What the events of a watch fold into. Each conversation is a timeline, like any session. */
import { DEFAULT_GUARD, type GuardOptions } from "../../api/guard";
import { NOTHING_SPENT, type Spending } from "../../api/usage";
import type { Timeline } from "../state";
import { type Body, type BodyPatch, patchBody } from "./body";
import type { Aside, Sent, Settled, WatchSettings } from "./events";

export interface Exchange {
  /** Its round's position among the entries of the timeline. */
  entry: number;
  patch: BodyPatch;
  sent: Sent;
  settled?: Settled;
}

export interface Conversation {
  id: number;
  /** The earlier part of the same conversation. */
  continues?: number;
  opening: Body;
  latest: Body;
  exchanges: readonly Exchange[];
  timeline: Timeline;
}

export interface Watch extends WatchSettings {
  id: string;
  conversations: readonly Conversation[];
  /** The latest few. */
  asides: readonly Aside[];
  requests: number;
  total: Spending;
  /** How many conversations have left memory. */
  forgotten: number;
  stopped: boolean;
}

export const EMPTY_WATCH: Watch = {
  id: "",
  title: "",
  upstream: "",
  url: "",
  enforce: false,
  limits: {},
  conversations: [],
  asides: [],
  requests: 0,
  total: NOTHING_SPENT,
  forgotten: 0,
  stopped: false,
};

/** The proxy changes no request, so it reminds nobody, and a budget counts only if the user has set it. */
export function guardOf(limits: Partial<GuardOptions>): GuardOptions {
  return { ...DEFAULT_GUARD, maxRounds: Infinity, maxSeconds: Infinity, maxCostUsd: Infinity, ...limits, remindAt: [] };
}

export function bodyOf({ opening, exchanges }: Conversation, request: number): Body {
  return exchanges
    .filter(({ sent }) => sent.number <= request)
    .reduce((body, { patch }) => patchBody(body, patch), opening);
}
