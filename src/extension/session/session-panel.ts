/** One session in one panel: what each of the page's actions does to it. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { ChatRequest } from "../../api/wire";
import type { Session } from "../../session/session";
import type { Connection } from "../../session/transport";
import type { Circumstances, SessionAction, SessionMessage, Step } from "../../timeline/actions";
import type { Origin } from "../../timeline/events";
import { EMPTY_TIMELINE, type Timeline } from "../../timeline/state";
import type { PanelHost } from "../panel-host";
import { showError } from "../plain-text";
import { Approvals } from "./approvals";
import type { Connections } from "./connections";
import { exportJournal, exportRound } from "./exports";
import { JournaledSession } from "./journaled-session";
import { newJournalPath } from "./journals";
import { canSaveResults, saveResult, sourceOf } from "./source-file";

export type SessionHost = PanelHost<SessionMessage, SessionAction>;

export interface PreparedRun {
  request: ChatRequest;
  origin: Origin;
  connection: Connection;
  leftOut: string | undefined;
}

export interface PanelOwner {
  context: vscode.ExtensionContext;
  connections: Connections;
  /** Reads the request from its file again. */
  runAgain(panel: SessionPanel, simulate: boolean): Promise<void>;
  onClosed(panel: SessionPanel): void;
}

const HOLD_WRITES = "holdWrites";

export class SessionPanel {
  private shown: { journaled: JournaledSession; approvals: Approvals } | undefined;
  /** It begins as it was last left in this workspace, so that it is on before a session's first write. */
  private holdsWrites: boolean;
  private leftOut: string | undefined;
  private readonly trustListener = vscode.workspace.onDidGrantWorkspaceTrust(() =>
    this.host.post(this.circumstances()),
  );

  constructor(
    readonly host: SessionHost,
    private readonly owner: PanelOwner,
  ) {
    this.holdsWrites = owner.context.workspaceState.get(HOLD_WRITES, false);
  }

  get timeline(): Timeline {
    return this.shown?.journaled.timeline ?? EMPTY_TIMELINE;
  }

  get journalPath(): string | undefined {
    return this.shown?.journaled.path;
  }

  get isRunning(): boolean {
    return this.shown?.journaled.session?.isRunning ?? false;
  }

  /** Neither running nor waiting for an answer, so that another session may take its place. */
  get isFinished(): boolean {
    const { ending } = this.timeline;
    return ending !== undefined && ending.kind !== "questions" && !this.isRunning;
  }

  start({ request, origin, connection, leftOut }: PreparedRun): void {
    this.leftOut = leftOut;
    this.replace(newJournalPath(this.owner.context), (journaled) => {
      journaled.start(request, origin, connection);
      journaled.session?.holdWrites(this.holdsWrites);
    });
  }

  /** A session that has written begins again in its own journal, which remembers the writes. */
  restart(run: PreparedRun): void {
    const { request, origin, connection } = run;
    const { writes, endpoint, source } = this.timeline;
    const isSameRun = endpoint.simulated === connection.simulated && source?.uri === origin.source?.uri;
    if (this.shown && writes.length > 0 && isSameRun)
      this.goOn(this.shown.journaled, connection, (session) => session.restart(request));
    else this.start(run);
  }

  open(journalPath: string): void {
    this.replace(journalPath, (journaled) => {
      journaled.read();
      this.holdsWrites ||= journaled.timeline.holdWrites;
    });
  }

  /** Ends the session and its processes. The tab stays, so that a reload brings it back. */
  async close(): Promise<void> {
    this.trustListener.dispose();
    await this.shown?.journaled.close();
  }

  private replace(journalPath: string, begin: (journaled: JournaledSession) => void): void {
    const approvals = new Approvals(this.owner.context.workspaceState);
    const journaled = new JournaledSession(journalPath, {
      approves: approvals.approves,
      onEvent: (event) => this.host.post(event),
      onError: showError,
      onReread: () => this.show(journaled, approvals),
    });
    begin(journaled);
    this.shown?.journaled.close().catch(showError);
    this.show(journaled, approvals);
  }

