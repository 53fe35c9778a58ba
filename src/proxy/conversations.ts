/** Gives each request its conversation: the one that it goes on from, or a new one. */
import { type Body, NO_BODY, diffBodies } from "../timeline/watch/body";
import type { WatchEventBody } from "../timeline/watch/events";
import { type Conversation, guardOf } from "../timeline/watch/state";
import type { Ledger } from "./ledger";
import { type Match, bestMatch } from "./match";
import type { RequestSeen } from "./observation";
import type { WatchedRequest } from "./request";
import { Thread } from "./thread";

export interface Placement {
  thread: Thread;
  /** For a new conversation, at most a request that has the same body. */
  match?: Match<Thread>;
  /** The event that opens a conversation, or its next part. */
  opening?: WatchEventBody;
  isNew: boolean;
}

export class Conversations {
  /** The one that was last active comes last. */
  private readonly threads = new Set<Thread>();
  private opened = 0;
  private requests = 0;

  constructor(
    private readonly ledger: Ledger,
    readonly emit: (event: WatchEventBody) => void,
  ) {}

  nextRequestNumber(): number {
    return ++this.requests;
  }

  stateOf({ conversation: id }: Thread): Conversation {
    const conversation = this.ledger.conversation(id);
    if (!conversation) throw new Error(`Conversation ${id} is not open.`);
    return conversation;
  }

  place(request: WatchedRequest, { connection, retry }: RequestSeen): Placement {
    const match = bestMatch([...this.threads], { ...request, connection, retry });
    // Nobody retries a request that is still under way. And a prompt that was answered may be anyone's to send again.
    const isTwin =
      match?.kind === "resent" &&
      (match.of.state === "open" || (match.of.state === "answered" && !retry && match.score === 0));
    if (!match || isTwin) {
      const base = match ? this.stateOf(match.trail) : this.likeliestBase(request.body);
      const thread = new Thread(++this.opened, guardOf(this.ledger.watch.limits));
      this.threads.add(thread);
      return { thread, match, isNew: true, opening: openingOf(thread, request.body, base) };
    }
    this.threads.delete(match.trail);
    this.threads.add(match.trail);
    return { thread: match.trail, match, isNew: false };
  }

  /** Call it between two requests of the conversation. */
  nextPartIfFull(thread: Thread, body: Body): WatchEventBody | undefined {
    if (!this.ledger.isPartFull(thread.conversation)) return undefined;
    const earlier = this.stateOf(thread);
    thread.conversation = ++this.opened;
    return { ...openingOf(thread, body, earlier), continues: true };
  }

  makeRoom(): void {
    const conversations = this.ledger.chooseWhatToKeep();
    if (!conversations) return;
    for (const thread of this.threads) if (!conversations.includes(thread.conversation)) this.threads.delete(thread);
    this.emit({ type: "kept", conversations });
  }

  /** Conversations of one agent share their system prompt and their tools, which then are stored once. */
  private likeliestBase({ messages: [first] }: Body): Conversation | undefined {
    const { conversations } = this.ledger.watch;
    const start = first?.slice(0, 80) ?? "";
    return (
      conversations.findLast(({ latest }) => latest.messages[0] === first) ??
      conversations.findLast(({ latest }) => latest.messages[0]?.startsWith(start)) ??
      conversations.at(-1)
    );
  }
}

function openingOf({ conversation }: Thread, body: Body, base: Conversation | undefined) {
  return { type: "opened", conversation, base: base?.id, patch: diffBodies(base?.latest ?? NO_BODY, body) } as const;
}
