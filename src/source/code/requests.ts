/** From the sightings in a file to the requests that the rules judge, each with its target and extent. */
import { hostOf, isMoonshotUrl } from "../../api/endpoints";
import { type Data, isList } from "../../lint/data";
import type { Extent } from "../../lint/rule";
import { type Surroundings, type Target, resolveTarget } from "../../lint/target";
import { type Discovery, discover, opensConversation, otherVendorIn } from "../discover";
import { contains, originAt } from "../origin";
import type { SourceRequest } from "../reading";
import type { Evaluation } from "./evaluate";
import type { Sighting } from "./snapshot";
import type { ListCell } from "./values";

/** Their lists can look exactly like ours. Other SDKs are told by their shapes. */
const FOREIGN_PACKAGES = /^(@langchain\/|@huggingface\/transformers|(ollama|langchain|groq-sdk|cohere-ai)($|\/))/;

interface Candidate {
  sighting: Sighting;
  found: Discovery;
  /** The evidence that it has of its own, strongest first. */
  standing: (typeof STANDINGS)[number];
  messages?: ListCell;
  lists: ListCell[];
}

type Uses = Map<ListCell, { standing: Candidate["standing"]; target: Target }>;

const STANDINGS = ["sent", "names its model", "bare"] as const;

export function requestsOf(evaluation: Evaluation, text: string, around: Surroundings): SourceRequest[] {
  const candidates = candidatesIn(evaluation).sort(
    (a, b) => STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing),
  );
  if (candidates.length === 0) return [];
  const [onlyClientUrl, otherClientUrl] = evaluation.clientUrls;
  const surroundingsOf = ({ sighting, found, standing }: Candidate): Surroundings => {
    const sent = standing === "sent" ? sighting.sent : undefined;
    // A client that we could not trace, such as this.client, is the file's only one.
    const isOurClient = sent?.bySdk || (standing === "names its model" && !isMoonshotUrl(onlyClientUrl ?? ""));
    const url =
      sent?.url ?? found.around.url ?? (isOurClient && otherClientUrl === undefined ? onlyClientUrl : undefined);
    const sentAsChat = sent && (sent.bySdk || /\/chat\/completions/.test(sent.url ?? ""));
    return { ...around, ...found.around, url, sentAsChat, foreignClient: sent?.foreignClient };
  };
  const ownTargets = candidates
    .filter(({ standing }) => standing !== "bare")
    .map((each) => resolveTarget(each.found.request, { ...surroundingsOf(each), defaultModel: undefined }));
  const foreignFile = otherVendorOf(evaluation, text, candidates, ownTargets);

  const uses: Uses = new Map();
  return candidates.flatMap((candidate): SourceRequest[] => {
    const { sighting, found, standing, lists } = candidate;
    // A list that goes into a request is judged as part of that request at every other moment too.
    const inherited = lists.map((list) => uses.get(list)).find((use) => use && use.standing !== standing)?.target;
    const target =
      inherited && !hasOwnModel(candidate, inherited)
        ? inherited
        : resolveTarget(found.request, { ...surroundingsOf(candidate), foreignFile });
    if (standing !== "bare") noteUse(uses, candidate, target);
    const source: SourceRequest = {
      request: found.request,
      body: found.body,
      target,
      extent: extentOf(candidate),
      span() {
        const origin = originAt(sighting.origin, found.path) ?? sighting.origin;
        const written = origin.definition ?? origin.span;
        const call = standing === "sent" ? sighting.sent?.call : undefined;
        return call && contains(call, written) ? call : written;
      },
      origin: (path) => originAt(sighting.origin, found.fromRoot(path)),
    };
    // A list that only goes out through map or filter may be put right on the way. A filter still keeps its tools as they are.
    const derived = isList(found.value) && !inherited ? lists[0]?.history.derived : undefined;
    return derived === "mapped" ? [] : derived === "filtered" ? eachToolAlone(source) : [source];
  });
}

/** The first use of a list stands, unless it is another vendor's and an equally strong one is not. */
function noteUse(uses: Uses, { lists, standing }: Candidate, target: Target): void {
  const pending = [...lists];
  for (let list = pending.pop(); list; list = pending.pop()) {
    const earlier = uses.get(list);
    const outranks = earlier?.standing === standing && earlier.target.kind === "foreign" && target.kind !== "foreign";
    if (earlier && !outranks) continue;
    uses.set(list, { standing, target });
    for (const source of list.history.sources) pending.push(source);
  }
}

function eachToolAlone(source: SourceRequest): SourceRequest[] {
  const { tools } = source.request;
  return (isList(tools) ? tools : []).map((tool, index) => ({
    ...source,
    request: { tools: [tool] },
    origin: (path) => source.origin(path.length > 1 ? path.with(1, index) : path),
  }));
}

/** Two requests can share a list and go to two vendors. A request that is merely seen again names the same one. */
function hasOwnModel({ standing, found }: Candidate, inherited: Target): boolean {
  return (
    standing === "names its model" && typeof found.request.model === "string" && inherited.model !== found.request.model
  );
}

function candidatesIn({ observer }: Evaluation): Candidate[] {
  const cellOf = (data: Data | undefined) => (isList(data) ? observer.cellOfList.get(data) : undefined);
  return observer.sightings.flatMap((sighting) =>
    discover(sighting.data, new Set()).flatMap((found): Candidate[] => {
      const messages = cellOf(found.request.messages);
      const lists = [messages, cellOf(found.request.tools)].filter((list) => list !== undefined);
      const isWhole = !isList(found.value);
      const standing =
        sighting.sent && isWhole && found.path.length === 0
          ? "sent"
          : isWhole && found.request.model !== undefined
            ? "names its model"
            : "bare";
      // It was seen in a state that the code goes on to put right.
      const isSuperseded =
        standing !== "sent" &&
        lists.some(({ history }) => history.rearranged && (history.changedAt ?? 0) > sighting.time);
      return isSuperseded ? [] : [{ sighting, found, standing, messages, lists }];
    }),
  );
}

function extentOf({ sighting, found, standing, messages }: Candidate): Extent {
  if (!messages || (standing === "sent" && found.body.messages === found.request.messages))
    return { start: "closed", end: "sent" };
  const { history } = messages;
  if (history.joined && standing !== "names its model") return { start: "open", end: "open" };
  const start = !isList(found.value) || history.namedMessages ? "closed" : "open";
  if (history.joined || (history.changedAt ?? 0) > sighting.time) return { start, end: "open" };
  if (standing !== "bare") return { start, end: "sent" };
  return {
    start,
    end: !history.escapes && (start === "closed" || opensConversation(found.request.messages)) ? "bare" : "open",
  };
}

/** What shows that a file is about another vendor, provided that nothing in it is about Kimi. */
function otherVendorOf(
  { clientUrls, imports }: Evaluation,
  text: string,
  candidates: Candidate[],
  ownTargets: Target[],
): string | undefined {
  const urls = [...clientUrls];
  if (
    ownTargets.some(({ kind }) => kind === "kimi" || kind === "hosted") ||
    urls.some((url) => isMoonshotUrl(url) && !url.includes("/anthropic"))
  )
    return undefined;
  const foreign = candidates[ownTargets.findIndex(({ kind }) => kind === "foreign")];
  return (
    foreign?.found.around.models?.[0] ??
    foreign?.sighting.sent?.foreignClient ??
    hostOf(foreign?.sighting.sent?.url ?? urls[0] ?? "") ??
    imports.find((source) => FOREIGN_PACKAGES.test(source)) ??
    otherVendorIn(text)
  );
}
