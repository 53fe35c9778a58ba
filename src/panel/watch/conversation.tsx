/** One conversation, drawn as a session is, with the proxy's notes in the transcript's slots. */
import { t } from "@vscode/l10n";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useMemo, useRef } from "preact/hooks";
import { textOf } from "../../timeline/watch/body";
import type { WatchFinding } from "../../timeline/watch/events";
import { type Conversation, type Exchange, type Watch, bodyOf } from "../../timeline/watch/state";
import { Button } from "../controls";
import { GuardStrip } from "../guard-strip";
import { type Slots, Transcript } from "../transcript";
import { ask } from "./ask";
import { type Openers, RequestNotes, ResponseNotes } from "./notes";

/** A note can change when its round does not, so it reaches the slots by this way. */
const Exchanges = createContext<{ byEntry: Map<number, Exchange>; openers: Openers } | undefined>(undefined);

const SLOTS: Slots = {
  roundTools: (_, entry) => <OfEntry entry={entry} draw={drawOpenButton} />,
  roundNotes: (_, entry) => <OfEntry entry={entry} draw={drawRequestNotes} />,
  around: (entry, view) => (
    <>
      {view}
      <OfEntry entry={entry} draw={drawResponseNotes} />
    </>
  ),
};

export function ConversationView({ watch, conversation }: { watch: Watch; conversation: Conversation }) {
  const { exchanges, timeline } = conversation;
  const latest = useRef(conversation);
  latest.current = conversation;
  const openers = useMemo(() => openersFor(() => latest.current), []);
  const context = useMemo(
    () => ({ byEntry: new Map(exchanges.map((each) => [each.entry, each])), openers }),
    [exchanges],
  );
  // Nothing runs in a recording, so its clock stands still.
  const guarded =
    watch.stopped && !timeline.ending ? { ...timeline, ending: { kind: "aborted", reason: "" } as const } : timeline;
  return (
    <Exchanges.Provider value={context}>
      <GuardStrip timeline={guarded} observing={!watch.enforce} />
      <Transcript timeline={timeline} {...SLOTS} />
    </Exchanges.Provider>
  );
}

type Draw = (exchange: Exchange, openers: Openers) => ComponentChildren;

function OfEntry({ entry, draw }: { entry: number; draw: Draw }) {
  const context = useContext(Exchanges);
  const exchange = context?.byEntry.get(entry);
  return useMemo(() => <>{context && exchange && draw(exchange, context.openers)}</>, [exchange]);
}

const drawRequestNotes: Draw = (exchange, openers) => <RequestNotes exchange={exchange} openers={openers} />;
const drawResponseNotes: Draw = (exchange, openers) => <ResponseNotes exchange={exchange} openers={openers} />;
const drawOpenButton: Draw = ({ sent: { number } }, openers) => (
  <span class="open-request" title={t("Open the body as a document, with its findings and quick fixes")}>
    <Button look="link" onClick={() => openers.body(number)}>
      {t("Request #{0}", number)}
    </Button>
  </span>
);

function openersFor(current: () => Conversation): Openers {
  return {
    body: (request: number, path?: WatchFinding["path"]) =>
      ask({ type: "open-body", request, json: textOf(bodyOf(current(), request)), path }),
    comparison: ({ number: request, altered }) => {
      const { exchanges, timeline } = current();
      const round = timeline.entries[exchanges.find(({ sent }) => sent.number === altered?.reply)?.entry ?? -1];
      if (round?.kind !== "round" || !round.message) return undefined;
      const { message } = round;
      return () => {
        const sent = bodyOf(current(), request).messages[altered?.position ?? -1];
        return ask({
          type: "compare",
          request,
          received: JSON.stringify(message),
          sent: sent ?? "",
        });
      };
    },
  };
}
