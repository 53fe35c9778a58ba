/** "Check workspace": the findings of files that are not open, which then follow those files on disk. */
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { t } from "@vscode/l10n";
import type { CancellationToken, Connection, Diagnostic } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { isKimiFile } from "../source/languages";
import { checkSize } from "../source/limits";
import { causeOf, decode } from "../workspace/files";
import { bytesMayHoldRequest } from "../workspace/lines";
import { filesIn } from "../workspace/walk";
import type { Checked, Checker } from "./checker";
import { type Diagnostics, SEVERITIES } from "./diagnostics";
import type { OpenDocuments } from "./open-documents";
import { WORKSPACE_PROGRESS, type WorkspaceProgress, type WorkspaceResult } from "./protocol";
import type { WorkQueue } from "./work-queue";

/** After this much work, typing and a cancel get their turn. */
const SLICE_MS = 20;

export class WorkspaceCheck {
  /** By path, each file that was worth analyzing, with its imports. No text is kept. */
  private readonly followed = new Map<string, string[]>();

  constructor(
    private readonly connection: Connection,
    private readonly queue: WorkQueue,
    private readonly open: OpenDocuments,
    private readonly checker: Checker,
    private readonly diagnostics: Diagnostics,
  ) {}

  async run(folders: string[], token: CancellationToken): Promise<WorkspaceResult> {
    const result: WorkspaceResult = { files: 0, findings: { error: 0, warning: 0, hint: 0 }, failures: 0 };
    const fail = (file: string, cause: string) => {
      result.failures++;
      this.connection.console.warn(t("{0} was not checked: {1}", file, cause));
    };
    let sliceEnd = 0;
    const isCancelled = async (progress: WorkspaceProgress) => {
      if (performance.now() < sliceEnd) return false;
      await this.connection.sendNotification(WORKSPACE_PROGRESS, progress);
      await this.queue.quiet();
      sliceEnd = performance.now() + SLICE_MS;
      return token.isCancellationRequested;
    };

    // One folder of a workspace may lie inside another.
    const files = new Set(folders.flatMap((folder) => filesIn(folder, (inner, error) => fail(inner, causeOf(error)))));
    await this.keepOnly((file) => files.has(file));
    for (const file of files) {
      if (await isCancelled({ done: result.files, total: files.size })) return result;
      result.files++;
      try {
        const { error, found } = await this.update(file);
        if (error !== undefined) fail(file, error);
        else
          for (const level of ["error", "warning", "hint"] as const)
            result.findings[level] += found.filter(({ severity }) => severity === SEVERITIES[level]).length;
      } catch (error) {
        fail(file, causeOf(error));
      }
    }
    return result;
  }

  /** Checks again each followed file that matches, or that imports one that does. */
  refresh(matches: (file: string) => boolean): void {
    for (const [file, imports] of this.followed) {
      if (this.open.uriOf(file) !== undefined || !(matches(file) || imports.some(matches))) continue;
      this.queue.add(file, () => this.update(file).catch(() => this.drop(file)));
    }
  }

  async keepOnly(isKept: (file: string) => boolean): Promise<void> {
    for (const file of this.followed.keys()) if (!isKept(file)) await this.drop(file);
  }

  /** An open notebook shows its findings in its cells, so those on its file would be there twice. */
  async hide(file: string): Promise<void> {
    if (this.followed.has(file)) await this.send(file, []);
  }

  private async update(file: string): Promise<{ error?: string; found: Diagnostic[] }> {
    const uri = this.open.uriOf(file);
    const checked = await (uri === undefined ? this.checkSaved(file) : this.checker.current(uri));
    if (!checked || !(checked.analysis ?? checked.error)) {
      await this.drop(file);
      return { found: [] };
    }
    this.followed.set(file, [...(checked.dependencies ?? [])]);
    const found = [...this.diagnostics.of(checked).values()].flat();
    if (this.open.uriOf(file) === undefined) await this.send(file, found);
    return { error: checked.isIgnored ? undefined : checked.error, found };
  }

  private async checkSaved(file: string): Promise<Checked | undefined> {
    checkSize(fs.statSync(file).size, false);
    const bytes = fs.readFileSync(file);
    // A file in another encoding is only worth a complaint if it is about Kimi.
    if (!isKimiFile(file) && !bytesMayHoldRequest(bytes)) return undefined;
    const document = TextDocument.create(pathToFileURL(file).href, "", 0, decode(bytes).text);
    return this.checker.check({ uri: document.uri, documents: [document], isNotebook: false });
  }

  private async drop(file: string): Promise<void> {
    if (this.followed.delete(file) && this.open.uriOf(file) === undefined) await this.send(file, []);
  }

  private send(file: string, diagnostics: Diagnostic[]): Promise<void> {
    return this.connection.sendDiagnostics({ uri: pathToFileURL(file).href, diagnostics });
  }
}
