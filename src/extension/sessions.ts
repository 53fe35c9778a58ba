/** Until main.ts calls `registerSessions`. */
import * as vscode from "vscode";
import { type RunOptions, Sessions as Base } from "./session/sessions";

export class Sessions extends Base {
  override run({ uri, ...rest }: Omit<RunOptions, "uri"> & { uri: vscode.Uri | string | undefined }): Promise<void> {
    return super.run({ ...rest, uri: typeof uri === "string" ? vscode.Uri.parse(uri) : uri });
  }
}
