/** A session together with its journal. One that was only opened holds no lock, until the user has it go on. */
import fs from "node:fs";
import { t } from "@vscode/l10n";
import { messageOf } from "../../api/text";
import type { ChatRequest } from "../../api/wire";
import { Journal } from "../../session/journal";
import { readJournal } from "../../session/journal-files";
import { Session } from "../../session/session";
import type { Connection } from "../../session/transport";
import type { Launch, Origin, SessionEvent } from "../../timeline/events";
import { reduce, reduceAll } from "../../timeline/reducer";
import { EMPTY_TIMELINE, type Timeline } from "../../timeline/state";

export interface Listeners {
  approves: (launch: Launch) => boolean;
  onEvent: (event: SessionEvent) => void;
  /** The events were read anew, since another process has or had the journal. */
  onReread: () => void;
  onError: (error: unknown) => void;
}

const REREAD_MS = 1000;

export class JournaledSession {
  events: SessionEvent[] = [];
  inUseElsewhere = false;
  private asRead = { timeline: EMPTY_TIMELINE, size: 0 };
  private held: { journal: Journal; session: Session } | undefined;
  private rereading: NodeJS.Timeout | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    readonly path: string,
    private readonly listeners: Listeners,
  ) {}

  get timeline(): Timeline {
    return this.session?.timeline ?? this.asRead.timeline;
  }

  /** Undefined while the journal is only looked at. */
  get session(): Session | undefined {
    return this.held?.session;
  }

  /** For an export. The session's own timeline may hold the key, which its events have masked. */
  get maskedTimeline(): Timeline {
    return reduceAll(EMPTY_TIMELINE, this.events);
  }

  start(request: ChatRequest, origin: Origin, connection: Connection): void {
    const session = this.hold(Journal.create(this.path), connection, EMPTY_TIMELINE);
    this.follow(session, session.start(request, origin));
  }

  /** Throws if the journal is no longer as it was shown, since the user's choice was made on that. */
  goOn(connection: Connection, step: (session: Session) => Promise<unknown>): void {
    const session = this.session ?? this.reopen(connection);
    session.options.connection = connection;
    this.follow(session, step(session));
  }

  read(): void {
    const { size } = fs.statSync(this.path);
    const { events, timeline, inUse } = readJournal(this.path);
    const hasChanged = size !== this.asRead.size || inUse !== this.inUseElsewhere;
    const wasShown = this.events.length > 0;
    [this.events, this.inUseElsewhere, this.asRead] = [events, inUse, { timeline, size }];
    // After a reload, the window's previous extension host may not have let go of it yet.
    if (inUse) this.rereading = setTimeout(() => this.reread(), REREAD_MS);
    if (wasShown && hasChanged) this.listeners.onReread();
  }

  /** Resolves when no tool's process is left and the journal is free. */
  close(): Promise<void> {
    clearTimeout(this.rereading);
    const { held } = this;
    return (this.closing ??= held ? held.session.close().finally(() => held.journal.close()) : Promise.resolve());
  }

  private reread(): void {
    try {
      this.read();
    } catch (error) {
      this.listeners.onError(error);
    }
  }

  private reopen(connection: Connection): Session {
    const shown = this.asRead.size;
    clearTimeout(this.rereading);
    this.read();
    if (this.asRead.size !== shown)
      throw new Error(t("The session has gone on elsewhere. The panel now shows how it stands."));
    const { journal, timeline } = Journal.reopen(this.path);
    return this.hold(journal, connection, timeline);
  }

  private hold(journal: Journal, connection: Connection, timeline: Timeline): Session {
    const onEvent = (event: SessionEvent) => {
      this.tell(event);
      journal.append(event);
    };
    const session = new Session({ connection, approves: this.listeners.approves, onEvent }, timeline);
    this.held = { journal, session };
    return session;
  }

  private tell(event: SessionEvent): void {
    this.events.push(event);
    if (!this.closing) this.listeners.onEvent(event);
  }

  /** A session that breaks off, as on a full disk, must not seem to run for ever. */
  private follow(session: Session, running: Promise<unknown>): void {
    running.catch((error: unknown) => {
      if (session.timeline.ending) return this.listeners.onError(error);
      const ended: SessionEvent = {
        type: "ended",
        at: Date.now(),
        ending: { kind: "aborted", reason: messageOf(error) },
      };
      session.timeline = reduce(session.timeline, ended);
      this.tell(ended);
    });
  }
}
