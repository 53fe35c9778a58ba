import type * as vscode from "vscode";
import type { Feature } from "../feature";
import type { Linter } from "../linter";
import type { Watcher } from "./watcher";

export function watchFeature(context: vscode.ExtensionContext, linter: Linter): Feature {
  let loading: Promise<Watcher> | undefined;
  const watcher = () => (loading ??= import("./watcher").then(({ Watcher }) => new Watcher(context, linter)));
  return {
    commands: {
      "kimiLens.watchAgent": async () => (await watcher()).watch(),
      "kimiLens.stopWatching": async () => (await loading)?.stop(),
    },
    restorers: {
      // The proxy does not outlive a reload, so its panel comes back as the recording.
      "kimiLens.watch": async (panel, journal) =>
        (await import("./recording")).showWatchJournal(context, journal, panel),
    },
    close: async () => (await loading)?.close(),
  };
}
