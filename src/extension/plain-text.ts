import * as vscode from "vscode";
import { messageOf } from "../api/text";

/** Notifications and status items turn `[text](command:…)` into a link, and `$(name)` into an icon. A file's text must stay text. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(").replaceAll("$(", "$\u200b(");
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
}
