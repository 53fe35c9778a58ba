/** Keeps the diagnostics of open documents up to date with their text, their imports and their config. */
import type { Connection } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import type { Checker } from "./checker";
import { type Diagnostics, statusOf } from "./diagnostics";
import { STATUS } from "./protocol";
import type { WorkQueue } from "./work-queue";

export class Publisher {
  sendsStatus = false;
  /** The version at which a cell was last published as clean. A keystroke in one cell tells the others nothing new. */
  private readonly cleanCells = new WeakMap<TextDocument, number>();

  constructor(
    private readonly connection: Connection,
    private readonly queue: WorkQueue,
    private readonly checker: Checker,
    private readonly diagnostics: Diagnostics,
  ) {}

  refresh(uri: string): void {
    this.checker.forget(uri);
    this.queue.add(uri, () => this.publish(uri));
  }

  private async publish(unitUri: string): Promise<void> {
    const checked = await this.checker.current(unitUri);
    if (!checked) return;
    const byUri = this.diagnostics.of(checked);
    const sent = checked.unit.documents.flatMap((document) => {
      const { uri, version } = document;
      const diagnostics = byUri.get(uri) ?? [];
      const isCleanCell = checked.unit.isNotebook && diagnostics.length === 0;
      if (isCleanCell && this.cleanCells.get(document) === version) return [];
      this.cleanCells.set(document, isCleanCell ? version : NaN);
      return [this.connection.sendDiagnostics({ uri, version, diagnostics })];
    });
    if (this.sendsStatus) sent.push(this.connection.sendNotification(STATUS, statusOf(checked)));
    // An editor that reads slowly holds the next check back, and edits meanwhile are checked as one.
    await Promise.all(sent);
  }
}
