import { t } from "@vscode/l10n";
import { useEffect, useState } from "preact/hooks";
import { type Timeline, lastRound } from "../timeline/state";
import { Action, Icon } from "./controls";
import { TextForm } from "./text-form";
import { EndingCard } from "./ending-card";
import { send } from "./host";

export function Footer({ timeline }: { timeline: Timeline }) {
  const { ending } = timeline;
  const label = !ending || ending.kind === "completed" ? t("Type the next turn") : t("Or tell the model what to do");
  return (
    <footer>
      {ending ? <EndingCard ending={ending} timeline={timeline} /> : <Activity timeline={timeline} />}
      <TextForm
        draft="turn"
        label={label}
        submitLabel={t("Send")}
        disabled={!ending}
        takesFocus={ending !== undefined && ending.kind !== "questions"}
        onSubmit={(content) => send({ type: "say", content })}
      >
        {ending ? undefined : (
          <Action message={{ type: "stop" }}>
            <Icon name="debug-stop" /> {t("Stop")} <kbd>Esc</kbd>
          </Action>
        )}
      </TextForm>
    </footer>
  );
}

function Activity({ timeline }: { timeline: Timeline }) {
  const { retry } = timeline;
  const words = lastRound(timeline)?.status === "streaming" ? t("Streaming…") : t("Waiting for the reply…");
  return (
    <p class="activity muted">
      <Icon name="loading" spin /> {retry ? <Countdown cause={retry.failure.cause} until={retry.at} /> : words}
    </p>
  );
}

function Countdown({ cause, until }: { cause: string; until: number }) {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), 250);
    return () => clearInterval(timer);
  }, []);
  return <span>{`${cause} ${t("Retrying in {0} s.", Math.max(0, Math.ceil((until - Date.now()) / 1000)))}`}</span>;
}
