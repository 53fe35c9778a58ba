/** Why the session is at rest, and the ways to go on. */
import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import type { Failure } from "../../api/errors";
import type { Circumstances } from "../../timeline/actions";
import type { Ending } from "../../timeline/events";
import { type Timeline, lastRound } from "../../timeline/state";
import { Action, Button, Icon, RuleLink } from "../controls";
import { ClippedText } from "../text";
import { Consent } from "./consent";

const MOST_FINDINGS = 5;

interface EndingProps {
  ending: Ending;
  timeline: Timeline;
  circumstances: Circumstances;
  onEditResult: (() => void) | undefined;
}

/** Nothing for an ending that the status line says all about. */
export function EndingCard({ ending, timeline, circumstances, onEditResult }: EndingProps) {
  const restart = circumstances.hasSource && (
    <Action look="primary" message={{ type: "restart" }}>
      {t("Run again from the file")}
    </Action>
  );
  const editResult = onEditResult && <Button onClick={onEditResult}>{t("Edit a result")}</Button>;
  switch (ending.kind) {
    case "completed":
    case "questions":
    case "aborted":
    case "invalid-output":
      return null;
    case "repeat": {
      const tools = [...new Set(ending.repeat.calls.map(({ name }) => name))];
      return (
        <GuardStop reason={ending.reason} round={timeline.rounds}>
          <Action message={{ type: "go-on" }}>{t("Go on, counting from 1")}</Action>
          <Action message={{ type: "go-on", exempt: tools }}>{t("Exempt {0} and go on", tools.join(", "))}</Action>
          {editResult}
        </GuardStop>
      );
    }
    case "budget":
      return (
        <GuardStop reason={ending.reason} round={timeline.rounds}>
          <Action message={{ type: "go-on" }}>{t("Go on with a fresh budget")}</Action>
          {editResult}
        </GuardStop>
      );
    case "consent":
      return (
        <Card icon="shield" look="asking" title={t("Start these MCP servers?")}>
          <Consent launches={ending.launches} trusted={circumstances.trusted} takesFocus />
        </Card>
      );
    case "server-failed":
      return (
        <Card icon="error" title={ending.reason}>
          {ending.detail && <ClippedText text={ending.detail} class="code muted" />}
          <div class="actions">
            {restart}
            <Action message={{ type: "go-on" }}>{t("Try again")}</Action>
          </div>
        </Card>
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
            {restart}
            <Action message={{ type: "go-on", sendAnyway: true }}>{t("Send anyway")}</Action>
          </div>
        </Card>
      );
    case "failed":
      return <FailureCard failure={ending.failure} requestId={lastRound(timeline)?.requestId} restart={restart} />;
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
  failure: { kind, cause, nextStep, detail, status, rule, retryable },
  requestId,
  restart,
}: {
  restart: ComponentChildren;
  failure: Failure;
  requestId: string | undefined;
}) {
  const needsEdit = kind === "request" || kind === "model" || (kind === "reply" && !retryable);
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
        {needsEdit && restart}
        <Action message={{ type: "go-on" }}>{t("Try again")}</Action>
      </div>
    </Card>
  );
}

function Card({
  icon,
  look = "",
  title,
  children,
}: {
  icon: string;
  look?: string;
  title: string;
  children: ComponentChildren;
}) {
  return (
    <div class={`ending ${look}`} role="alert">
      <h2>
        <Icon name={icon} /> {title}
      </h2>
      {children}
    </div>
  );
}
