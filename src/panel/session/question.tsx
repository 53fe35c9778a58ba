/** What a call needs from the user: a result, an approval, or a decision about a write. */
import { t } from "@vscode/l10n";
import { useState } from "preact/hooks";
import type { Question } from "../../timeline/events";
import type { CallState } from "../../timeline/state";
import { Action, Button } from "../controls";
import { useSpareFocus } from "../hooks";
import { send } from "../host";
import { ClippedText } from "../text";
import { TextForm } from "../text-form";
import { Consent } from "./consent";

interface QuestionProps {
  question: Question;
  call: CallState;
  draft: string;
  trusted: boolean;
  takesFocus: boolean;
}

export function QuestionView({ question, call: { name }, draft, trusted, takesFocus }: QuestionProps) {
  const { call, needs, why, launch, earlier } = question;
  const box = useSpareFocus<HTMLDivElement>(takesFocus && needs !== "result");
  const decide = (decision: "run" | "reuse" | "skip", label: string, look?: "primary") => (
    <Action look={look} message={{ type: "decide", call, decision }}>
      {label}
    </Action>
  );
  const skip = decide("skip", t("Do not run"));
  return (
    <div ref={box} class="question" role="group" aria-label={why} tabIndex={-1}>
      <p>{why}</p>
      {launch && (
        <Consent launches={[launch]} trusted={trusted} takesFocus={false}>
          {skip}
        </Consent>
      )}
      {earlier?.result !== undefined && (
        <dl class="facts">
          <dt>{t("Earlier result")}</dt>
          <dd>
            <ClippedText text={earlier.result} class="code" />
          </dd>
        </dl>
      )}
      {(needs === "held" || needs === "review") && (
        <div class="actions">
          {earlier?.result !== undefined && decide("reuse", t("Reuse"), "primary")}
          {needs === "held" ? decide("run", t("Run"), "primary") : decide("run", t("Run again"))}
          {skip}
        </div>
      )}
      <TextForm
        code
        draft={draft}
        label={needs === "result" ? t("Result of {0}", name) : t("Or type its result")}
        submitLabel={t("Answer")}
        takesFocus={takesFocus && needs === "result"}
        onSubmit={(content) => send({ type: "answer", call, content })}
      />
    </div>
  );
}

export function SaveResult({ tool, content }: { tool: string; content: string }) {
  const [state, setState] = useState<"unsaved" | "saving" | "saved">("unsaved");
  const save = async () => {
    if (state !== "unsaved") return;
    setState("saving");
    setState((await send({ type: "save-result", tool, content })) ? "saved" : "unsaved");
  };
  return (
    <p class="save-result" role="status">
      {state === "saved" ? (
        <span class="muted">{t("Saved to lens.tools, for the next run.")}</span>
      ) : (
        <Button look="link" onClick={save}>
          {t("Save to lens.tools")}
        </Button>
      )}
    </p>
  );
}
