/** Where a session's requests go: to the endpoint that the user has set, or to the simulator. Never where a journal says. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type Scenario, readLens } from "../../session/lens";
import type { Connection } from "../../session/transport";
import { type Simulator, startSimulator } from "../../simulator/server";
import type { Timeline } from "../../timeline/state";
import { type Keys, configuredBaseUrl } from "../keys";

const SIMULATED_FRAME_MS = 25;

export class Connections implements vscode.Disposable {
  private simulator: Promise<Simulator> | undefined;

  constructor(readonly keys: Keys) {}

  /** Undefined, here and below, if the user cancels. */
  async toStart(simulate: boolean, scenario: Scenario): Promise<Connection | undefined> {
    const chosen = simulate ? "simulator" : await this.keys.connection();
    return chosen === "simulator" ? this.simulated(scenario) : chosen;
  }

  /** `current` is the connection of a session that has run in this panel. Its key may have changed since. */
  async toGoOn({ endpoint, request }: Timeline, current: Connection | undefined): Promise<Connection | undefined> {
    if (endpoint.simulated) return current ?? this.simulated(readLens(request.lens).scenario);
    const stored = await this.keys.storedFor(current?.baseUrl ?? configuredBaseUrl());
    if (!stored) return this.keys.enter();
    if (stored.baseUrl === endpoint.baseUrl) return stored;
    const send = t("Send it there");
    const detail = t(
      "It ran against {0}. Going on sends the whole conversation to the endpoint in your settings.",
      endpoint.baseUrl,
    );
    const choice = await vscode.window.showWarningMessage(
      t("Go on with this session at {0}?", stored.baseUrl),
      { modal: true, detail },
      send,
    );
    return choice === send ? stored : undefined;
  }

  dispose(): void {
    void this.simulator?.then((simulator) => simulator.close());
  }

  private async simulated(scenario: Scenario): Promise<Connection> {
    return (await (this.simulator ??= startSimulator(SIMULATED_FRAME_MS))).connection(scenario);
  }
}
