import { t } from "@vscode/l10n";
import { type Gauge, gaugesOf } from "../timeline/gauges";
import type { Timeline } from "../timeline/state";
import { Icon } from "./controls";
import { useNow } from "./hooks";

const NEARLY_SPENT = 0.8;

export function Gauges({ timeline }: { timeline: Timeline }) {
  const now = useNow(!timeline.ending && Number.isFinite(timeline.guard.maxSeconds));
  // A limit that was Infinity has become null on its way here.
  const gauges = gaugesOf(timeline, now).filter(({ limit }) => Number.isFinite(limit));
  return (
    <div class="gauges">
      {gauges.map((gauge) => (
        <GaugeView key={gauge.id} {...gauge} />
      ))}
    </div>
  );
}

function GaugeView({ label, used, limit, text }: Gauge) {
  const share = used >= limit ? 1 : used / limit;
  const level = share === 1 ? "spent" : share >= NEARLY_SPENT ? "nearly" : "";
  const spoken = { spent: t("{0}, used up", text), nearly: t("{0}, nearly used up", text), "": text }[level];
  return (
    <div
      class={`gauge ${level}`}
      role="meter"
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={limit}
      aria-valuenow={Math.min(used, limit)}
      aria-valuetext={spoken}
    >
      {level !== "" && <Icon name={level === "spent" ? "stop-circle" : "warning"} />} {label}{" "}
      <span class="muted">{text}</span>
      <div class="track">
        <div style={{ width: `${share * 100}%` }} />
      </div>
    </div>
  );
}
