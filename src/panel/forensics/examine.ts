/** From the fragments of a reply to a verdict on each call: whether it is whole, and if not, who broke it. */
import { t } from "@vscode/l10n";
import { tryParse } from "../../api/json";
import { messageOf } from "../../api/text";
import type { CallFragment, StreamProblem } from "../../timeline/actions";

/** As it was on the wire. */
export interface Fragment {
  /** Its place among the fragments of all calls of the reply, from 1. */
  arrival: number;
  index: number | undefined;
  id: string | undefined;
  name: string | undefined;
  arguments: string;
}

export interface StreamedCall {
  id: string;
  name: string;
  joined: string;
  fragments: Fragment[];
}

/** `open` while it streams, and `cut` if it stopped before the model had finished. */
export type StreamEnd = "open" | "whole" | "length" | "cut";

export interface Examination {
  /** The parser's own words. */
  parseError: string | undefined;
  blame: "none" | "pending" | "model" | "budget" | "connection" | "host";
  verdict: string;
  /** What would trip up a client that merges less carefully. */
  traps: string[];
}

/** By slot, which is the order in which they were opened. */
export function streamedCalls(fragments: readonly CallFragment[]): StreamedCall[] {
  const calls: StreamedCall[] = [];
  for (const [position, { slot, index, id, name, sentId, sentName, arguments: args }] of fragments.entries()) {
    const call = (calls[slot] ??= { id: "", name: "", joined: "", fragments: [] });
    call.id = id ?? call.id;
    call.name = name ?? call.name;
    call.joined += args;
    call.fragments.push({ arrival: position + 1, index, id: sentId ?? id, name: sentName ?? name, arguments: args });
  }
  return calls;
}

export function endOf(problems: readonly StreamProblem[], finishReason: string | null): StreamEnd {
  const has = (kind: StreamProblem["kind"]) => problems.some((problem) => problem.kind === kind);
  if (has("malformed-frame") || has("server-error")) return "cut";
  if (has("length")) return "length";
  // Once finish_reason has come, a missing [DONE] has cost no fragment.
  return has("missing-end") && finishReason === null ? "cut" : "whole";
}

export function examine(call: StreamedCall, all: StreamedCall[], end: StreamEnd): Examination {
  const parseError = end === "open" ? undefined : parseErrorOf(call.joined);
  const others = all.filter((other) => other !== call);
  return { parseError, ...judge(call, others, end, parseError === undefined), traps: trapsIn(call, others) };
}

function parseErrorOf(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function judge(
  { joined, fragments }: StreamedCall,
  others: StreamedCall[],
  end: StreamEnd,
  parses: boolean,
): Pick<Examination, "blame" | "verdict"> {
  if (end === "open") return { blame: "pending", verdict: t("The call is still arriving.") };
  if (parses)
    return {
      blame: "none",
      verdict: t("The model sent whole JSON. If your program sees broken arguments, its client broke them."),
    };
  // A call that had ended before a later one began was not cut by the limit.
  const hadEnded = others.some((other) => (other.fragments[0]?.arrival ?? 0) > (fragments.at(-1)?.arrival ?? Infinity));
  if (end === "length" && !hadEnded)
    return {
      blame: "budget",
      verdict: t("The reply ran out of tokens inside this call. No client could mend it: raise max_completion_tokens."),
    };
  if (end === "cut")
    return {
      blame: "connection",
      verdict: t("Part of the stream is missing. The model may have been right: send the request again."),
    };

  const pieces = fragments.map((fragment) => fragment.arguments).filter((piece) => piece !== "");
  const last = pieces.at(-1) ?? "";
  const isResent =
    pieces.length > 1 &&
    tryParse(last) !== undefined &&
    (pieces.slice(0, -1).join("") === last || pieces.every((piece) => last.startsWith(piece)));
  if (isResent)
    return {
      blame: "host",
      verdict: t("The host sent the arguments more than once. The last fragment alone is whole JSON."),
    };
  if (others.length > 0 && fragments.some(({ index }) => index === undefined))
    return {
      blame: "host",
      verdict: t("The host left out the index, so no client can tell which call each fragment belongs to."),
    };
  return {
    blame: "model",
    verdict:
      joined === ""
        ? t("The model sent no arguments at all, not even an empty object. No client is at fault.")
        : t("The model wrote broken JSON: the stream is whole, and so is every fragment. No client is at fault."),
  };
}

function trapsIn({ fragments }: StreamedCall, others: StreamedCall[]): string[] {
  const [first] = fragments;
  if (!first) return [];
  const count = (key: "id" | "name") => fragments.filter((fragment) => fragment[key] !== undefined).length;
  const span = (fragments.at(-1) ?? first).arrival - first.arrival + 1;
  const traps = [
    span > fragments.length && t("Fragments of other calls arrive in between. A client must merge by index."),
    fragments.some(({ index }) => index === undefined) &&
      t("Fragments lack an index. A client must go by id and order of arrival."),
    first.index !== undefined &&
      others.some((other) => other.fragments[0]?.index === first.index) &&
      t("Another call has the same index. A client must open a new call on a new id."),
    count("id") === 0 && t("No fragment has an id. A client must make one up."),
    count("id") > 0 &&
      first.id === undefined &&
      t("The id is not in the first fragment. A client must take it when it comes."),
    count("id") > 1 && t("More than one fragment has an id. A client must tell a repeat from a further piece."),
    count("name") > 1 && t("More than one fragment has a name. A client must tell a repeat from a further piece."),
  ];
  return traps.filter((trap) => trap !== false);
}
