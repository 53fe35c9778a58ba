/** The page's end of the line to the extension. */
import type { CommonAction, FromPage, PageState, SessionAction, ToPage } from "../timeline/actions";

const vscode = acquireVsCodeApi<PageState>();
const waiting = new Map<number, (accepted: boolean) => void>();
let tickets = 0;

/** Hands on each batch of messages, starting with the source's snapshot. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Each view names its own messages.
export function listen<Message>(onMessages: (messages: Message[]) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<ToPage<Message>>) => {
    if ("settled" in data) {
      waiting.get(data.settled)?.(data.accepted);
      waiting.delete(data.settled);
      return;
    }
    if (data.restore !== vscode.getState()?.restore) vscode.setState({ ...vscode.getState(), restore: data.restore });
    onMessages(data.messages);
  });
  void send({ type: "ready" });
}

/** Resolves with whether the extension did what was asked. The user may cancel a prompt, for one. */
export function post(action: { type: string; [detail: string]: unknown }): Promise<boolean> {
  const message: FromPage<typeof action> = { action, ticket: ++tickets };
  vscode.postMessage(message);
  return new Promise((resolve) => waiting.set(message.ticket, resolve));
}

export const send: (action: SessionAction | CommonAction) => Promise<boolean> = post;

export function savedDraft(name: string): string | undefined {
  return vscode.getState()?.drafts?.[name];
}

/** What is typed and not yet sent outlives a reload of the window. */
export function saveDraft(name: string, text: string | undefined): void {
  const state = vscode.getState();
  const { [name]: earlier, ...others } = state?.drafts ?? {};
  vscode.setState({ ...state, drafts: text === undefined ? others : { ...others, [name]: text } });
}
