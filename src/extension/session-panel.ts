/** One session in one webview. The page gets events and never the key, and can only ask for what `FromPage` lists. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";

import type { ChatRequest } from "../api/wire";
import type { RuleLevels } from "../lint/rule";
import { Session } from "../session/session";
import type { Connection } from "../session/transport";
import type { SessionEvent } from "../timeline/events";
import type { FromPage, ToPage } from "../timeline/messages";
import { EMPTY_TIMELINE } from "../timeline/state";
import type { Keys } from "./keys";
import { pageHtml } from "./page-html";
import { showError } from "./plain-text";
import { openRulePage } from "./rule-pages";

export interface PanelRun {
  title: string;
  rules: RuleLevels;
  connection: Connection;
  keys: Keys;
  /** Reads the request from its file again. */
  runAgain(simulated: boolean): Promise<void>;
}

/** About one frame. A fast stream would otherwise send the page a message per token. */
const BATCH_MS = 16;

export class SessionPanel implements vscode.Disposable {
  private readonly panel: vscode.WebviewPanel;
  private current: { session: Session; run: PanelRun } | undefined;
  private events: SessionEvent[] = [];
  /** How many events the page has. Undefined until it is ready. */
  private delivered: number | undefined;
  private batch: NodeJS.Timeout | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    column: vscode.ViewColumn,
    onClosed: () => void,
  ) {
    const assets = vscode.Uri.joinPath(extensionUri, "dist", "panel");
    // The page is kept while hidden, because it holds what the user is typing and where they have scrolled to.
    this.panel = vscode.window.createWebviewPanel("kimiLens.session", "", column, {
      enableScripts: true,
      localResourceRoots: [assets],
      enableFindWidget: true,
      retainContextWhenHidden: true,
    });
    this.panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.png");
    this.panel.webview.html = pageHtml(this.panel.webview, assets);
    this.panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message).catch(showError));
    this.panel.onDidDispose(() => {
      this.delivered = undefined;
      this.current?.session.stop();
      onClosed();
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
    return this.panel.viewColumn;
  }

  start(request: ChatRequest, run: PanelRun): void {
    const { connection, rules, title } = run;
    const session = new Session({ connection, onEvent: (event) => this.record(event) });
    this.current = { session, run };
    this.events = [];
    this.delivered &&= 0;
    this.panel.title = connection.simulated ? t("Simulated: {0}", title) : t("Kimi: {0}", title);
    this.panel.reveal();
    session.start(request, { title, rules }).catch(showError);
  }

  dispose(): void {
    this.panel.dispose();
  }

  private record(event: SessionEvent): void {
    this.events.push(event);
    this.batch ??= setTimeout(() => this.deliver(), BATCH_MS);
  }

  private deliver(): void {
    this.batch = undefined;
    if (this.delivered === undefined) return;
    const message: ToPage = { type: "events", events: this.events.slice(this.delivered) };
    this.delivered = this.events.length;
    void this.panel.webview.postMessage(message);
  }

  private async receive(message: FromPage): Promise<unknown> {
    if (message.type === "ready") {
      this.delivered = 0;
      return this.deliver();
    }
    if (!this.current) return;
    const { session, run } = this.current;
    if (message.type === "stop") return session.stop();
    if (message.type === "open-rule") return openRulePage(this.extensionUri, message.rule);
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
    if (!connection || session.isRunning || this.current.session !== session || this.delivered === undefined) return;
    session.options.connection = connection;
    if (message.type === "say") return session.say(message.content);
    if (message.type === "answer") return session.answer(message.call, message.content);
    return session.goOn(message.type === "go-on" ? message : {});
  }
}
