/** Says what the active file is checked against and why, and tells the editor title which files can be run. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Target } from "../../lint/target";
import type { Status } from "../../server/protocol";
import { unitOf } from "../documents";
import { withoutLinks } from "../plain-text";

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.languages.createLanguageStatusItem("kimiLens.target", []);
  private readonly byUri = new Map<string, Status & { forced: boolean }>();
  private readonly subscriptions = [
    vscode.window.onDidChangeActiveTextEditor(() => this.draw()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.set(uri.toString(), undefined)),
    vscode.workspace.onDidCloseNotebookDocument(({ uri }) => this.set(uri.toString(), undefined)),
  ];

  constructor() {
    this.item.name = "Kimi Lens";
  }

  update(status: Status, forced: boolean): void {
    this.set(status.uri, { ...status, forced });
    this.draw();
  }

  dispose(): void {
    for (const disposable of [this.item, ...this.subscriptions]) disposable.dispose();
  }

  private set(key: string, status: (Status & { forced: boolean }) | undefined): void {
    const couldRun = this.byUri.get(key)?.canRun ?? false;
    if (status) this.byUri.set(key, status);
    else this.byUri.delete(key);
    if (couldRun === (status?.canRun ?? false)) return;
    const runnable = [...this.byUri.values()].filter(({ canRun }) => canRun).map(({ uri }) => vscode.Uri.parse(uri));
    void vscode.commands.executeCommand("setContext", "kimiLens.runnableFiles", runnable);
  }

  private draw(): void {
    const { item } = this;
    const document = vscode.window.activeTextEditor?.document;
    const status = document && this.byUri.get(unitOf(document).toString());
    const [target] = status?.targets ?? [];
    // A file without a request is none of our business, and shows no item.
    item.selector = status && (target ?? status.error) ? { language: document.languageId } : [];
    if (!status) return;

    const hasForeign = status.targets.some(({ kind }) => kind === "foreign");
    const isMixed = hasForeign && target?.kind !== "foreign";
    item.text = withoutLinks(target ? headline(target) : t("Kimi Lens: not checked"));
    item.detail = withoutLinks(
      [status.error ?? target?.reason, isMixed && t("Requests for other vendors are left alone.")]
        .filter(Boolean)
        .join(" "),
    );
    item.severity =
      status.error === undefined ? vscode.LanguageStatusSeverity.Information : vscode.LanguageStatusSeverity.Warning;
    item.command = status.forced
      ? { command: "kimiLens.stopCheckingAsKimi", title: t("Stop checking as Kimi") }
      : status.targets.some(({ kind }) => kind !== "kimi")
        ? { command: "kimiLens.checkAsKimi", title: t("Check as Kimi") }
        : undefined;
  }
}

function headline({ kind, model }: Target): string {
  switch (kind) {
    case "kimi":
      return t("Kimi Lens: checked against {0}", model ?? "Kimi");
    case "hosted":
      return t("Kimi Lens: checked as Kimi on another host");
    case "unknown":
      return t("Kimi Lens: checked as Chat Completions");
    case "foreign":
      return t("Kimi Lens: not checked");
  }
}
