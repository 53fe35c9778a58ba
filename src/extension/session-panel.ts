/** One session in one webview. The page gets events and never the key, and can only ask for what `FromPage` lists. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";

import type { ChatRequest } from "../api/wire";
import type { RuleLevels } from "../lint/rule";
import { Session } from "../session/session";
import type { Connection } from "../session/transport";
import type { SessionEvent } from "../timeline/events";
import type { SessionAction, SessionMessage } from "../timeline/actions";
import { EMPTY_TIMELINE } from "../timeline/state";
import type { Keys } from "./keys";
import { PanelHost } from "./panel-host";
import { showError } from "./plain-text";

export interface PanelRun {
  title: string;
  rules: RuleLevels;
  connection: Connection;
  keys: Keys;
  /** Reads the request from its file again. */
  runAgain(simulated: boolean): Promise<void>;
}

export class SessionPanel implements vscode.Disposable {
  private readonly host: PanelHost<SessionMessage, SessionAction>;
  private current: { session: Session; run: PanelRun } | undefined;
  private events: SessionEvent[] = [];

  constructor(extensionUri: vscode.Uri, column: vscode.ViewColumn, onClosed: () => void) {
    this.host = PanelHost.open(extensionUri, "session", column);
    this.host.show({
      snapshot: () => [...this.events],
      receive: (action) => this.receive(action),
      dispose: () => {
        this.current?.session.stop();
        onClosed();
      },
    });
  }

  get isRunning(): boolean {
    return this.current?.session.isRunning ?? false;
  }

  /** Neither a reply that was paid for, nor anything that the user has typed or is asked for. */
  get holdsNothingOfValue(): boolean {
    const { ending, rounds, endpoint } = this.current?.session.timeline ?? EMPTY_TIMELINE;
    const isTyped = (event: SessionEvent) =>
      event.type === "user" || (event.type === "result" && event.source === "hand");
    return (
      ending !== undefined &&
      ending.kind !== "questions" &&
      (rounds === 0 || endpoint.simulated) &&
      !this.events.some(isTyped)
    );
  }

  get column(): vscode.ViewColumn | undefined {
    return this.host.column;
  }

  start(request: ChatRequest, run: PanelRun): void {
    const { connection, rules, title } = run;
    const session = new Session({ connection, onEvent: (event) => this.record(event) });
    this.current = { session, run };
    this.events = [];
    this.host.title = connection.simulated ? t("Simulated: {0}", title) : t("Kimi: {0}", title);
    this.host.reveal();
    session.start(request, { title, rules }).catch(showError);
  }

  dispose(): void {
    this.host.dispose();
  }

  private record(event: SessionEvent): void {
    this.events.push(event);
    this.host.post(event);
  }

  private async receive(message: SessionAction): Promise<unknown> {
    if (!this.current) return;
    const { session, run } = this.current;
    if (message.type === "stop") return session.stop();
    const { baseUrl, simulated } = session.options.connection;
    if (message.type === "restart") return run.runAgain(simulated);
    // What the simulator made up is no history to send to Kimi.
    if (message.type === "set-key" && simulated) return (await run.keys.enter()) && run.runAgain(false);

    // The key may have been replaced or removed since the last request.
    const stored =
      message.type === "set-key"
        ? undefined
        : simulated
          ? session.options.connection
          : await run.keys.storedFor(baseUrl);
    const connection = stored ?? (await run.keys.enter());
    // A second click can arrive before the page has heard that the first one set the session going.
    if (!connection || session.isRunning || this.current.session !== session || this.host.isClosed) return false;
    session.options.connection = connection;
    if (message.type === "say") return void session.say(message.content).catch(showError);
    if (message.type === "answer") return session.answer(message.call, message.content);
    return session.goOn(message.type === "go-on" ? message : {});
  }
}
