/** The session panels of a window: which one a run, a past session or a reload gets. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { messageOf } from "../../api/text";
import { deleteJournal } from "../../session/journal-files";
import { readRequest } from "../../session/lens";
import type { Origin } from "../../timeline/events";
import { Keys } from "../keys";
import type { Linter } from "../linter";
import { PanelHost } from "../panel-host";
import { showError } from "../plain-text";
import { Connections } from "./connections";
import { isRecording, pickJournal, pickJournalsToDelete } from "./journals";
import { type PickedRequest, pickRequest } from "./pick-request";
import { type PanelOwner, type PreparedRun, type SessionHost, SessionPanel } from "./session-panel";
import { sourceOf } from "./source-file";

export interface RunOptions {
  uri: vscode.Uri | undefined;
  at: Partial<Pick<vscode.Position, "line" | "character">> | undefined;
  simulate: boolean;
}

export class Sessions implements PanelOwner {
  readonly keys: Keys;
  readonly connections: Connections;
  private readonly panels = new Set<SessionPanel>();

  constructor(
    readonly context: vscode.ExtensionContext,
    private readonly linter: Linter,
  ) {
    this.keys = new Keys(context.secrets);
    this.connections = new Connections(this.keys);
    context.subscriptions.push(this.connections);
  }

  /** Running a file again takes over its finished panel. What that showed stays among the past sessions. */
  async run(options: RunOptions): Promise<void> {
    const prepared = await this.prepare(options);
    if (!prepared) return;
    const finished = this.openPanels.find(
      ({ timeline, isFinished }) => isFinished && timeline.source?.uri === prepared.origin.source?.uri,
    );
    if (!finished) return this.fill(this.newHost(), (panel) => panel.start(prepared));
    finished.start(prepared);
    finished.host.reveal();
  }

  async runAgain(panel: SessionPanel, simulate: boolean): Promise<void> {
    const prepared = await this.prepare({ uri: sourceOf(panel.timeline), at: panel.timeline.source, simulate });
    if (!prepared) return;
    if (panel.isRunning || panel.host.isClosed) this.fill(this.newHost(), (fresh) => fresh.start(prepared));
    else panel.restart(prepared);
  }

  async openPast(uri: vscode.Uri | undefined): Promise<void> {
    const journal = uri?.fsPath ?? (await pickJournal(this.context));
    if (journal === undefined) return;
    const showing = this.panelShowing(journal);
    if (showing) return showing.host.reveal();
    try {
      if (await isRecording(journal)) (await import("../watch/recording")).showWatchJournal(this.context, journal);
      else this.fill(this.newHost(), (panel) => panel.open(journal));
    } catch (error) {
      throw new Error(`${path.basename(journal)}: ${messageOf(error)}`, { cause: error });
    }
  }

  restore(tab: vscode.WebviewPanel, journal: string): void {
    // A tab is restored when it comes into view, and by then its session may have been opened from the list.
    if (this.panelShowing(journal) ?? !fs.existsSync(journal)) tab.dispose();
    else this.fill(new PanelHost(tab, this.context.extensionUri, "session"), (panel) => panel.open(journal));
  }

  async deletePast(): Promise<void> {
    const faults: string[] = [];
    for (const journal of await pickJournalsToDelete(this.context)) {
      const panel = this.panelShowing(journal);
      panel?.host.dispose();
      await panel?.close();
      try {
        deleteJournal(journal);
      } catch (error) {
        faults.push(messageOf(error));
      }
    }
    if (faults[0] !== undefined)
      throw new Error(t("Sessions that were not deleted: {0}. {1}", faults.length, faults[0]));
  }

  onClosed(panel: SessionPanel): void {
    panel
      .close()
      .catch(showError)
      .finally(() => this.panels.delete(panel));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.panels].map((panel) => panel.close()));
  }

  /** Undefined if the user cancels. */
  private async prepare({ uri, at, simulate }: RunOptions): Promise<PreparedRun | undefined> {
    const position = at?.line === undefined ? undefined : new vscode.Position(at.line, at.character ?? 0);
    const picked = await pickRequest(
      this.linter,
      vscode.Uri.joinPath(this.context.extensionUri, "examples"),
      uri,
      position,
    );
    if (!picked) return undefined;
    const { request, lens } = readRequest(picked.body);
    const connection = await this.connections.toStart(simulate, lens.scenario);
    return connection && { request, origin: originOf(picked), connection, leftOut: picked.leftOut };
  }

  private get openPanels(): SessionPanel[] {
    return [...this.panels].filter(({ host }) => !host.isClosed);
  }

  private panelShowing(journal: string): SessionPanel | undefined {
    return this.openPanels.find(({ journalPath }) => journalPath === journal);
  }

  private newHost(): SessionHost {
    return PanelHost.open(this.context.extensionUri, "session", this.openPanels.at(-1)?.host.column);
  }

  /** A panel that cannot be filled is not left empty. */
  private fill(host: SessionHost, begin: (panel: SessionPanel) => void): void {
    const panel = new SessionPanel(host, this);
    try {
      begin(panel);
    } catch (error) {
      host.dispose();
      void panel.close();
      throw error;
    }
    this.panels.add(panel);
  }
}

function originOf({ document: { uri }, at, rules, modelTable }: PickedRequest): Origin {
  // An editor that was never saved may have no folder.
  const folder = path.isAbsolute(uri.fsPath)
    ? path.dirname(uri.fsPath)
    : (vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir());
  const source = { uri: uri.toString(), line: at.line, character: at.character };
  return { title: path.posix.basename(uri.path), folder, source, rules, models: modelTable };
}
