import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { CallState, Entry, Round, Timeline } from "../timeline/state";
import { MessageView, OpeningMessages } from "./messages";
import { RoundView } from "./round";
import { Servers } from "./servers";

/** Scrolled up further than this, the user is reading, and new text does not pull the view down. */
const FOLLOW_DISTANCE = 40;
/** A long session opens at its end, and is drawn further back on request. */
const ENTRIES_AT_A_TIME = 40;

/** Keep each the same function from one drawing to the next: a new one has every entry drawn again. */
export interface Slots {
  /** Under a round's heading. */
  roundNotes?: (round: Round, entry: number) => ComponentChildren;
  /** Buttons in a round's heading. */
  roundTools?: (round: Round, entry: number) => ComponentChildren;
  /** Buttons in the heading of a user's turn. */
  turnTools?: (entry: number) => ComponentChildren;
  belowCall?: (call: CallState, position: number, entry: number) => ComponentChildren;
  /** Draws above and below any entry. */
  around?: (entry: number, view: ComponentChildren) => ComponentChildren;
}

interface TranscriptProps extends Slots {
  timeline: Timeline;
  /** Above the first message. */
  children?: ComponentChildren;
}

export function Transcript({ timeline: { request, servers, entries }, children, ...slots }: TranscriptProps) {
  const { scroller, onScroll, stopFollowing } = useFollowing();
  const lastPage = Math.max(0, entries.length - ENTRIES_AT_A_TIME);
  const [askedFrom, setAskedFrom] = useState(lastPage);
  const first = Math.min(askedFrom, lastPage);
  const opening = useMemo(() => <OpeningMessages messages={request.messages} />, [request]);
  const offered = useMemo(() => <Servers servers={servers} />, [servers]);
  const showFrom = (entry: number) => {
    stopFollowing();
    setAskedFrom(Math.max(0, entry));
  };
  // What the user unfolds stays where it is.
  return (
    <main
      ref={scroller}
      tabIndex={0}
      aria-label={t("Conversation")}
      onScroll={onScroll}
      onClickCapture={({ target }) => (target as Element).closest("summary, [aria-expanded]") && stopFollowing()}
    >
      <div>
        {children}
        {opening}
        {offered}
        {first > 0 && (
          <p class="earlier actions">
            <button type="button" class="link" onClick={() => showFrom(first - ENTRIES_AT_A_TIME)}>
              {t("Show earlier rounds")}
            </button>
            <button type="button" class="link" onClick={() => showFrom(0)}>
              {t("Show all ({0} more)", first)}
            </button>
          </p>
        )}
        {entries.slice(first).map((entry, offset) => (
          <EntryView key={first + offset} {...slots} index={first + offset} entry={entry} />
        ))}
      </div>
    </main>
  );
}

/** Keeps the end in view while the content grows, until the user scrolls up. */
function useFollowing() {
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);
  const lastTop = useRef(0);
  const follow = () => following.current && scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(follow);
    for (const box of [scroller.current, scroller.current?.firstElementChild]) if (box) observer.observe(box);
    return () => observer.disconnect();
  }, []);
  // Only moving up ends the following. The end also recedes when the footer grows or a block opens.
  const onScroll = ({ currentTarget }: Event) => {
    const { scrollHeight, scrollTop, clientHeight } = currentTarget as HTMLElement;
    following.current =
      scrollHeight - scrollTop - clientHeight < FOLLOW_DISTANCE || (following.current && scrollTop >= lastTop.current);
    lastTop.current = scrollTop;
  };

  return { scroller, onScroll, stopFollowing: () => (following.current = false) };
}

/** An unchanged entry gives the same element, which Preact does not draw again. */
function EntryView({ entry, index, ...slots }: { entry: Entry; index: number } & Slots) {
  const { roundNotes, roundTools, turnTools, belowCall, around } = slots;
  return useMemo(() => {
    const view =
      entry.kind === "user" ? (
        <MessageView
          role={entry.withdrawn ? t("{0} (refused, and not sent again)", "user") : "user"}
          text={entry.content}
          tools={turnTools?.(index)}
        />
      ) : (
        <RoundView
          round={entry}
          tools={roundTools?.(entry, index)}
          belowCall={(call, position) => belowCall?.(call, position, index)}
        >
          {roundNotes?.(entry, index)}
        </RoundView>
      );
    return <>{around ? around(index, view) : view}</>;
  }, [entry, index, roundNotes, roundTools, turnTools, belowCall, around]);
}
