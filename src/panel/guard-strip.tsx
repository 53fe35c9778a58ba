import { t } from "@vscode/l10n";
import type { GuardOptions, RepeatedCall } from "../api/guard";
import { excerpt } from "../api/text";
import type { Timeline } from "../timeline/state";
import { Icon } from "./controls";
import { Gauges } from "./gauges";

/** A longer ladder shows only the rungs at which something happens. */
const MOST_CELLS = 16;

/** `observing` is for an agent that the guard only watches, and cannot stop. */
export function GuardStrip({ timeline, observing = false }: { timeline: Timeline; observing?: boolean }) {
  const { guard, verdict } = timeline;
  const count = verdict?.count ?? 0;
  const { level, icon, words } = stateOf(timeline, observing);
  return (
    <section class={`guard ${level}`} aria-label={t("Loop guard")}>
      <div class="guard-line">
        <h2>
          <Icon name={icon} /> {t("Loop guard")}
        </h2>
        <span class="guard-state" role="status">
          {words}
        </span>
      </div>
      <Ladder guard={guard} count={count} />
      {verdict && count > 1 && <code class="guard-call">{describeCalls(verdict.calls)}</code>}
      <Gauges timeline={timeline} />
    </section>
  );
}

function Ladder({ guard: { remindAt, stopAt }, count }: { guard: GuardOptions; count: number }) {
  const reminders = [...new Set(remindAt)].filter((rung) => rung < stopAt).sort((a, b) => a - b);
  const cells = stopAt <= MOST_CELLS ? Array.from({ length: stopAt }, (_, index) => index + 1) : [...reminders, stopAt];
  const label =
    reminders.length > 0
      ? t("Count {0}. Reminders at {1}, stop at {2}.", count, reminders.join(", "), stopAt)
      : t("Count {0}. Stop at {1}.", count, stopAt);
  return (
    <div class="ladder" role="img" aria-label={label} title={label}>
      {cells.map((cell) => (
        <span class={`cell${cell <= count ? " reached" : ""}`}>
          {cell === stopAt ? t("stop") : reminders.includes(cell) && cell}
        </span>
      ))}
    </div>
  );
}

function stateOf(
  { verdict, guard, ending }: Timeline,
  observing: boolean,
): {
  level: "calm" | "repeating" | "reminded" | "stopped";
  icon: string;
  words: string;
} {
  if (ending?.kind === "budget")
    return { level: "stopped", icon: "stop-circle", words: t("Stopped by {0}", ending.budget) };
  if (!verdict || verdict.count < 2) return { level: "calm", icon: "shield", words: t("No repeats") };
  const { count, period, action } = verdict;
  const repeat = period === 1 ? t("Same call ×{0}", count) : t("Same cycle ×{0}", count);
  if (action === "stop")
    return {
      level: "stopped",
      icon: "stop-circle",
      words: observing ? t("{0}, past the limit", repeat) : t("{0}, stopped", repeat),
    };
  const wasReminded = !observing && guard.remindAt.some((rung) => rung <= count);
  return wasReminded
    ? { level: "reminded", icon: "warning", words: t("{0}, reminded", repeat) }
    : { level: "repeating", icon: "sync", words: repeat };
}

function describeCalls(calls: RepeatedCall[]): string {
  return excerpt(calls.map((call) => `${call.name}(${call.arguments})`).join(", "), 400);
}
