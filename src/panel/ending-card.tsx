/** Why the session is at rest, and the ways to go on. */
import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import type { Failure } from "../api/errors";
import type { Ending } from "../timeline/events";
import { type Timeline, lastRound } from "../timeline/state";
import { Action, Icon, RuleLink } from "./controls";

const MOST_FINDINGS = 5;

export function EndingCard({ ending, timeline }: { ending: Ending; timeline: Timeline }) {
  switch (ending.kind) {
    case "completed":
      return <Notice icon="check" text={t("Completed")} />;
    case "questions":
      return <Notice icon="edit" text={t("Waiting for you to answer the call above.")} />;
    case "aborted":
      return (
        <Notice icon="debug-stop" text={ending.reason}>
          <Action look="link" message={{ type: "go-on" }}>
            {t("Go on")}
          </Action>
        </Notice>
      );
    case "repeat": {
      const tools = [...new Set(ending.repeat.calls.map(({ name }) => name))];
      return (
        <GuardStop reason={ending.reason} round={timeline.rounds}>
          <Action message={{ type: "go-on" }}>{t("Go on, counting from 1")}</Action>
          <Action message={{ type: "go-on", exempt: tools }}>{t("Exempt {0} and go on", tools.join(", "))}</Action>
        </GuardStop>
      );
    }
    case "budget":
      return (
        <GuardStop reason={ending.reason} round={timeline.rounds}>
          <Action message={{ type: "go-on" }}>{t("Go on with a fresh budget")}</Action>
        </GuardStop>
      );
    case "held":
      return (
        <Card icon="error" title={t("Not sent: the request has errors")}>
          {ending.findings.slice(0, MOST_FINDINGS).map(({ rule, message }) => (
            <p>
              {message} <RuleLink rule={rule} />
            </p>
          ))}
          {ending.findings.length > MOST_FINDINGS && (
            <p class="muted">{t("And {0} more.", ending.findings.length - MOST_FINDINGS)}</p>
          )}
          <div class="actions">
            <Action look="primary" message={{ type: "restart" }}>
              {t("Run again from the file")}
            </Action>
            <Action message={{ type: "go-on", sendAnyway: true }}>{t("Send anyway")}</Action>
          </div>
        </Card>
      );
    case "failed":
      return <FailureCard failure={ending.failure} requestId={lastRound(timeline)?.requestId} />;
  }
}

function GuardStop({ reason, round, children }: { reason: string; round: number; children: ComponentChildren }) {
  return (
    <Card icon="stop-circle" title={t("Stopped by the loop guard")}>
      <p>{reason}</p>
      <p class="muted">{t("No further request was sent. The session can go on from round {0}.", round)}</p>
      <div class="actions">{children}</div>
    </Card>
  );
}

function FailureCard({
  failure: { kind, cause, nextStep, detail, status, rule },
  requestId,
}: {
  failure: Failure;
  requestId: string | undefined;
}) {
  const needsEdit = kind === "request" || kind === "model";
  const isAboutEndpoint = kind === "key" || kind === "permission" || kind === "connection";
  return (
    <Card icon="error" title={cause}>
      <p>
        {nextStep} {rule && <RuleLink rule={rule} />}
      </p>
      <p class="code muted">
        {[status && `HTTP ${status}`, detail, requestId && t("Request id: {0}", requestId)].filter(Boolean).join(" · ")}
      </p>
      <div class="actions">
        {isAboutEndpoint && (
          <Action look="primary" message={{ type: "set-key" }}>
            {t("Change key or endpoint")}
          </Action>
        )}
        {needsEdit && (
          <Action look="primary" message={{ type: "restart" }}>
            {t("Run again from the file")}
          </Action>
        )}
        <Action message={{ type: "go-on" }}>{t("Try again")}</Action>
      </div>
    </Card>
  );
}

function Notice({ icon, text, children }: { icon: string; text: string; children?: ComponentChildren }) {
  return (
    <p class="activity muted" role="status">
      <Icon name={icon} /> {text} {children}
    </p>
  );
}

function Card({ icon, title, children }: { icon: string; title: string; children: ComponentChildren }) {
  return (
    <div class="ending" role="alert">
      <h2>
        <Icon name={icon} /> {title}
      </h2>
      {children}
    </div>
  );
}
