import type { Agent } from "node:http";
import { t } from "@vscode/l10n";
import { getProxyForUrl } from "proxy-from-env";
import { hostOf } from "../api/endpoints";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

/** The agent for the proxy that HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY choose. Ask once for each server. */
export async function proxyAgentFor(target: URL | string): Promise<Agent | undefined> {
  const url = new URL(target);
  const proxy = LOOPBACK.test(url.hostname) ? "" : getProxyForUrl(url.href);
  if (proxy === "") return undefined;
  // The address is not quoted, since it may hold a password.
  if (!hostOf(proxy))
    throw new Error(t("The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY must be an http:// or https:// URL."));
  return url.protocol === "https:"
    ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { keepAlive: true })
    : new (await import("http-proxy-agent")).HttpProxyAgent(proxy, { keepAlive: true });
}
