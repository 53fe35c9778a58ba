/** "Watch my agent". The proxy outlives its panel, since closing a tab must not break a running agent. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { hostOf } from "../../api/endpoints";
import type { JsonObject } from "../../api/json";
import { messageOf } from "../../api/text";
import { type Proxy, type ProxyOptions, readLimits, startProxy } from "../../proxy/proxy";
import type { WatchListener } from "../../proxy/recorder-thread";
import { readRecording } from "../../proxy/recording";
import { PortError } from "../../proxy/relay";
import { normalizeOrigin } from "../../proxy/safety";
import { type FromWatch, type ToWatch, isOpenAiVariable } from "../../timeline/watch/messages";
import type { Linter } from "../linter";
import { PanelHost } from "../panel-host";
import { newJournalPath } from "../session/journals";
import { besidePanel, openDocument } from "./documents";

import { Redirection } from "./redirection";
import { type Choice, confirmUpstream } from "./upstream";

type Panel = PanelHost<ToWatch, FromWatch>;

interface Running {
  proxy: Proxy;
  redirection: Redirection;
  upstream: string;
  journal: string;
  panel?: Panel;
}

const PORTS = "watchPorts";

export class Watcher implements vscode.Disposable {
  private running: Running | undefined;
  private starting: Promise<void> | undefined;
  private readonly status = vscode.window.createStatusBarItem("kimiLens.watch", vscode.StatusBarAlignment.Left);

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly linter: Linter,
  ) {
    this.status.name = t("Kimi Lens: watch");
    this.status.command = "kimiLens.watchAgent";
    context.subscriptions.push(this);
  }

  /** Shows the watch that is running, or starts one. */
  async watch(): Promise<void> {
    if (this.running) return this.show(this.running);
    await (this.starting ??= this.start().finally(() => (this.starting = undefined)));
  }

  async stop(): Promise<void> {
    const { running } = this;
    if (!running) return;
    this.setRunning(undefined);
    await running.proxy.close();
    // The recorder says so too, unless it has failed.
    running.panel?.post({ type: "stopped", requests: 0, at: Date.now() });
    // The panel says that the code still points to the proxy, and offers to undo that.
    if (running.redirection.setup.edit?.made) this.show(running);
  }

  /** Resolves once the journal is whole. */
  async close(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    await running?.proxy.close();
  }

  dispose(): void {
    this.status.dispose();
    void this.close();
  }

  private async start(): Promise<void> {
    const { workspaceState } = this.context;
    const ports = workspaceState.get<Record<string, number>>(PORTS, {});
    const choice = await confirmUpstream(this.linter, ports);
    if (!choice) return;
    const { upstream } = choice;
    const options = this.optionsFor(choice);
    const listener: WatchListener = {
      onEvent: (event) => started?.panel?.post(event),
      onState: (watch) => started?.panel?.post({ type: "state", watch }),
    };
    let started: Running | undefined = undefined;
    // Each upstream keeps its port, so that an edit or a terminal from an earlier watch still leads to the right server.
    const proxy = await startProxy({ ...options, port: ports[upstream] ?? 0 }, listener).catch((error: unknown) => {
      if (error instanceof PortError) return startProxy({ ...options, port: 0 }, listener);
      throw error;
    });
    started = {
      proxy,
      upstream,
      journal: options.journal,
      redirection: new Redirection(this.linter, proxy.url, choice),
    };
    this.setRunning(started);
    this.show(started);
    const { variable } = started.redirection.setup;
    if (variable !== undefined && !isOpenAiVariable(variable)) started.redirection.openTerminal();
    await workspaceState.update(PORTS, { ...ports, [upstream]: Number(new URL(proxy.url).port) });
  }

  private optionsFor({ upstream, client }: Choice): Omit<ProxyOptions, "port"> & { journal: string } {
    const settings = vscode.workspace.getConfiguration("kimiLens.watch");
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
    const file = client?.document.uri ?? (folder && vscode.Uri.joinPath(folder, "agent"));
    return {
      title: client ? vscode.workspace.asRelativePath(client.document.uri) : (hostOf(upstream) ?? upstream),
      upstream,
      enforce: settings.get("enforce", false),
      limits: fromSetting("guard", () => readLimits({ ...settings.get<JsonObject>("guard") })),
      allowedOrigins: fromSetting("allowOrigins", () =>
        settings.get<string[]>("allowOrigins", []).map(normalizeOrigin),
      ),
      configFor: file?.scheme === "file" ? file.fsPath : undefined,
      journal: newJournalPath(this.context),
      recorderScript: this.context.asAbsolutePath("dist/recorder.js"),
      translations: vscode.l10n.bundle,
      live: true,
    };
  }

  private setRunning(running: Running | undefined): void {
    this.running = running;
    void vscode.commands.executeCommand("setContext", "kimiLens.watching", running !== undefined);
    if (!running) return this.status.hide();
    this.status.text = `$(eye) ${hostOf(running.proxy.url) ?? ""}`;
    this.status.tooltip = t("Kimi Lens is watching the requests to {0}.", running.upstream);
    this.status.show();
  }

  private show(watch: Running): void {
    if (watch.panel) return watch.panel.reveal();
    const panel = (watch.panel = PanelHost.open<ToWatch, FromWatch>(this.context.extensionUri, "watch"));
    panel.title = t("Watch: {0}", hostOf(watch.upstream) ?? "");
    panel.show({
      restore: watch.journal,
      snapshot: () => {
        const setup = { type: "setup", setup: watch.redirection.setup } as const;
        const stopped = watch !== this.running;
        // The state is the recorder's, and comes in its place among the events.
        if (!stopped && watch.proxy.askForState()) return [setup];
        return [setup, { type: "state", watch: { ...readRecording(watch.journal).watch, stopped } }];
      },
      receive: (action) => this.act(watch, panel, action),
      dispose: () => (watch.panel = undefined),
    });
  }

  private async act({ redirection, journal }: Running, panel: Panel, action: FromWatch): Promise<void> {
    const column = besidePanel(panel.column);
    if (action.type === "stop-watching") return this.stop();
    if (action.type === "open-terminal") return redirection.openTerminal();
    if (action.type !== "toggle-edit") return openDocument(this.context, journal, action, column);
    await redirection.toggleEdit(column).finally(() => panel.post({ type: "setup", setup: redirection.setup }));
  }
}

function fromSetting<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Error(`kimiLens.watch.${name}: ${messageOf(error)}`, { cause: error });
  }
}
