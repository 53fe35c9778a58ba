/** "Run Kimi session": from a request and an endpoint to a panel. */
import path from "node:path";
import * as vscode from "vscode";
import { readRequest } from "../session/lens";
import { type Simulator, startSimulator } from "../simulator/server";
import { Keys } from "./keys";
import type { Linter } from "./linter";
import { pickRequest } from "./pick-request";
import { SessionPanel } from "./session-panel";

export interface RunOptions {
  /** The editor title passes a `Uri`, a CodeLens a string, and the palette nothing. */
  uri?: vscode.Uri | string;
  at?: Partial<vscode.Position>;
  simulate: boolean;
  /** The panel in which the user chose to run again. */
  panel?: SessionPanel;
}

const SIMULATED_FRAME_MS = 25;

export class Sessions {
  readonly keys: Keys;
  private simulator: Promise<Simulator> | undefined;
  private readonly panels = new Map<SessionPanel, string>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly linter: Linter,
  ) {
    this.keys = new Keys(context.secrets);
    context.subscriptions.push(this);
  }

  async run({ uri, at, simulate, panel: asked }: RunOptions): Promise<void> {
    const { extensionUri } = this.context;
    const position = at?.line === undefined ? undefined : new vscode.Position(at.line, at.character ?? 0);
    const picked = await pickRequest(
      this.linter,
      vscode.Uri.joinPath(extensionUri, "examples"),
      typeof uri === "string" ? vscode.Uri.parse(uri) : uri,
      position,
    );
    if (!picked) return;
    const { request, lens } = readRequest(picked.body);
    const chosen = simulate ? "simulator" : await this.keys.connection();
    if (!chosen) return;
    const connection =
      chosen === "simulator"
        ? (await (this.simulator ??= startSimulator(SIMULATED_FRAME_MS))).connection(lens.scenario)
        : chosen;

    const source = picked.document.uri;
    const panel = asked && this.panels.has(asked) && !asked.isRunning ? asked : this.panelFor(source.toString());
    panel.start(request, {
      title: path.posix.basename(source.path),
      connection,
      rules: picked.rules,
      keys: this.keys,
      runAgain: (simulated) => this.run({ uri: source, at: picked.at, simulate: simulated, panel }),
    });
  }

  dispose(): void {
    for (const panel of this.panels.keys()) panel.dispose();
    void this.simulator?.then((simulator) => simulator.close());
  }

  /** Running a file again takes over its panel, if nothing would be lost. */
  private panelFor(source: string): SessionPanel {
    const [idle] = [...this.panels].find(([panel, shown]) => shown === source && panel.holdsNothingOfValue) ?? [];
    if (idle) return idle;
    const column = [...this.panels.keys()].at(-1)?.column ?? vscode.ViewColumn.Beside;
    const panel: SessionPanel = new SessionPanel(this.context.extensionUri, column, () => this.panels.delete(panel));
    this.panels.set(panel, source);
    return panel;
  }
}
