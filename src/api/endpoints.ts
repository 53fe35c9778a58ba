import { t } from "@vscode/l10n";

export const INTERNATIONAL_BASE_URL = "https://api.moonshot.ai/v1";
export const CHINA_BASE_URL = "https://api.moonshot.cn/v1";

const MOONSHOT_HOSTS = ["api.moonshot.ai", "api.moonshot.cn", "api.kimi.com", "api.kimi.ai"];

/** The host of an absolute http(s) URL. */
export function hostOf(url: string): string | undefined {
  return /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).host : undefined;
}

export function isMoonshotUrl(url: string): boolean {
  return MOONSHOT_HOSTS.includes(hostOf(url) ?? "");
}

/** One spelling per endpoint, so that a key can be stored under it. Throws if nothing should be sent there. */
export function normalizeBaseUrl(input: string): string {
  const typed = input.trim();
  if (!hostOf(typed))
    throw new Error(t("The base URL must start with https:// or http://, such as {0}.", INTERNATIONAL_BASE_URL));
  const url = new URL(typed);
  if (url.username || url.password || url.search)
    throw new Error(t("The base URL cannot hold a user name, a password or a query."));
  if (url.protocol === "http:" && isMoonshotUrl(typed))
    throw new Error(t("Use https:// for {0}, or the key would travel unencrypted.", url.host));
  const path = url.pathname.replace(/\/+$/, "").replace(/\/chat\/completions$/, "");
  return url.origin + (path === "" && isMoonshotUrl(typed) ? "/v1" : path);
}
