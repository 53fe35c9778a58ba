/** Finds where the agent in the open file sends its requests, and has the user confirm it. */
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { CHINA_BASE_URL, INTERNATIONAL_BASE_URL, hostOf, isMoonshotUrl, normalizeBaseUrl } from "../../api/endpoints";
import type { ClientUrl } from "../../server/protocol";
import { askForBaseUrl, configuredBaseUrl } from "../keys";
import type { Linter } from "../linter";
import { withoutLinks } from "../plain-text";

export interface Client extends ClientUrl {
  document: vscode.TextDocument;
}

export interface Choice {
  upstream: string;
  client?: Client;
}

type Item = vscode.QuickPickItem & Partial<Choice>;

/** `ports` are those of earlier watches, by upstream: the code may still point to one. Undefined if the user cancels. */
export async function confirmUpstream(linter: Linter, ports: Record<string, number>): Promise<Choice | undefined> {
  const document = (vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors[0])?.document;
  const clients = document
    ? (await linter.clientUrls(document)).map((client): Client => ({ ...client, document }))
    : [];
  const found = clients
    .flatMap((client) => {
      const upstream = upstreamOf(client.url, ports);
      return upstream === undefined ? [] : itemFor(upstream, client);
    })
    .sort((a, b) => Number(isMoonshotUrl(b.upstream)) - Number(isMoonshotUrl(a.upstream)));
  const usual = [...new Set([configuredBaseUrl(), INTERNATIONAL_BASE_URL, CHINA_BASE_URL])]
    .filter((upstream) => !found.some((item) => item.upstream === upstream))
    .map((upstream): Item => ({ label: withoutLinks(upstream), upstream }));

  const picked = await vscode.window.showQuickPick<Item>(
    [...found, ...usual, { label: t("Another base URL…"), alwaysShow: true }],
    {
      title: t("Watch my agent"),
      placeHolder: t("Where does your agent send its requests? They will go on there, with its key."),
    },
  );
  const upstream = picked && (picked.upstream ?? (await askForBaseUrl()));
  if (upstream === undefined) return undefined;
  // A client whose URL is only known at run time may be the one that goes there.
  return { upstream, client: picked?.client ?? clients.find(({ url }) => url === undefined) };
}

export function placeOf(client: Client): string {
  const name = path.posix.basename(client.document.uri.path);
  return isInNotebook(client) ? name : `${name}:${(client.edit ?? client).range.start.line + 1}`;
}

export function isInNotebook({ document }: Client): boolean {
  return document.uri.scheme === "vscode-notebook-cell";
}

/** The client's URL at another server. Its path stays, since the code may or may not add /chat/completions to it. */
export function movedTo(baseUrl: string, { url }: ClientUrl): string {
  return url !== undefined && hostOf(url) ? url.replace(/^https?:\/\/[^/]*/i, new URL(baseUrl).origin) : baseUrl;
}

function itemFor(upstream: string, client: Client): Item & Choice {
  const detail =
    client.variable === undefined
      ? t("Found in {0}", placeOf(client))
      : t("Found in {0}, as the default for {1}", placeOf(client), client.variable);
  return { label: withoutLinks(upstream), detail: withoutLinks(detail), upstream, client };
}

function upstreamOf(url: string | undefined, ports: Record<string, number>): string | undefined {
  if (url === undefined) return undefined;
  try {
    return (
      Object.keys(ports).find((upstream) => hostOf(url) === `127.0.0.1:${ports[upstream] ?? 0}`) ??
      normalizeBaseUrl(url)
    );
  } catch {
    return undefined;
  }
}