  private show(journaled: JournaledSession, approvals: Approvals): void {
    this.shown = { journaled, approvals };
    const { endpoint, title } = this.timeline;
    this.host.title = endpoint.simulated ? t("Simulated: {0}", title) : t("Kimi: {0}", title);
    this.host.show({
      restore: journaled.path,
      snapshot: () => [this.circumstances(), ...journaled.events, this.holdSwitch()],
      receive: (action) => this.receive(action, journaled, approvals),
      dispose: () => this.owner.onClosed(this),
    });
  }

  private circumstances(): Circumstances {
    return {
      type: "circumstances",
      trusted: vscode.workspace.isTrusted,
      hasSource: sourceOf(this.timeline) !== undefined,
      canSaveResults: canSaveResults(this.timeline, this.owner.context.extensionUri),
      inUseElsewhere: this.shown?.journaled.inUseElsewhere ?? false,
      leftOut: this.leftOut,
    };
  }

  /** A session at rest shows the switch as it will be when it goes on. */
  private holdSwitch(): SessionMessage {
    return { type: "hold-writes", on: this.holdsWrites, at: this.timeline.lastEventAt };
  }

  private receive(action: SessionAction, journaled: JournaledSession, approvals: Approvals): unknown {
    const { timeline } = journaled;
    switch (action.type) {
      case "stop":
        return this.isRunning && journaled.session?.stop();
      case "restart":
        return this.owner.runAgain(this, timeline.endpoint.simulated);
      case "hold-writes":
        return this.holdWrites(action.on, journaled.session);
      case "save-result":
        return saveResult(timeline, action.tool, action.content);
      case "export-round":
        return exportRound(journaled.maskedTimeline, action.entry);
      case "export-journal":
        return exportJournal(journaled.path);
      case "open-past":
        return vscode.commands.executeCommand("kimiLens.openSession");
      case "manage-trust":
        return vscode.commands.executeCommand("workbench.trust.manage");
      default:
        return this.take(action, journaled, approvals);
    }
  }

  /** Switching it off runs no write that is being asked about: that takes its own answer. */
  private async holdWrites(on: boolean, session: Session | undefined): Promise<void> {
    this.holdsWrites = on;
    if (session?.isRunning) session.holdWrites(on);
    else this.host.post(this.holdSwitch());
    await this.owner.context.workspaceState.update(HOLD_WRITES, on);
  }

  /** False if the user cancels a prompt on the way, or the step has come too late. */
  private async take(step: Step, journaled: JournaledSession, approvals: Approvals): Promise<boolean> {
    const { connections } = this.owner;
    const { ending, endpoint } = journaled.timeline;
    if (step.type === "set-key" && endpoint.simulated) {
      // What the simulator made up is no history to send to Kimi.
      if ((await connections.keys.enter()) && sourceOf(journaled.timeline)) await this.owner.runAgain(this, false);
      return true;
    }
    const connection = await (step.type === "set-key"
      ? connections.keys.enter()
      : connections.toGoOn(journaled.timeline, journaled.session?.options.connection));
    if (connection && step.type === "approve") await approvals.grant(step.launches, step.remember);
    // A second click can arrive before the page has heard that the first one set the session going.
    const isCurrent =
      this.shown?.journaled === journaled && !this.host.isClosed && journaled.timeline.ending === ending;
    if (!connection || !isCurrent || this.isRunning) return false;

    this.goOn(journaled, connection, (session) => perform(step, session));
    return true;
  }

  private goOn(
    journaled: JournaledSession,
    connection: Connection,
    step: (session: Session) => Promise<unknown>,
  ): void {
    journaled.goOn(connection, (session) => {
      session.holdWrites(this.holdsWrites);
      return step(session);
    });
  }
}

function perform(step: Step, session: Session): Promise<unknown> {
  switch (step.type) {
    case "say":
      return session.say(step.content);
    case "answer":
      return session.answer(step.call, step.content);
    case "decide":
      return session.decide(step.call, step.decision);
    case "edit":
      return session.edit(step.entry, step.edit);
    case "go-on":
      return session.goOn(step);
    case "approve":
    case "set-key":
      return session.goOn();
  }
}
