import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { SelfRepeat } from "../api/guard";
import { excerpt } from "../api/text";
import { describeSpending } from "../timeline/describe";
import type { CallState, Round } from "../timeline/state";
import { CallView } from "./call";
import { Icon, IconButton, Note } from "./controls";
import { Facts } from "./facts";
import { Reasoning } from "./reasoning";
import { Text } from "./text";

interface RoundProps {
  round: Round;
  /** Buttons in the heading. */
  tools?: ComponentChildren;
  belowCall?: (call: CallState, position: number) => ComponentChildren;
  /** Under the heading. */
  children?: ComponentChildren;
}

export function RoundView({ round, tools, belowCall, children }: RoundProps) {
  const {
    number,
    status,
    prefix,
    reasoning,
    content,
    calls,
    spending,
    problems,
    attempts,
    verdict,
    selfRepeat,
    output,
  } = round;
  const [isDetailed, setDetailed] = useState(false);
  // The last attempt of a dropped round was not tried again.
  const retries = attempts.length - (status === "dropped" ? 1 : 0);
  return (
    <article class={`round ${status}`} aria-busy={status === "waiting" || status === "streaming"}>
      <div class="round-head">
        <h2>{t("Round {0}", number)}</h2>
        {verdict && verdict.count > 1 && <span class="badge">{t("repeat ×{0}", verdict.count)}</span>}
        {retries > 0 && <span class="badge">{t("retry {0}", retries)}</span>}
        {status === "dropped" && (
          <span class="badge">{reasoning + content === "" && calls.length === 0 ? t("no reply") : t("not kept")}</span>
        )}
        {round.edited && <span class="badge">{t("edited")}</span>}
        <span class="spending muted">
          {spending ? describeSpending(spending) : status === "replied" && t("No usage was reported.")}
        </span>
        <div class="toolbar">
          <IconButton
            icon="info"
            label={t("Details of round {0}", number)}
            expanded={isDetailed}
            onClick={() => setDetailed(!isDetailed)}
          />
          {tools}
        </div>
      </div>
      {isDetailed && <Details round={round} />}
      {children}
      <Reasoning text={reasoning} />
      {prefix + content !== "" && (
        <Text text={content} class="content">
          {prefix !== "" && (
            <span class="prefix" title={t("Your prefill, which the reply continues")}>
              {prefix}
            </span>
          )}
        </Text>
      )}
      {calls.map((call, position) => (
        <CallView key={call.slot ?? position} call={call} round={round}>
          {belowCall?.(call, position)}
        </CallView>
      ))}
      {selfRepeat && status !== "streaming" && <Note level="warning">{describeSelfRepeat(selfRepeat)}</Note>}
      {problems.map(({ message }) => (
        <Note>{message}</Note>
      ))}
      {output && (
        <Note level={output.problem === undefined ? "good" : "error"}>
          {output.problem === undefined
            ? t("The answer fits the json_schema.")
            : t("The answer does not fit the json_schema: {0}", output.problem)}
        </Note>
      )}
      {verdict?.action === "remind" && (
        <div class="reminder">
          <h3>
            <Icon name="warning" /> {t("Reminder at {0}", verdict.count)}{" "}
            <span class="muted">{t("appended to the result")}</span>
          </h3>
          <Text text={verdict.reminder} class="code" />
        </div>
      )}
    </article>
  );
}

export function describeSelfRepeat({ field, passage }: SelfRepeat): string {
  return field === "reasoning"
    ? t('The reasoning repeats itself: "{0}"', excerpt(passage))
    : t('The reply repeats itself: "{0}"', excerpt(passage));
}

function Details({ round: { requestId, finishReason, contextTokens, attempts } }: { round: Round }) {
  return (
    <Facts
      facts={[
        [t("Request id"), requestId ?? t("none"), requestId !== undefined],
        ["finish_reason", finishReason],
        [
          t("Context"),
          contextTokens === undefined ? undefined : t("{0} tokens", contextTokens.toLocaleString("en-US")),
        ],
        ...attempts.map(({ failure, requestId: id }, index): [string, string] => [
          t("Attempt {0}", index + 1),
          [failure.cause, id && t("Request id: {0}", id)].filter(Boolean).join(" "),
        ]),
      ]}
    />
  );
}
