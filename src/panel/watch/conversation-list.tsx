import { t } from "@vscode/l10n";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { isJsonObject } from "../../api/json";
import { excerpt } from "../../api/text";
import type { Conversation, Exchange, Watch } from "../../timeline/watch/state";
import { Button, Icon } from "../controls";
import { describeContent } from "../messages";

const SHOWN_AT_FIRST = 200;
const STEPS: Record<string, number | undefined> = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity };

interface ListProps {
  watch: Watch;
  shown: number;
  onPick: (id: number) => void;
}

/** One stop for the Tab key, and the arrow keys within it. */
export function ConversationList({ watch: { conversations, forgotten }, shown, onPick }: ListProps) {
  const [all, setAll] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const position = conversations.findLastIndex(({ id }) => id === shown);
  const hidden = all ? 0 : Math.max(0, Math.min(position, conversations.length - SHOWN_AT_FIRST));
  useEffect(() => list.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" }), [shown]);

  const onKeyDown = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    const next = step && conversations[Math.max(0, Math.min(conversations.length - 1, position + step))];
    if (!next) return;
    event.preventDefault();
    onPick(next.id);
  };
  return (
    <nav class="conversations" aria-label={t("Conversations")}>
      {forgotten > 0 && <p class="muted">{t("{0} earlier conversations are only in the journal.", forgotten)}</p>}
      {hidden > 0 && (
        <p>
          <Button look="link" onClick={() => setAll(true)}>
            {t("Show earlier conversations ({0})", hidden)}
          </Button>
        </p>
      )}
      <div
        ref={list}
        role="listbox"
        tabIndex={0}
        aria-label={t("Conversations")}
        aria-activedescendant={`conversation-${shown}`}
        onKeyDown={onKeyDown}
      >
        {conversations.slice(hidden).map((conversation) => (
          <Row key={conversation.id} conversation={conversation} isShown={conversation.id === shown} onPick={onPick} />
        ))}
      </div>
    </nav>
  );
}

/** A stream changes no exchange, so it draws no row again. */
function Row({
  conversation,
  isShown,
  onPick,
}: { conversation: Conversation; isShown: boolean } & Pick<ListProps, "onPick">) {
  const { id, exchanges } = conversation;
  return useMemo(() => {
    const { icon, words } = stateOf(exchanges.at(-1));
    const errors = exchanges.filter(hasError).length;
    const warnings = exchanges.filter((each) => !hasError(each) && hasWarning(each)).length;
    return (
      <div id={`conversation-${id}`} role="option" aria-selected={isShown} onClick={() => onPick(id)}>
        <span role="img" aria-label={words} title={words}>
          <Icon name={icon} spin={icon === "loading"} />
        </span>
        <strong>{id}</strong>
        <span class="topic">{topicOf(conversation)}</span>
        {errors > 0 && <Count level="error" count={errors} label={t("Requests with errors: {0}", errors)} />}
        {warnings > 0 && <Count level="warning" count={warnings} label={t("Requests with warnings: {0}", warnings)} />}
        <span class="requests">{exchanges.length === 1 ? t("1 request") : t("{0} requests", exchanges.length)}</span>
      </div>
    );
  }, [id, exchanges, isShown]);
}

function Count({ level, count, label }: { level: "error" | "warning"; count: number; label: string }) {
  return (
    <span class={`count ${level}`} role="img" aria-label={label} title={label}>
      <Icon name={level} /> {count}
    </span>
  );
}

function stateOf(last: Exchange | undefined): { icon: string; words: string } {
  const settled = last?.settled;
  if (!settled) return { icon: "loading", words: t("A request is under way") };
  if (settled.outcome !== "answered") return { icon: "circle-slash", words: t("The last request failed") };
  return settled.calls
    ? { icon: "tools", words: t("Waiting for tool results") }
    : { icon: "check", words: t("Answered") };
}

function hasError({ sent, settled }: Exchange): boolean {
  const isFailure = settled?.outcome === "failed" || settled?.outcome === "blocked";
  return isFailure || sent.pastLimit !== undefined || sent.findings.some(({ severity }) => severity === "error");
}

function hasWarning({ sent, settled }: Exchange): boolean {
  const isResent = sent.resend !== undefined && !sent.resend.opens;
  return (
    Boolean(sent.altered ?? settled?.cacheBreak) ||
    isResent ||
    sent.findings.some(({ severity }) => severity === "warning")
  );
}

function topicOf({ continues, timeline: { request } }: Conversation): string {
  if (continues !== undefined) return t("Conversation {0}, continued", continues);
  const asked = request.messages.filter(isJsonObject).findLast(({ role }) => role === "user");
  return excerpt(describeContent(asked?.content), 160) || describeContent(request.model);
}
