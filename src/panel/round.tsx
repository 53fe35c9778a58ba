import { t } from "@vscode/l10n";
import { describeSpending } from "../timeline/describe";
import type { Question, ResultSource } from "../timeline/events";
import type { CallState, Round } from "../timeline/state";
import { Icon } from "./controls";
import { TextForm } from "./text-form";
import type { ComponentChildren } from "preact";
import { send } from "./host";
import { ClippedText, Text } from "./text";

export function RoundView({
  round,
  questions,
  tools,
  children,
}: {
  round: Round;
  questions: Question[] | undefined;
  tools?: ComponentChildren;
  children?: ComponentChildren;
}) {
  const { number, status, prefix, reasoning, content, calls, spending, requestId, notes, failedAttempts, verdict } =
    round;
  const isEmpty = reasoning === "" && content === "" && calls.length === 0;
  // The footer says why a request got no reply at all.
  if (status === "dropped" && isEmpty) return null;
  return (
    <article class={`round ${status}`} aria-busy={status === "waiting" || status === "streaming"}>
      <div class="round-head">
        <h3 title={requestId && t("Request id: {0}", requestId)}>{t("Round {0}", number)}</h3>
        {verdict && verdict.count > 1 && <span class="badge">{t("repeat ×{0}", verdict.count)}</span>}
        {failedAttempts > 0 && status !== "dropped" && <span class="badge">{t("retry {0}", failedAttempts)}</span>}
        {status === "dropped" && <span class="badge">{t("not kept")}</span>}
        <span class="spending muted">
          {spending ? describeSpending(spending) : status === "replied" && t("No usage was reported.")}
        </span>
        {tools && <div class="toolbar">{tools}</div>}
      </div>
      {children}
      {reasoning !== "" && (
        <details class="reasoning" open>
          <summary>
            <Icon name="chevron-right" /> {t("Reasoning")}
          </summary>
          <Text text={reasoning} />
        </details>
      )}
      {prefix + content !== "" && <Text text={prefix + content} class="content" />}
      {calls.map((call, position) => (
        <CallView
          call={call}
          isStreaming={status === "streaming"}
          question={questions?.find((each) => each.call === position)}
          isFirstQuestion={questions?.[0]?.call === position}
        />
      ))}
      {notes.map((note) => (
        <p class="note muted">
          <Icon name="info" /> {note}
        </p>
      ))}
      {verdict?.action === "remind" && (
        <aside class="reminder" aria-label={t("Reminder at {0}", verdict.count)}>
          <h4>
            <Icon name="warning" /> {t("Reminder at {0}", verdict.count)}{" "}
            <span class="muted">{t("appended to the result")}</span>
          </h4>
          <Text text={verdict.reminder} class="code" />
        </aside>
      )}
    </article>
  );
}

function CallView({
  call,
  isStreaming,
  question,
  isFirstQuestion,
}: {
  call: CallState;
  isStreaming: boolean;
  question: Question | undefined;
  isFirstQuestion: boolean;
}) {
  const { id, name, arguments: args, result } = call;
  return (
    <div class={question ? "call asking" : "call"}>
      <div class="call-head">
        <Icon name={isStreaming ? "loading" : "tools"} spin={isStreaming} />
        <strong class="code">{name}</strong>
        <span class="call-id code muted">{id}</span>
      </div>
      {isStreaming ? <Text text={args} class="code arguments" /> : <ClippedText text={args} class="code arguments" />}
      {result && (
        <div class={`result ${result.source}`}>
          <Icon name={result.source === "refused" ? "circle-slash" : "arrow-left"} />
          <ClippedText text={result.content} class="code" />
          <span class="source muted">{describeSource(result.source)}</span>
        </div>
      )}
      {question && (
        <div class="question">
          <p class="muted">{question.why}</p>
          <TextForm
            code
            draft={`answer ${id}`}
            label={t("Result of {0}", name)}
            submitLabel={t("Answer")}
            takesFocus={isFirstQuestion}
            onSubmit={(content) => send({ type: "answer", call: question.call, content })}
          />
        </div>
      )}
    </div>
  );
}

function describeSource(source: ResultSource): string {
  return {
    lens: "lens.tools",
    hand: t("by hand"),
    command: t("command"),
    twin: t("same as its twin"),
    echo: t("built in"),
    refused: t("not run"),
  }[source];
}
