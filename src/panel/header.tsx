import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { MODELS_CHECKED } from "../api/models";
import { describeEndpoint, describeSpending } from "../timeline/describe";
import type { Timeline } from "../timeline/state";
import { Action, Icon } from "./controls";

export function Header({
  timeline: { request, endpoint, total },
  children,
}: {
  timeline: Timeline;
  children?: ComponentChildren;
}) {
  const costNote = endpoint.simulated
    ? t("Estimated. The simulator costs nothing.")
    : t("At Moonshot's list prices of {0}, in US dollars.", MODELS_CHECKED);
  const hasSpent = total.promptTokens + total.completionTokens > 0;
  return (
    <header>
      {endpoint.simulated && (
        <p class="simulated">
          <Icon name="beaker" />
          <span>
            <strong>{t("Simulator.")}</strong> {t("This is not Kimi: replies are scripted and nothing is billed.")}{" "}
            <Action look="link" message={{ type: "set-key" }}>
              {t("Add API key")}
            </Action>
          </span>
        </p>
      )}
      <div class="summary">
        <h1>
          {request.model} {!endpoint.simulated && <span class="muted">{describeEndpoint(endpoint)}</span>}
        </h1>
        <span class="total muted" title={costNote}>
          {hasSpent && t("Tokens: {0}", describeSpending(total))}
        </span>
        {children && <div class="toolbar">{children}</div>}
      </div>
    </header>
  );
}
