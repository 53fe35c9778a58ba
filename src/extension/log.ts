/** The "Kimi Lens" output channel. Users attach it to bug reports, so it never gets a key or the text of a message. */
import * as vscode from "vscode";

let channel: vscode.LogOutputChannel | undefined;

/** Made at first use, so that a window with nothing about Kimi has no channel. */
export function log(): vscode.LogOutputChannel {
  return (channel ??= vscode.window.createOutputChannel("Kimi Lens", { log: true }));
}
