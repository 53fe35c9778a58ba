/** What the client did to a reply before it sent it back. A change of spelling that keeps the meaning is none. */
import { t } from "@vscode/l10n";
import { type JsonObject, tryParse } from "../api/json";
import { excerpt } from "../api/text";
import type { AssistantMessage } from "../api/wire";
import { canonical } from "../guard/signature";
import type { Alteration } from "../timeline/watch/events";
import { type Echo, likeness, reasoningOf } from "./echo";
import { type SentCall, asText, contentOf } from "./request";
import { versionsOf } from "./versions";

export interface Received {
  message: AssistantMessage;
  streamed: boolean;
  /** The request ended on a prefill, which the client rightly joins to the reply. */
  prefilled?: boolean;
  /** The server gave no usable ids, so the client has to make its own. */
  lackedIds?: boolean;
  /** It was read by the `.stream()` helper of the `openai` SDK for JavaScript. */
  viaStreamHelper?: boolean;
}

const MOST_ALTERATIONS = 10;

/** `keepsReasoning`: the model also reads the reasoning of turns that made no call. */
export function alterationsOf(received: Received, echo: Echo, keepsReasoning: boolean): Alteration[] {
  const { message: reply } = received;
  const { message: sent } = echo;
  if (!sent) {
    const words =
      echo.results.length > 0
        ? t("The client dropped the assistant message that made the calls. Append the reply before its results.")
        : t("The client dropped the assistant message, so the model does not see its own answer. Append the reply.");
    const said = `${reply.content}\n${listed(callsIn(reply))}`.trim();
    return said === "" ? [] : [alteration("dropped-message", words, said, "")];
  }
  // This may as well be an answer that did not pass through us.
  if (echo.isOutrun || (contentOf(sent).trim() !== "" && likeness(reply, echo) === 0)) return [];
  return [
    ...(reply.tool_calls || keepsReasoning ? ofReasoning(received, sent) : []),
    ...ofContent(received, sent),
    ...ofCalls(received, echo),
  ].slice(0, MOST_ALTERATIONS);
}

function* ofReasoning({ message, prefilled, viaStreamHelper }: Received, sent: JsonObject): Iterable<Alteration> {
  // Kimi takes the reasoning back only under its own name. The hosts that call it "reasoning" take other forms too.
  const isKimis = message.reasoning_content !== undefined;
  if (!isKimis && sent.reasoning_details != null) return;
  const field = isKimis ? "reasoning_content" : "reasoning";
  const [before, after] = [reasoningOf(message), isKimis ? asText(sent.reasoning_content) : reasoningOf(sent)];
  if (before.trim() === "" || isKept(before, after, prefilled)) return;
  const advice = viaStreamHelper
    ? t("The openai SDK's .stream() helper keeps only the last fragment of it. Join the {0} deltas yourself.", field)
    : reasoningOf(sent).trim() === before.trim()
      ? t("It came back under another name. Send it as {0}.", field)
      : t("Send {0} back whole.", field);
  const [kind, words] =
    after.trim() === ""
      ? (["dropped-reasoning", t("The client lost the reply's reasoning.")] as const)
      : before.includes(after.trim().replace(/(…|\.\.\.)$/, ""))
        ? ([
            "cut-reasoning",
            t(
              "The client lost part of the reply's reasoning: {0} of {1} characters are left.",
              after.length,
              before.length,
            ),
          ] as const)
        : (["changed-reasoning", t("The client changed the reply's reasoning.")] as const);
  yield alteration(kind, `${words} ${advice}`, before, after);
}

function* ofContent({ message: { content: before }, prefilled }: Received, sent: JsonObject): Iterable<Alteration> {
  const after = contentOf(sent);
  if (before.trim() === "" || isKept(before, after, prefilled) || canonical(before) === canonical(after)) return;
  const words =
    after.trim() === "" ? t("The client dropped the reply's text.") : t("The client changed the reply's text.");
  yield alteration("changed-content", words, before, after);
}

function* ofCalls({ message, streamed, lackedIds }: Received, { calls: sent, results }: Echo): Iterable<Alteration> {
  const made = callsIn(message);
  const mergeAdvice = t("Merge the fragments by index, and append only their arguments.");
  if (sent.length !== made.length) {
    const counts = t("The reply had {0} tool calls, and the client sent back {1}.", made.length, sent.length);
    const isMismerged = streamed && sent.some((call) => !made.some((each) => isSameWork(each, call)));
    const words = isMismerged ? `${t("The client merged the fragments wrongly.")} ${counts} ${mergeAdvice}` : counts;
    yield alteration(isMismerged ? "mismerged" : "changed-calls", words, listed(made), listed(sent));
    return;
  }

  for (const [call, back] of paired(made, sent)) {
    if (!isSameWork(call, back)) {
      // Arguments that are still JSON were changed on purpose, unless they are another call's.
      const isMismerged =
        streamed &&
        (call.name !== back.name ||
          tryParse(back.arguments) === undefined ||
          made.some((other) => isSameWork(other, back)));
      const words = isMismerged
        ? `${t("The client merged the fragments of {0} wrongly.", excerpt(call.name))} ${mergeAdvice}`
        : t("The client changed the call of {0}.", excerpt(call.name));
      yield alteration(isMismerged ? "mismerged" : "changed-calls", words, listed([call]), listed([back]));
    }
    if (call.id !== back.id && !lackedIds) {
      const words = results.some(({ id }) => id === back.id)
        ? t("The client changed a call's id, in the call and in its result alike. Kimi accepts that.")
        : t("The client changed a call's id, and no result carries the new one. Keep the id as it came.");
      yield alteration("changed-id", words, call.id, back.id);
    }
  }

  const strays = results.filter(
    ({ id }) => !sent.some((call) => call.id === id) && !made.some((call) => call.id === id),
  );
  const unanswered = sent.filter(
    (call) => made.some(({ id }) => id === call.id) && !results.some(({ id }) => id === call.id),
  );
  for (const [index, call] of unanswered.entries()) {
    const stray = strays[index];
    const words = t(
      "The client answered {0} under another id. Use the call's own id as tool_call_id.",
      excerpt(call.name),
    );
    if (stray) yield alteration("changed-id", words, call.id, stray.id);
  }
}

/** By id, then by what they do, and what is left by order. */
function paired(made: readonly SentCall[], sent: readonly SentCall[]): [SentCall, SentCall][] {
  const free = [...sent];
  const pairs = new Map<SentCall, SentCall>();
  for (const fits of [(a: SentCall, b: SentCall) => a.id === b.id, isSameWork, () => true]) {
    for (const call of made) {
      const index = pairs.has(call) ? -1 : free.findIndex((back) => fits(call, back));
      const [back] = index < 0 ? [] : free.splice(index, 1);
      if (back) pairs.set(call, back);
    }
  }
  return [...pairs];
}

function isSameWork(a: SentCall, b: SentCall): boolean {
  return a.name === b.name && (canonical(a.arguments) || "{}") === (canonical(b.arguments) || "{}");
}

function isKept(before: string, after: string, prefilled = false): boolean {
  return prefilled ? after.trim().endsWith(before.trim()) : after.trim() === before.trim();
}

function callsIn({ tool_calls: calls = [] }: AssistantMessage): SentCall[] {
  return calls.map(({ id, function: fn }) => ({ id, ...fn }));
}

function listed(calls: readonly SentCall[]): string {
  return calls.map((call) => `${call.name}(${call.arguments})`).join("\n");
}

function alteration(kind: Alteration["kind"], message: string, before: string, after: string): Alteration {
  return { kind, message, ...versionsOf(before, after) };
}
