/** A saved stream: what it amounts to, what is wrong with it, and the forensics of each call. */
import { t } from "@vscode/l10n";
import { render } from "preact";
import { useState } from "preact/hooks";
import { spendingOf } from "../../api/usage";
import type { CaptureAction, CaptureMessage, InspectedCapture } from "../../timeline/actions";
import { Button, Empty, Icon, Note } from "../controls";
import { endOf, streamedCalls } from "../forensics/examine";
import { Forensics } from "../forensics/forensics";
import { listen, post } from "../host";
import { Reasoning } from "../reasoning";
import { ClippedText } from "../text";

const MOST_PROBLEMS = 50;
const CALLS_AT_A_TIME = 20;

export function mountCapture(root: HTMLElement): void {
  listen<CaptureMessage>((messages) => {
    const capture = messages.at(-1);
    if (!capture) return;
    render(
      "error" in capture ? (
        <Empty icon="error" title={t("{0} is not a stream capture", capture.name)}>
          <p>{capture.error}</p>
        </Empty>
      ) : (
        <Capture {...capture} />
      ),
      root,
    );
  });
}

function Capture({ name, reply, fragments, problems }: InspectedCapture) {
  const { message, finishReason, usage, complete } = reply;
  const calls = streamedCalls(fragments);
  const [shown, setShown] = useState(CALLS_AT_A_TIME);
  const tokens = usage && spendingOf(usage, { model: "", messages: [] });
  const reveal = (line: number) => post({ type: "reveal", line } satisfies CaptureAction);
  return (
    <>
      <header class="capture-head">
        <h1>{name}</h1>
        <Note level={complete ? "good" : "error"}>
          {complete ? t("The stream is complete.") : t("The stream is not complete.")}{" "}
          <span class="muted">
            finish_reason: {finishReason ?? t("none")} ·{" "}
            {tokens
              ? t("{0} in ({1} cached) · {2} out", tokens.promptTokens, tokens.cachedTokens, tokens.completionTokens)
              : t("No usage was reported.")}
          </span>
        </Note>
      </header>
      <main tabIndex={0} aria-label={t("Reply")}>
        <div class="round">
          {problems.slice(0, MOST_PROBLEMS).map(({ severity, message: text, line }) => (
            <Note level={severity}>
              {text}{" "}
              <Button look="link" onClick={() => reveal(line)}>
                {t("Line {0}", line + 1)}
              </Button>
            </Note>
          ))}
          {problems.length > MOST_PROBLEMS && (
            <p class="muted">{t("And {0} more.", problems.length - MOST_PROBLEMS)}</p>
          )}
          <Reasoning text={message.reasoning_content ?? message.reasoning ?? ""} />
          {message.content !== "" && <ClippedText text={message.content} class="content" />}
          {calls.slice(0, shown).map((call) => (
            <div class="call">
              <div class="call-head">
                <Icon name="tools" />
                <h2 class="code">{call.name || t("(no name)")}</h2>
                <span class="call-id code muted">{call.id}</span>
              </div>
              <Forensics call={call} all={calls} end={endOf(reply.problems, finishReason)} />
            </div>
          ))}
          {calls.length > shown && (
            <Button look="link" onClick={() => setShown(shown + CALLS_AT_A_TIME)}>
              {t("Show more calls ({0} left)", calls.length - shown)}
            </Button>
          )}
          {calls.length === 0 && <p class="muted">{t("The reply has no tool calls.")}</p>}
        </div>
      </main>
    </>
  );
}
