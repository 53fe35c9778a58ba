/** The journals in the extension's storage, and the lists from which the user picks them. */
import fs from "node:fs";
import path from "node:path";
import { text as readText } from "node:stream/consumers";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import * as files from "../../session/journal-files";
import { parseHeader } from "../../session/journal-format";
import type { Outcome } from "../../timeline/events";
import { withoutLinks } from "../plain-text";

type Item = vscode.QuickPickItem & { path?: string };

const LONGEST_HEADER_BYTES = 1024;

export function newJournalPath(context: vscode.ExtensionContext): string {
  return files.newJournalPath(folderOf(context));
}

/** Undefined if the user cancels. */
export async function pickJournal(context: vscode.ExtensionContext): Promise<string | undefined> {
  const past = itemsIn(context);
  const other: Item = {
    label: `$(folder-opened) ${t("Open a journal file…")}`,
    detail: t("One from kimi-lens run or proxy, or from a bug report."),
    alwaysShow: true,
  };
  const picked = await vscode.window.showQuickPick([...past, other], {
    title: t("Open a past session"),
    placeHolder:
      past.length > 0 ? t("The sessions of this workspace, newest first") : t("This workspace has no past sessions"),
    matchOnDescription: true,
    matchOnDetail: true,
  });
  if (picked !== other) return picked?.path;
  return (
    await vscode.window.showOpenDialog({ title: t("Open a journal file…"), filters: { "JSON Lines": ["jsonl"] } })
  )?.[0]?.fsPath;
}

/** Those that the user has picked and confirmed. */
export async function pickJournalsToDelete(context: vscode.ExtensionContext): Promise<string[]> {
  const past = itemsIn(context);
  const picked = await vscode.window.showQuickPick(past, {
    title: t("Delete past sessions"),
    placeHolder: past.length > 0 ? t("Pick the sessions to delete") : t("This workspace has no past sessions"),
    canPickMany: true,
    matchOnDescription: true,
    matchOnDetail: true,
  });
  if (!picked?.length) return [];
  const remove = t("Delete");
  const question = picked.length === 1 ? t("Delete this session?") : t("Delete these {0} sessions?", picked.length);
  const choice = await vscode.window.showWarningMessage(
    question,
    { modal: true, detail: t("This cannot be undone.") },
    remove,
  );
  return choice === remove ? picked.map((item) => item.path) : [];
}

/** Whether it is of a watched agent. Throws if it is no journal. */
export async function isRecording(journal: string): Promise<boolean> {
  const [header = ""] = (await readText(fs.createReadStream(journal, { end: LONGEST_HEADER_BYTES }))).split("\n");
  return parseHeader(header).kind === "watch";
}

/** Each workspace has its own, so that a session is offered only where its folder was trusted. */
function folderOf({ storageUri, globalStorageUri }: vscode.ExtensionContext): string {
  return path.join((storageUri ?? globalStorageUri).fsPath, "sessions");
}

function itemsIn(context: vscode.ExtensionContext): (Item & { path: string })[] {
  return files.listJournals(folderOf(context)).map((summary) => ({
    label: `$(${summary.kind === "watch" ? "eye" : summary.simulated ? "beaker" : "comment-discussion"}) ${withoutLinks(summary.title)}`,
    description: new Date(summary.modifiedAt).toLocaleString(vscode.env.language, {
      dateStyle: "medium",
      timeStyle: "short",
    }),
    detail: withoutLinks(describe(summary)),
    path: summary.path,
  }));
}

function describe({ kind, model, simulated, rounds, outcome, inUse }: files.JournalSummary): string {
  const outcomes: Record<Outcome, string> = {
    completed: t("completed"),
    stopped: t("stopped"),
    "needs-review": t("waiting for you"),
    failed: t("failed"),
  };
  const state = kind === "watch" ? t("watched") : outcome ? outcomes[outcome] : inUse ? t("running") : t("interrupted");
  const counted = rounds === 1 ? t("1 round") : rounds !== undefined && t("{0} rounds", rounds);
  return [state, counted, model, simulated && t("simulated")].filter(Boolean).join(" · ");
}
