import type { FromPage } from "../timeline/messages";

const vscode = acquireVsCodeApi();

export function send(message: FromPage): void {
  vscode.postMessage(message);
}
