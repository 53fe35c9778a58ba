import { t } from "@vscode/l10n";
import { isJsonObject } from "../../api/json";
import { type Timeline, lastRound } from "../../timeline/state";
import { Action, Icon, Note } from "../controls";
import { useNow } from "../hooks";
import { send } from "../host";
import { describeSelfRepeat } from "../round";
import { TextForm } from "../text-form";
import type { SessionProps } from "./app";
import { EndingCard } from "./ending-card";

export function Footer({
  timeline,
  circumstances,
  onEditResult,
}: SessionProps & { onEditResult: (() => void) | undefined }) {
  if (circumstances.inUseElsewhere)
    return (
      <footer>
        <Note icon="lock">
          {t("Another window or process has this session open. It can go on here once that one has closed it.")}
        </Note>
      </footer>
    );

  const { ending } = timeline;
  const round = lastRound(timeline);
  const selfRepeat = round?.status === "streaming" ? round.selfRepeat : undefined;
  const label = !ending || ending.kind === "completed" ? t("Type the next turn") : t("Or tell the model what to do");
  return (
    <footer>
      {ending && (
        <EndingCard ending={ending} timeline={timeline} circumstances={circumstances} onEditResult={onEditResult} />
      )}
      <div class="activity">
        <Activity timeline={timeline} />
        {canWrite(timeline) && (
          <label title={t("Every write asks before it runs.")}>
            <input
              type="checkbox"
              role="switch"
              checked={timeline.holdWrites}
              onClick={(event) => {
                event.preventDefault();
                void send({ type: "hold-writes", on: !timeline.holdWrites });
              }}
            />
            {t("Hold writes")}
          </label>
        )}
      </div>
      {selfRepeat && (
        <div class="self-repeat" role="alert">
          <Note level="warning">{describeSelfRepeat(selfRepeat)}</Note>
        </div>
      )}
      <TextForm
        draft="turn"
        label={label}
        submitLabel={t("Send")}
        disabled={!ending}
        takesFocus={ending !== undefined && ending.kind !== "questions" && ending.kind !== "consent"}
        onSubmit={(content) => send({ type: "say", content })}
      >
        {ending ? undefined : (
          <Action look={selfRepeat ? "primary" : "secondary"} message={{ type: "stop" }}>
            <Icon name="debug-stop" /> {t("Stop")} <kbd>Esc</kbd>
          </Action>
        )}
      </TextForm>
    </footer>
  );
}

/** The live region stays in the page, so that a screen reader hears each change. The countdown stands outside it. */
function Activity({ timeline }: { timeline: Timeline }) {
  const { retry, ending } = timeline;
  const now = useNow(retry !== undefined);
  const [icon, words] = statusOf(timeline) ?? [];
  return (
    <p class="muted">
      {icon && <Icon name={icon} spin={icon === "loading"} />} <span role="status">{words}</span>{" "}
      {retry && <span role="timer">{t("Retrying in {0} s.", Math.max(0, Math.ceil((retry.at - now) / 1000)))}</span>}
      {ending?.kind === "aborted" && (
        <Action look="link" message={{ type: "go-on" }}>
          {t("Go on")}
        </Action>
      )}
    </p>
  );
}

/** Undefined where a card says why the session is at rest. */
function statusOf(timeline: Timeline): [icon: string, words: string] | undefined {
  const { ending, retry } = timeline;
  const round = lastRound(timeline);
  if (ending?.kind === "completed") return ["check", t("Completed")];
  if (ending?.kind === "questions") return ["edit", t("Waiting for you at the call above.")];
  if (ending?.kind === "aborted") return ["debug-stop", ending.reason];
  if (ending?.kind === "invalid-output") return ["error", t("Failed: the answer does not fit the json_schema.")];
  if (ending) return undefined;
  if (retry) return ["sync", retry.failure.cause];
  const running = round?.calls.find((call) => call.runningSince !== undefined);
  if (running) return ["loading", t("Running {0}…", running.name)];
  return ["loading", round?.status === "streaming" ? t("Streaming…") : t("Waiting for the reply…")];
}

function canWrite({ request: { lens } }: Timeline): boolean {
  if (!isJsonObject(lens)) return false;
  const tools = isJsonObject(lens.tools) ? Object.values(lens.tools) : [];
  return (
    lens.mcpServers !== undefined ||
    tools.some((tool) => isJsonObject(tool) && tool.command !== undefined && tool.repeatable !== true)
  );
}
