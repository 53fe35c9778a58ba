/** Which commands and MCP servers may start. Approvals are kept by the editor, and never in a journal or a workspace file. */
import { createHash } from "node:crypto";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type Launch, launchId } from "../../timeline/events";

const REMEMBERED = "approvedLaunches";

/** One for each session. */
export class Approvals {
  private readonly forSession = new Set<string>();

  constructor(private readonly workspaceState: vscode.Memento) {}

  readonly approves = (launch: Launch): boolean => {
    const digest = digestOf(launch);
    return (
      vscode.workspace.isTrusted && (this.forSession.has(digest) || remembered(this.workspaceState).includes(digest))
    );
  };

  /** The consent for a simulated session is never remembered past it. */
  async grant(launches: Launch[], remember: boolean): Promise<void> {
    if (!vscode.workspace.isTrusted) throw new Error(t("Nothing runs until you trust this workspace."));
    for (const launch of launches) {
      if (!remember || launch.simulated) this.forSession.add(digestOf(launch));
      else
        await this.workspaceState.update(REMEMBERED, [
          ...new Set([...remembered(this.workspaceState), digestOf(launch)]),
        ]);
    }
  }
}

export async function forgetApprovals(workspaceState: vscode.Memento): Promise<void> {
  const { length } = remembered(workspaceState);
  await workspaceState.update(REMEMBERED, undefined);
  void vscode.window.showInformationMessage(
    length > 0
      ? t("Approvals that were forgotten in this workspace: {0}.", length)
      : t("No command is approved for this workspace."),
  );
}

function remembered(workspaceState: vscode.Memento): string[] {
  return workspaceState.get<string[]>(REMEMBERED, []);
}

/** A launch's variables may hold a secret, which the editor's storage has no need of. */
function digestOf(launch: Launch): string {
  return createHash("sha256").update(launchId(launch)).digest("hex");
}
