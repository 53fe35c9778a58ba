import { t } from "@vscode/l10n";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Circumstances } from "../../timeline/actions";
import type { Timeline } from "../../timeline/state";
import { IconButton, Note } from "../controls";
import { GuardStrip } from "../guard-strip";
import { Header } from "../header";
import { send } from "../host";
import { type Slots, Transcript } from "../transcript";
import { EntryEditor, lastResultIn } from "./entry-editor";
import { Footer } from "./footer";
import { QuestionView, SaveResult } from "./question";

export interface SessionProps {
  timeline: Timeline;
  circumstances: Circumstances;
}

interface Editing {
  entry: number;
  part?: string;
}

/** Only the transcript scrolls, so the guard and Stop are always in view. */
export function App({ timeline, circumstances }: SessionProps) {
  const isAtRest = timeline.ending !== undefined && !circumstances.inUseElsewhere;
  const { editing, open, close } = useEditing(isAtRest);
  useStopOnEscape();

  // The entries that the slots read change only while the session runs, and then no slot reads them.
  const slots = useMemo(
    () =>
      sessionSlots({ timeline, circumstances }, isAtRest, editing, (entry) =>
        editing?.entry === entry ? close() : open({ entry }),
      ),
    [timeline.ending, circumstances, editing],
  );
  const lastResult = isAtRest ? lastResultIn(timeline.entries) : undefined;
  return (
    <>
      <Header timeline={timeline}>
        {circumstances.hasSource && (
          <IconButton
            icon="debug-restart"
            label={t("Run again from the file")}
            disabled={!isAtRest}
            onClick={() => send({ type: "restart" })}
          />
        )}
        <IconButton icon="history" label={t("Open a past session")} onClick={() => send({ type: "open-past" })} />
        <IconButton
          icon="bug"
          label={t("Export a redacted journal, for a bug report")}
          onClick={() => send({ type: "export-journal" })}
        />
      </Header>
      <GuardStrip timeline={timeline} />
      <Transcript timeline={timeline} {...slots}>
        {circumstances.leftOut !== undefined && <Note level="info">{circumstances.leftOut}</Note>}
      </Transcript>
      <Footer timeline={timeline} circumstances={circumstances} onEditResult={lastResult && (() => open(lastResult))} />
    </>
  );
}

function sessionSlots(
  { timeline, circumstances }: SessionProps,
  isAtRest: boolean,
  editing: Editing | undefined,
  toggleEditor: (entry: number) => void,
): Slots {
  const { id, entries, ending } = timeline;
  const questions = isAtRest && ending?.kind === "questions" ? ending.questions : [];
  const editButton = (entry: number, label: string) => (
    <IconButton
      icon="edit"
      label={label}
      disabled={!isAtRest}
      expanded={editing?.entry === entry}
      onClick={() => toggleEditor(entry)}
    />
  );
  return {
    roundTools: ({ number }, entry) => (
      <>
        {editButton(entry, t("Edit round {0}, or run again from it", number))}
        <IconButton
          icon="export"
          label={t("Export the request of round {0}", number)}
          onClick={() => send({ type: "export-round", entry })}
        />
      </>
    ),
    turnTools: (entry) => editButton(entry, t("Edit this turn, and run again from it")),
    belowCall: (call, position, entry) => {
      const question = entry === entries.length - 1 ? questions.find((each) => each.call === position) : undefined;
      if (question)
        return (
          <QuestionView
            question={question}
            call={call}
            draft={`answer ${id} ${entry} ${position}`}
            trusted={circumstances.trusted}
            takesFocus={question === questions[0]}
          />
        );
      const isTyped = call.result?.source === "hand" && circumstances.canSaveResults;
      return isTyped && <SaveResult tool={call.name} content={call.result?.content ?? ""} />;
    },
    around: (entry, view) => (
      <>
        {view}
        {editing?.entry === entry && (
          <EntryEditor
            key={editing.part}
            timeline={timeline}
            position={entry}
            firstPart={editing.part}
            onClose={() => toggleEditor(entry)}
          />
        )}
      </>
    ),
  };
}

/** An editor closes when the session goes on, and gives the focus back to what opened it. */
function useEditing(isAtRest: boolean) {
  const [editing, setEditing] = useState<Editing>();
  const opener = useRef<HTMLElement | null>(null);
  useEffect(() => setEditing(undefined), [isAtRest]);
  const open = (next: Editing) => {
    opener.current = document.activeElement as HTMLElement | null;
    setEditing(next);
  };
  const close = () => {
    opener.current?.focus();
    setEditing(undefined);
  };
  return { editing: isAtRest ? editing : undefined, open, close };
}

function useStopOnEscape(): void {
  useEffect(() => {
    const stop = ({ key, isComposing }: KeyboardEvent) =>
      key === "Escape" && !isComposing && void send({ type: "stop" });
    window.addEventListener("keydown", stop);
    return () => window.removeEventListener("keydown", stop);
  }, []);
}
