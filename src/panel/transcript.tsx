import { t } from "@vscode/l10n";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Question } from "../timeline/events";
import type { Entry, Timeline } from "../timeline/state";
import { MessageView, OpeningMessages } from "./messages";
import { RoundView } from "./round";

/** Scrolled up further than this, the user is reading, and new text does not pull the view down. */
const FOLLOW_DISTANCE = 40;

export function Transcript({ timeline: { request, entries, ending } }: { timeline: Timeline }) {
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
        <EntryView entry={entry} questions={index === entries.length - 1 ? questions : undefined} />
      ))}
    </main>
  );
}

/** An unchanged entry gives the same element, which Preact does not draw again. */
function EntryView({ entry, questions }: { entry: Entry; questions: Question[] | undefined }) {
  return useMemo(
    () =>
      entry.kind === "user" ? (
        <MessageView
          role={entry.withdrawn ? t("{0} (refused, and not sent again)", "user") : "user"}
          text={entry.content}
        />
      ) : (
        <RoundView round={entry} questions={questions} />
      ),
    [entry, questions],
  );
}
