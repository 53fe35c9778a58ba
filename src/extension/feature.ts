import type * as vscode from "vscode";

/** What one part of the extension adds to the editor. Its handlers load the rest at first use, so an idle window does not pay for it. */
export interface Feature {
  /** By id. What one throws is shown to the user. */
  commands: Record<string, (...args: never[]) => unknown>;
  /** By view type. Each fills a panel that the editor has brought back. If it fails, the tab is closed. */
  restorers?: Record<string, (panel: vscode.WebviewPanel, restore: string) => Promise<void>>;
  /** `deactivate` waits for it, so that no process outlives the window and each journal is whole. */
  close(): Promise<void>;
}
