/** The two ways to point the user's agent at the proxy: a terminal with its variable set, and a one-line edit. */
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { hostOf } from "../../api/endpoints";
import type { Setup } from "../../timeline/watch/messages";
import type { Linter } from "../linter";
import { type Choice, type Client, isInNotebook, movedTo, placeOf } from "./upstream";

interface MadeEdit {
  uri: vscode.Uri;
  inserted: string;
  original: string;
}

interface Change {
  document: vscode.TextDocument;
  range: vscode.Range;
  text: string;
}

export class Redirection {
  private readonly client: Client | undefined;
  private made: MadeEdit | undefined;
  private terminal: vscode.Terminal | undefined;

  constructor(
    private readonly linter: Linter,
    private readonly proxyUrl: string,
    { upstream, client }: Choice,
  ) {
    this.client = client;
    // An earlier watch made the edit, and it is still there.
    if (client?.url !== undefined && hostOf(client.url) === hostOf(proxyUrl))
      this.made = {
        uri: vscode.Uri.parse((client.edit ?? client).uri),
        inserted: client.url,
        original: movedTo(upstream, client),
      };
  }

  get setup(): Setup {
    const { client, made } = this;
    // A notebook's kernel does not run in our terminal.
    const variable = client && isInNotebook(client) ? undefined : client?.variable;
    return { variable, edit: client?.edit && { place: placeOf(client), made: made !== undefined } };
  }

  openTerminal(): void {
    const { client, proxyUrl } = this;
    if (!this.terminal || this.terminal.exitStatus) {
      this.terminal = vscode.window.createTerminal({
        name: t("Watched agent"),
        iconPath: new vscode.ThemeIcon("eye"),
        cwd: client && vscode.workspace.getWorkspaceFolder(client.document.uri)?.uri,
        env: { [client?.variable ?? "OPENAI_BASE_URL"]: client ? movedTo(proxyUrl, client) : proxyUrl },
        message: t(
          "In this terminal, {0} points to Kimi Lens. Run your agent here.",
          client?.variable ?? "OPENAI_BASE_URL",
        ),
        // After a reload the proxy is gone, and the variable would point nowhere.
        isTransient: true,
      });
    }
    this.terminal.show();
  }

  async toggleEdit(column: vscode.ViewColumn): Promise<void> {
    const { client, made } = this;
    if (!client) return;
    const change = made ? await undoOf(made) : await this.editOf(client);
    this.made = undefined;
    if (!change) throw new Error(t("{0} has changed. Set its base URL by hand.", placeOf(client)));

    const { document, range, text } = change;
    const [original, hadUnsavedWork] = [document.getText(range), document.isDirty];
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, range, text);
    if (!(await vscode.workspace.applyEdit(edit))) throw new Error(t("{0} could not be edited.", placeOf(client)));
    if (!made) this.made = { uri: document.uri, inserted: text, original };
    await vscode.window.showTextDocument(document, {
      viewColumn: column,
      selection: range.with({ end: range.start.translate(0, text.length) }),
    });
    // The agent runs from the file on disk. But the user's own unsaved changes are not ours to save.
    if (!hadUnsavedWork && !document.isUntitled && !isInNotebook(client)) await document.save();
  }

  /** Asks again, since the user may have typed since the watch began. */
  private async editOf(known: Client): Promise<Change | undefined> {
    const document = await vscode.workspace.openTextDocument(known.document.uri);
    const distance = ({ range }: { range: { start: { line: number } } }) =>
      Math.abs(range.start.line - known.range.start.line);
    const [client] = (await this.linter.clientUrls(document))
      .filter(({ url, variable }) => url === known.url && variable === known.variable)
      .sort((a, b) => distance(a) - distance(b));
    if (!client?.edit) return undefined;
    const { uri, range, before, after } = client.edit;
    const { start, end } = range;
    return {
      // In a notebook, the URL may be written in another cell.
      document: await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)),
      range: new vscode.Range(start.line, start.character, end.line, end.character),
      text: before + movedTo(this.proxyUrl, client) + after,
    };
  }
}

async function undoOf({ uri, inserted, original }: MadeEdit): Promise<Change | undefined> {
  const document = await vscode.workspace.openTextDocument(uri);
  const start = document.getText().indexOf(inserted);
  if (start < 0) return undefined;
  return {
    document,
    range: new vscode.Range(document.positionAt(start), document.positionAt(start + inserted.length)),
    text: original,
  };
}
