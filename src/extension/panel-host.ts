/** One webview, and the source that it shows. The page gets messages and never a key, and can only ask for actions. */
import * as vscode from "vscode";
import type { CommonAction, FromPage, ToPage, ViewName } from "../timeline/actions";
import { pageHtml } from "./page-html";
import { showError } from "./plain-text";
import { openRulePage } from "./rule-pages";

export interface PanelSource<Message, Action> {
  /** Handed to the view's serializer after a reload. */
  readonly restore?: string;
  /** All that a page needs when it has just loaded. */
  snapshot(): Message[];
  /** `false`, or an error, tells the page that nothing was done, so that it keeps what the user typed. */
  receive(action: Action): unknown;
  /** The panel was closed. */
  dispose(): void;
}

/** About one frame. A fast stream would otherwise send the page a message per token. */
const BATCH_MS = 16;

export class PanelHost<Message, Action extends { type: string }> implements vscode.Disposable {
  private source: PanelSource<Message, Action> | undefined;
  private isReady = false;
  private queue: Message[] = [];
  private batch: NodeJS.Timeout | undefined;
  private closed = false;

  static open<Message, Action extends { type: string }>(
    extensionUri: vscode.Uri,
    view: ViewName,
    column = vscode.ViewColumn.Beside,
  ): PanelHost<Message, Action> {
    // The page is kept while hidden, because it holds where the user has scrolled to and what they have opened.
    const options = { enableFindWidget: true, retainContextWhenHidden: true };
    return new PanelHost(vscode.window.createWebviewPanel(`kimiLens.${view}`, "", column, options), extensionUri, view);
  }

  /** Takes over a panel, such as one that the editor has brought back. */
  constructor(
    private readonly panel: vscode.WebviewPanel,
    private readonly extensionUri: vscode.Uri,
    view: ViewName,
  ) {
    const assets = vscode.Uri.joinPath(extensionUri, "dist", "panel");
    panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.png");
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = pageHtml(panel.webview, assets, view);
    panel.webview.onDidReceiveMessage((message: FromPage<Action>) => this.settle(message));
    panel.onDidDispose(() => {
      this.closed = true;
      this.source?.dispose();
    });
  }

  get isClosed(): boolean {
    return this.closed;
  }

  get column(): vscode.ViewColumn | undefined {
    return this.panel.viewColumn;
  }

  set title(title: string) {
    if (!this.closed) this.panel.title = title;
  }

  /** A source that this one replaces is not disposed. */
  show(source: PanelSource<Message, Action>): void {
    this.source = source;
    this.sendSnapshot();
  }

  /** Dropped until the page is ready, since the snapshot will cover it. */
  post(message: Message): void {
    if (!this.isReady) return;
    this.queue.push(message);
    this.batch ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  reveal(): void {
    this.panel.reveal();
  }

  dispose(): void {
    this.panel.dispose();
  }

  private sendSnapshot(): void {
    if (!this.isReady || !this.source) return;
    this.queue = this.source.snapshot();
    this.flush();
  }

  private flush(): void {
    clearTimeout(this.batch);
    this.batch = undefined;
    if (this.queue.length > 0) this.send({ messages: this.queue, restore: this.source?.restore });
    this.queue = [];
  }

  private send(message: ToPage<Message>): void {
    if (!this.closed) void this.panel.webview.postMessage(message);
  }

  private async settle({ action, ticket }: FromPage<Action>): Promise<void> {
    let accepted = false;
    try {
      accepted = (await this.perform(action)) !== false;
    } catch (error) {
      showError(error);
    }
    this.flush();
    this.send({ settled: ticket, accepted });
  }

  private perform(action: Action | CommonAction): unknown {
    const common = action as CommonAction;
    switch (common.type) {
      case "ready":
        this.isReady = true;
        return this.sendSnapshot();
      case "open-rule":
        return openRulePage(this.extensionUri, common.rule);
      case "copy":
        return vscode.env.clipboard.writeText(common.text);
      default:
        return this.source?.receive(action as Action);
    }
  }
}
