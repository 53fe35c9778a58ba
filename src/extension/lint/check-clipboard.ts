import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Linter } from "../linter";
import { withoutLinks } from "../plain-text";
import { openRequest } from "../request-documents";
import { atFinding } from "./show-finding";

/** Opens the request on the clipboard as a document, at its gravest finding. */
export async function checkClipboard(linter: Linter): Promise<void> {
  const request = await linter.readPasted(await vscode.env.clipboard.readText());
  if (request === undefined)
    throw new Error(
      t(
        "The clipboard holds no request. Copy a JSON body, a log line with one, a curl command or a printed Python dict.",
      ),
    );
  const editor =
    request.language === "json"
      ? await openRequest(request.text, { name: "clipboard" })
      : await vscode.window.showTextDocument(
          await vscode.workspace.openTextDocument({ language: request.language, content: request.text }),
        );
  const summary = await linter.summaryOf(editor.document);
  const [target] = summary?.targets ?? [];
  if (summary?.error !== undefined) throw new Error(t("Not checked: {0}", summary.error));
  if (summary?.worst) {
    await atFinding(editor, summary.worst, "editor.action.showHover");
  } else if (target?.kind === "foreign") {
    const asKimi = t("Check as Kimi");
    void vscode.window
      .showInformationMessage(
        withoutLinks(t("This request is not for Kimi, and was not checked. {0}", target.reason)),
        asKimi,
      )
      .then((choice) => (choice ? linter.setCheckedAsKimi(editor.document.uri, true) : undefined));
  } else {
    void vscode.window.showInformationMessage(t("Kimi Lens finds nothing wrong in this request."));
  }
}
