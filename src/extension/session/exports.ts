/** Takes a round or a journal out of the panel. */
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { redactJournal } from "../../session/export/redact";
import { roundAsCurl, roundAsRequestFile } from "../../session/export/round";
import type { Timeline } from "../../timeline/state";
import { configuredBaseUrl } from "../keys";

const BESIDE_THE_PANEL = { viewColumn: vscode.ViewColumn.One };

/** `entry` is the round's position among the timeline's entries. */
export async function exportRound(timeline: Timeline, entry: number): Promise<void> {
  const round = timeline.entries[entry];
  if (round?.kind !== "round") return;
  const file = {
    label: t("Request file"),
    description: "*.kimi.json",
    detail: t("To edit, check and run on its own."),
  };
  const curl = { label: t("Shell command"), description: "curl", detail: t("It reads the key from MOONSHOT_API_KEY.") };
  const choice = await vscode.window.showQuickPick([file, curl], {
    title: t("Export the request of round {0}", round.number),
  });
  if (choice === curl) return showUnsaved(roundAsCurl(timeline, entry, configuredBaseUrl()), "shellscript");
  if (!choice) return;

  // Beside the request's own file, its commands find the same folder.
  const folder = timeline.folder ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
  const uri = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.file(path.join(folder, `round-${round.number}.kimi.json`)),
  });
  if (!uri) return;
  await vscode.workspace.fs.writeFile(uri, Buffer.from(roundAsRequestFile(timeline, entry)));
  await vscode.window.showTextDocument(uri, BESIDE_THE_PANEL);
}

/** It opens unsaved, to be read before it is shared. */
export async function exportJournal(journalPath: string): Promise<void> {
  // A workspace's list adds to the user's own, and cannot switch it off.
  const { globalValue = [], workspaceValue = [] } =
    vscode.workspace.getConfiguration("kimiLens").inspect<string[]>("redactPatterns") ?? {};
  await showUnsaved(
    redactJournal(await fs.readFile(journalPath, "utf8"), [...globalValue, ...workspaceValue]),
    "jsonl",
  );
}

async function showUnsaved(content: string, language: string): Promise<void> {
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ content, language }),
    BESIDE_THE_PANEL,
  );
}
