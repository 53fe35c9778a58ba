/** Wording about a watch that the panel and the terminal share. */
import { t } from "@vscode/l10n";
import { excerpt } from "../../api/text";
import { formatUsd } from "../../api/usage";
import type { Aside, CacheBreak, Recurrence, Resend, Settled, WatchFinding } from "./events";
import type { Exchange } from "./state";

export function describeResend({ of, after, retry, opens }: Resend): string {
  if (retry) return t("The SDK sent request #{0} again, as its retry {1}. The model did not repeat itself.", of, retry);
  if (after === "failed")
    return t("The client sent request #{0} again after it had failed. The model did not repeat itself.", of);
  return opens
    ? t("The same request as #{0}. Another agent or run has the same prompt, or the client sent it twice.", of)
    : t("The client sent request #{0} again, although it had been answered. The model did not repeat itself.", of);
}

export function describeRecurrence({ name, count, first }: Recurrence, request: number): string {
  return first === request
    ? t("The model itself made the same call of {0} {1} times in one reply.", excerpt(name), count)
    : t(
        "The model repeated itself: it has made this call of {0} {1} times, first in reply #{2}.",
        excerpt(name),
        count,
        first,
      );
}

/** Tells apart the three things that look like a loop. Empty until there has been a reply or a resend. */
export function describeDoubles(exchanges: readonly Exchange[]): string[] {
  const resent = exchanges.flatMap(({ sent }) => sent.resend ?? []).at(-1);
  const repeated = exchanges.findLast(({ settled }) => settled?.recurrences?.length);
  const causes = [
    ...(resent ? [describeResend(resent)] : []),
    ...(repeated?.settled?.recurrences?.map((each) => describeRecurrence(each, repeated.sent.number)) ?? []),
  ];
  return causes.length === 0 && exchanges.some(({ settled }) => settled?.outcome === "answered")
    ? [describeNoDouble()]
    : causes;
}

export function describeNoDouble(): string {
  return t(
    "No request was sent twice, and the model made each call once. If you see a double, it is in your own display or handler.",
  );
}

export function describeCacheBreak({ previous, lostTokens, costUsd, difference, idleSeconds }: CacheBreak): string {
  const tokens = lostTokens.toLocaleString("en-US");
  const loss =
    costUsd === undefined
      ? t("The cache missed {0} tokens.", tokens)
      : t("The cache missed {0} tokens, which cost {1} more.", tokens, formatUsd(costUsd));
  const cause = difference
    ? t("The prefix first differs from request #{0} at {1}.", previous, excerpt(difference.place, 120))
    : t("The prefix is that of request #{0}, sent {1} s earlier, so the server let it go.", previous, idleSeconds);
  return `${loss} ${cause}`;
}

/** Such as "200 · tool_calls: search". */
export function describeOutcome({ outcome, status, finishReason, calls }: Settled): string {
  const words = {
    answered: [finishReason, calls && excerpt(calls.join(", "), 120)].filter(Boolean).join(": "),
    failed: status === undefined ? t("not reached") : status < 300 ? t("broken off") : "",
    "hung-up": t("client hung up"),
    blocked: t("refused by the guard"),
    unread: t("not recorded"),
  }[outcome];
  return [status, words].filter(Boolean).join(" · ");
}

export function describeUnexplained(): string {
  return t("Kimi Lens cannot explain this refusal: no rule finds its cause in the request.");
}

export function describeAside({ request, status, reason }: Aside): string {
  return [request, status, reason].filter(Boolean).join(" · ");
}

export function describePath(path: WatchFinding["path"]): string {
  return excerpt(
    path
      .map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`))
      .join("")
      .replace(/^\./, ""),
    120,
  );
}

/** Leaves out what is said elsewhere: the finding that explains a refusal, and the repeat that the guard names. */
export function otherFindings({ sent, settled }: Pick<Exchange, "sent" | "settled">): WatchFinding[] {
  const shown = typeof settled?.explanation === "object" ? settled.explanation : undefined;
  return sent.findings
    .filter(({ rule, path }) => rule !== shown?.rule || describePath(path) !== describePath(shown.path))
    .filter(({ rule }) => rule !== "repeated-tool-call" || sent.pastLimit === undefined);
}
