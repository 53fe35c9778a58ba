import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Question } from "../timeline/events";
import type { Entry, Round, Timeline } from "../timeline/state";
import { MessageView, OpeningMessages } from "./messages";
import { RoundView } from "./round";

/** Scrolled up further than this, the user is reading, and new text does not pull the view down. */
const FOLLOW_DISTANCE = 40;

/** Keep each the same function from one drawing to the next: a new one has every round drawn again. */
export interface Slots {
  /** Under the round's heading. */
  roundNotes?: (round: Round, entry: number) => ComponentChildren;
  /** Buttons in the round's heading. */
  roundTools?: (round: Round, entry: number) => ComponentChildren;
}

export function Transcript({ timeline: { request, entries, ending }, ...slots }: { timeline: Timeline } & Slots) {
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);
  const lastTop = useRef(0);
  const follow = () => following.current && scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  useLayoutEffect(() => void follow());
  useLayoutEffect(() => {
    const observer = new ResizeObserver(follow);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);
  // Only moving up ends the following. The end also recedes when the footer grows or a block opens.
  const onScroll = ({ currentTarget }: Event) => {
    const { scrollHeight, scrollTop, clientHeight } = currentTarget as HTMLElement;
    following.current =
      scrollHeight - scrollTop - clientHeight < FOLLOW_DISTANCE || (following.current && scrollTop >= lastTop.current);
    lastTop.current = scrollTop;
  };

  const opening = useMemo(() => <OpeningMessages messages={request.messages} />, [request]);
  const questions = ending?.kind === "questions" ? ending.questions : undefined;
  return (
    <main ref={scroller} tabIndex={0} aria-label={t("Conversation")} onScroll={onScroll}>
      {opening}
      {entries.map((entry, index) => (
        <EntryView
          {...slots}
          index={index}
          entry={entry}
          questions={index === entries.length - 1 ? questions : undefined}
        />
      ))}
    </main>
  );
}

/** An unchanged entry gives the same element, which Preact does not draw again. */
function EntryView({
  entry,
  index,
  questions,
  roundNotes,
  roundTools,
}: { entry: Entry; index: number; questions: Question[] | undefined } & Slots) {
  return useMemo(
    () =>
      entry.kind === "user" ? (
        <MessageView
          role={entry.withdrawn ? t("{0} (refused, and not sent again)", "user") : "user"}
          text={entry.content}
        />
      ) : (
        <RoundView round={entry} questions={questions} tools={roundTools?.(entry, index)}>
          {roundNotes?.(entry, index)}
        </RoundView>
      ),
    [entry, index, questions, roundNotes, roundTools],
  );
}
