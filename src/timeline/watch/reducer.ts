import { addSpending } from "../../api/usage";
import type { ChatRequest } from "../../api/wire";
import { reduce } from "../reducer";
import { EMPTY_TIMELINE, type Timeline } from "../state";
import { NO_BODY, patchBody, textOf } from "./body";
import type { WatchEvent } from "./events";
import { type Conversation, EMPTY_WATCH, type Watch, guardOf } from "./state";

const KEPT_ASIDES = 50;

/** Pure. Each conversation's own events go through the reducer of sessions. */
export function reduceWatch(watch: Watch, event: WatchEvent): Watch {
  const { at } = event;
  const changed = (change: Partial<Watch>): Watch => ({ ...watch, ...change });

  switch (event.type) {
    case "began": {
      const { id, title, upstream, url, enforce, limits, models } = event;
      return { ...EMPTY_WATCH, id, title, upstream, url, enforce, limits, models };
    }
    case "opened":
      return changed({ conversations: [...watch.conversations, opened(watch, event)] });
    case "sent": {
      const { patch, sent } = event;
      const conversations = withConversation(watch, event.conversation, ({ latest, exchanges, timeline }) => ({
        latest: patchBody(latest, patch),
        exchanges: [...exchanges, { entry: timeline.entries.length, patch, sent }],
        // An agent may change its model from one request to the next, and the price goes with it.
        timeline: reduce(withModel(timeline, sent.model), { type: "request", at }),
      }));
      return changed({ conversations, requests: watch.requests + 1 });
    }
    case "step":
      return changed({
        conversations: withConversation(watch, event.conversation, ({ timeline }) => ({
          timeline: reduce(timeline, { ...event.event, at }),
        })),
      });
    case "settled": {
      const { settled } = event;
      const conversations = withConversation(watch, event.conversation, ({ exchanges }) => {
        const last = exchanges.at(-1);
        return last ? { exchanges: exchanges.with(-1, { ...last, settled }) } : {};
      });
      return changed({
        conversations,
        total: settled.spending ? addSpending(watch.total, settled.spending) : watch.total,
      });
    }
    case "aside":
      return changed({ asides: [...watch.asides.slice(1 - KEPT_ASIDES), event.aside] });
    case "kept": {
      const kept = new Set(event.conversations);
      const conversations = watch.conversations.filter(({ id }) => kept.has(id));
      return changed({ conversations, forgotten: watch.forgotten + watch.conversations.length - conversations.length });
    }
    case "stopped":
      return changed({ stopped: true });
  }
}

function opened(watch: Watch, event: Extract<WatchEvent, { type: "opened" }>): Conversation {
  const base = watch.conversations.findLast((each) => each.id === event.base);
  const opening = patchBody(base?.latest ?? NO_BODY, event.patch);
  const earlier = event.continues ? base : undefined;
  const timeline: Timeline = {
    ...EMPTY_TIMELINE,
    id: `${watch.id}/${event.conversation}`,
    title: watch.title,
    endpoint: { baseUrl: watch.upstream, simulated: false },
    // This copy is only drawn, and must survive being posted as JSON. The exact text is in `opening`.
    request: JSON.parse(textOf(opening)) as ChatRequest,
    models: watch.models,
    guard: guardOf(watch.limits),
    startedAt: event.at,
    lastEventAt: event.at,
    ...(earlier && {
      rounds: earlier.timeline.rounds,
      budgeted: earlier.timeline.budgeted,
      verdict: earlier.timeline.verdict,
    }),
  };
  return { id: event.conversation, continues: earlier?.id, opening, latest: opening, exchanges: [], timeline };
}

function withModel(timeline: Timeline, model: string): Timeline {
  return timeline.request.model === model ? timeline : { ...timeline, request: { ...timeline.request, model } };
}

function withConversation(
  { conversations }: Watch,
  id: number,
  change: (conversation: Conversation) => Partial<Conversation>,
): Watch["conversations"] {
  const position = conversations.findLastIndex((each) => each.id === id);
  const conversation = conversations[position];
  return conversation ? conversations.with(position, { ...conversation, ...change(conversation) }) : conversations;
}
