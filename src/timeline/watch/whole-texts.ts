import { type Body, type BodyPatch, NO_BODY, type Piece, patchBody } from "./body";
import type { WatchEvent } from "./events";

/** The same events with every text written out whole, so that one can be rewritten, as an export does, without harm to the next. */
export function withoutSplices(events: readonly WatchEvent[]): WatchEvent[] {
  const latest = new Map<number | undefined, Body>();
  return events.map((event) => {
    if (event.type !== "opened" && event.type !== "sent") return event;
    const body = patchBody(
      latest.get(event.type === "opened" ? event.base : event.conversation) ?? NO_BODY,
      event.patch,
    );
    latest.set(event.conversation, body);
    const patch: BodyPatch = {
      keys: event.patch.keys,
      values: writtenOut(
        event.patch.values,
        body.fields.map(([, json]) => json),
      ),
      messages: writtenOut(event.patch.messages, body.messages),
    };
    return { ...event, patch };
  });
}

function writtenOut(pieces: readonly Piece[], texts: readonly string[]): Piece[] {
  let position = 0;
  return pieces.map((piece) => {
    position += Array.isArray(piece) ? piece[1] : 1;
    return Array.isArray(piece) ? piece : (texts[position - 1] ?? "");
  });
}
