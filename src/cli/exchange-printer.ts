/** The output of `proxy`: its base URL, then a line for each exchange, with what was found indented below it. */
import { t } from "@vscode/l10n";
import { excerpt, sharedEnds } from "../api/text";
import { describeSpending } from "../timeline/describe";
import * as words from "../timeline/watch/describe";
import type { Sent, Settled, Versions, WatchEvent, WatchFinding, WatchSettings } from "../timeline/watch/events";
import { inert, paint } from "./terminal";

const COLOURS = { error: "red", warning: "yellow", hint: "dim" } as const;

export class ExchangePrinter {
  private readonly underWay = new Map<number, Sent>();
  private sawReply = false;
  private sawDouble = false;

  constructor(private readonly json: boolean) {}

  /** The URL stands alone on the first line, for a script to read. */
  begin({ url, upstream, enforce }: WatchSettings): void {
    this.write({ type: "listening", url, upstream, enforce }, () => [url]);
    this.remark(t("Forwarding to {0}. Give your agent the URL above as its base URL. Ctrl+C stops.", upstream));
  }

  print(event: WatchEvent): void {
    if (event.type === "sent") this.underWay.set(event.sent.number, event.sent);
    if (event.type === "aside") {
      const { aside } = event;
      this.write({ type: "aside", ...aside }, () => [
        paint(aside.kind === "passed" ? "dim" : "red", words.describeAside(aside)),
      ]);
    }
    const sent = event.type === "settled" && this.underWay.get(event.settled.number);
    if (!sent) return;
    const { conversation, settled } = event;
    this.underWay.delete(sent.number);
    this.sawReply ||= settled.outcome === "answered";
    this.sawDouble ||= sent.resend !== undefined || Boolean(settled.recurrences?.length);
    this.write({ type: "exchange", conversation, ...sent, ...settled }, () => [
      headline(conversation, sent, settled),
      ...[...aboutRequest(sent, settled), ...aboutResponse(settled)].map((line) => `  ${line}`),
    ]);
  }

  adviseOnSilence(): void {
    this.remark(
      t(
        "No request has come yet. Check that the agent's client gets this base URL (most code ignores OPENAI_BASE_URL), that it was started again since, that it runs on this machine and in no container, and that NO_PROXY names 127.0.0.1 if HTTP_PROXY is set.",
      ),
    );
  }

  end(): void {
    if (this.sawReply && !this.sawDouble) this.remark(words.describeNoDouble());
  }

  private write(record: object, lines: () => string[]): void {
    // JSON leaves the controls from U+007F on as they are, and a line break in a text could pass for another exchange.
    const written = this.json
      ? [JSON.stringify(record).replace(/\p{Cc}/gu, (control) => `\\u00${control.charCodeAt(0).toString(16)}`)]
      : lines().map((line) => line.replaceAll("\n", " "));
    process.stdout.write(`${written.join("\n")}\n`);
  }

  private remark(text: string): void {
    if (!this.json) process.stderr.write(`${inert(text)}\n`);
  }
}

function headline(conversation: number, { number, model }: Sent, settled: Settled): string {
  const { outcome, spending, milliseconds } = settled;
  return [
    `${paint("bold", `#${number}`)} ${t("conversation {0}", conversation)}`,
    inert(excerpt(model)),
    paint(outcome === "answered" ? "green" : "red", excerpt(words.describeOutcome(settled), 200)),
    spending && describeSpending(spending),
    t("{0} s", (milliseconds / 1000).toFixed(1)),
  ]
    .filter(Boolean)
    .join(" · ");
}

function* aboutRequest(sent: Sent, settled: Settled): Iterable<string> {
  if (sent.resend) yield paint(sent.resend.opens ? "dim" : "yellow", words.describeResend(sent.resend));
  for (const alteration of sent.altered?.alterations ?? []) {
    yield paint("yellow", alteration.message);
    yield* versions(t("received:"), t("sent back:"), alteration);
  }
  yield* words.otherFindings({ sent, settled }).map(finding);
  if (sent.pastLimit !== undefined && settled.outcome !== "blocked")
    yield paint("red", `${sent.pastLimit} ${t("With --enforce, this request would have been refused.")}`);
}

function* aboutResponse({ number, failure, explanation, recurrences = [], cacheBreak }: Settled): Iterable<string> {
  if (failure?.detail) yield paint("red", failure.detail);
  if (typeof explanation === "object") yield `${t("Explained by:")} ${finding(explanation)}`;
  else if (explanation === "none") yield words.describeUnexplained();
  else if (failure) yield inert(`${failure.cause} ${failure.nextStep}`);
  for (const recurrence of recurrences) yield paint("yellow", words.describeRecurrence(recurrence, number));
  if (cacheBreak) yield paint("yellow", words.describeCacheBreak(cacheBreak));
  if (cacheBreak?.difference) yield* versions(t("before:"), t("now:"), cacheBreak.difference);
}

function finding({ severity, rule, message, path }: WatchFinding): string {
  return `${paint(COLOURS[severity], severity)} ${rule} ${paint("dim", words.describePath(path))} ${inert(message)}`;
}

function* versions(first: string, second: string, { before, after }: Versions): Iterable<string> {
  const width = Math.max(first.length, second.length);
  const start = Math.max(0, sharedEnds(before, after).head - 40);
  const shown = (text: string) => inert(excerpt(start > 0 ? `…${text.slice(start)}` : text, 160)) || t("(nothing)");
  yield `  ${paint("dim", first.padEnd(width))} ${shown(before)}`;
  yield `  ${paint("dim", second.padEnd(width))} ${shown(after)}`;
}
