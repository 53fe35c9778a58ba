/** Wording that the panel and the terminal share. */
import { t } from "@vscode/l10n";
import { hostOf } from "../api/endpoints";
import { type Spending, formatUsd } from "../api/usage";
import type { Endpoint } from "./events";

export function describeEndpoint({ baseUrl, simulated }: Endpoint): string {
  return simulated ? t("built-in simulator, not Kimi") : (hostOf(baseUrl) ?? baseUrl);
}

export function describeSpending({ promptTokens, cachedTokens, completionTokens, costUsd }: Spending): string {
  const [prompt, cached, completion] = [promptTokens, cachedTokens, completionTokens].map((count) =>
    count.toLocaleString("en-US"),
  );
  const tokens = t("{0} in ({1} cached) · {2} out", prompt ?? "", cached ?? "", completion ?? "");
  return `${tokens} · ${costUsd === undefined ? t("price unknown") : formatUsd(costUsd)}`;
}
