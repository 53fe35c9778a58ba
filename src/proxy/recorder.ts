/** Turns what the relay saw into the events of a watch. It takes one observation at a time, in their order. */
import { randomUUID } from "node:crypto";
import { t } from "@vscode/l10n";
import { excerpt, messageOf } from "../api/text";
import type { RuleLevels } from "../lint/rule";
import { KeyMask } from "../session/secrets";
import type { Aside, WatchEvent, WatchEventBody, WatchSettings } from "../timeline/watch/events";
import type { Watch } from "../timeline/watch/state";
import { Conversations } from "./conversations";
import { decodeWhole } from "./decode";
import { type Capacity, Ledger } from "./ledger";
import type { Observation, RequestSeen } from "./observation";
import { RecordedExchange } from "./recorded-exchange";
import { readWatchedRequest } from "./request";

export interface RecorderOptions extends WatchSettings {
  rules?: RuleLevels;
  capacity?: Capacity;
}

/** Is given the reason to refuse a request, or nothing, as soon as that is known and before the request is linted. */
export type Decide = (reason?: string) => void;

export class Recorder {
  private readonly ledger: Ledger;
  private readonly conversations: Conversations;
  private readonly open = new Map<number, RecordedExchange>();
  /** Requests whose body could not be read. Their status is still worth a line. */
  private readonly unread = new Map<number, Aside>();
  private now = Date.now();

  constructor(
    private readonly options: RecorderOptions,
    private readonly onEvent: (event: WatchEvent) => void,
  ) {
    const { title, upstream, url, enforce, limits, models, capacity } = options;
    this.ledger = new Ledger(capacity);
    this.conversations = new Conversations(this.ledger, this.emit);
    this.emit({ type: "began", id: randomUUID(), title, upstream, url, enforce, limits, models });
  }

  get watch(): Watch {
    return this.ledger.watch;
  }

  /** A fault costs the record of one exchange, and is itself recorded. */
  async see(observation: Observation, decide?: Decide): Promise<void> {
    const { id } = observation;
    this.now = observation.at;
    try {
      await this.take(observation, decide);
    } catch (error) {
      const mask = this.open.get(id)?.mask ?? new KeyMask(...("secrets" in observation ? observation.secrets : []));
      this.noteFault(t("An exchange passed through, but could not be recorded: {0}", mask.text(messageOf(error))));
      this.open.get(id)?.end({ how: "unread", detail: t("Kimi Lens met a fault.") }, this.now);
    }
    if (this.open.get(id)?.isSettled) this.open.delete(id);
  }

  noteFault(reason: string): void {
    this.emit({ type: "aside", aside: { kind: "fault", reason } });
  }

  stop(): void {
    this.now = Date.now();
    for (const exchange of this.open.values())
      exchange.end({ how: "unread", detail: t("The watch was stopped.") }, this.now);
    this.emit({ type: "stopped", requests: this.watch.requests });
  }

  private readonly emit = (body: WatchEventBody): void => {
    const event = { ...body, at: this.now };
    this.ledger.add(event);
    this.onEvent(event);
  };

  private async take(observation: Observation, decide: Decide | undefined): Promise<void> {
    const { id, at } = observation;
    const exchange = this.open.get(id);
    switch (observation.type) {
      case "request":
        return this.takeRequest(observation, decide);
      case "response":
        this.noteUnread(id, observation.status);
        return exchange?.respond(observation);
      case "data":
        return exchange?.read(observation.chunks, at);
      case "end":
        this.noteUnread(id, undefined);
        return exchange?.end(observation, at);
      case "other": {
        const { status, refusal, secrets } = observation;
        const mask = new KeyMask(...secrets);
        const [request, reason] = [excerpt(mask.text(observation.request), 200), refusal && mask.text(refusal)];
        return this.emit({ type: "aside", aside: { kind: reason ? "refused" : "passed", request, status, reason } });
      }
    }
  }

  private async takeRequest(seen: RequestSeen & { id: number; at: number }, decide: Decide | undefined): Promise<void> {
    const mask = new KeyMask(...seen.secrets);
    const bytes = await decodeWhole(seen.body, seen.encoding).catch(() => undefined);
    const request = readWatchedRequest(new TextDecoder().decode(bytes), mask);
    if (!request) {
      const reason = t("Its body is not a JSON object with messages, so it was not checked.");
      this.unread.set(seen.id, { kind: "passed", request: `POST ${excerpt(mask.text(seen.path), 200)}`, reason });
      return;
    }
    const exchange = new RecordedExchange(this.conversations, this.options, mask, request, seen);
    this.open.set(seen.id, exchange);
    exchange.begin(request, decide);
    this.conversations.makeRoom();
  }

  private noteUnread(id: number, status: number | undefined): void {
    const aside = this.unread.get(id);
    this.unread.delete(id);
    if (aside) this.emit({ type: "aside", aside: { ...aside, status } });
  }
}
