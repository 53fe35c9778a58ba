/** "Inspect stream capture": the forensics of a saved stream, kept in step with its text. */
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { messageOf } from "../../api/text";
import { inspectCapture } from "../../stream/capture";
import type { CaptureAction, CaptureMessage } from "../../timeline/actions";
import { PanelHost } from "../panel-host";

type Host = PanelHost<CaptureMessage, CaptureAction>;

const hosts = new Map<string, Host>();

export async function inspect(extensionUri: vscode.Uri, given: vscode.Uri | undefined): Promise<void> {
  const uri = given ?? vscode.window.activeTextEditor?.document.uri ?? (await pickCapture());
  if (!uri) return;
  const document = await vscode.workspace.openTextDocument(uri);
  const open = hosts.get(uri.toString());
  if (open) open.reveal();
  else show(PanelHost.open(extensionUri, "capture"), document);
}

export async function restore(extensionUri: vscode.Uri, panel: vscode.WebviewPanel, uri: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri, true));
  show(new PanelHost(panel, extensionUri, "capture"), document);
}

async function pickCapture(): Promise<vscode.Uri | undefined> {
  return (await vscode.window.showOpenDialog({ title: t("Inspect stream capture") }))?.[0];
}

function show(host: Host, opened: vscode.TextDocument): void {
  let document = opened;
  const uri = document.uri.toString();
  const name = path.posix.basename(document.uri.path);
  let pending: NodeJS.Immediate | undefined;
  const watching = vscode.workspace.onDidChangeTextDocument((change) => {
    if (change.document.uri.toString() !== uri || change.contentChanges.length === 0) return;
    // A file that is closed and opened again is another document.
    document = change.document;
    clearImmediate(pending);
    pending = setImmediate(() => host.post(read(document, name)));
  });
  hosts.set(uri, host);
  host.title = t("Stream: {0}", name);
  host.show({
    restore: uri,
    snapshot: () => [read(document, name)],
    receive: ({ line }) => {
      const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
      return vscode.window.showTextDocument(document.uri, {
        selection: new vscode.Range(line, 0, line, 0),
        viewColumn: editor?.viewColumn ?? vscode.ViewColumn.One,
      });
    },
    dispose: () => {
      watching.dispose();
      hosts.delete(uri);
    },
  });
}

function read(document: vscode.TextDocument, name: string): CaptureMessage {
  try {
    const { reply, deltas, problems } = inspectCapture(document.getText());
    return {
      name,
      reply,
      fragments: deltas.flatMap(({ calls }) => calls ?? []),
      problems: problems.map(({ message, severity, span }) => ({
        message,
        severity,
        line: document.positionAt(span.start).line,
      })),
    };
  } catch (error) {
    return { name, error: messageOf(error) };
  }
}
