import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import type { ViewName } from "../timeline/actions";

/** The page can load our script, style and font, and nothing else: no image, no frame, no connection. */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri, view: ViewName): string {
  const nonce = randomBytes(16).toString("base64");
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="${vscode.l10n.bundle ? vscode.env.language : "en"}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Kimi Lens</title>
    <link rel="stylesheet" href="${asset("main.css")}">
  </head>
  <body>
    <div id="app" data-view="${view}" data-translations="${encodeURIComponent(JSON.stringify(vscode.l10n.bundle ?? {}))}"></div>
    <script nonce="${nonce}" src="${asset("main.js")}"></script>
  </body>
</html>`;
}
