/** From the sightings in a file to the requests that the rules judge, each with its target and extent. */
import { t } from "@vscode/l10n";
import { hostOf, isMoonshotUrl } from "../../api/endpoints";
import { type Data, type DataObject, UNKNOWN_KEYS, isList, isObject } from "../../lint/data";
import type { Extent } from "../../lint/rule";
import { type Surroundings, type Target, expectsReasoning, resolveTarget } from "../../lint/target";
import { type Discovery, discover, opensConversation, otherVendorIn } from "../discover";
import { type Span, contains, originAt } from "../origin";
import type { SourceRequest } from "../reading";
import type { WholeText } from "../whole-text";
import type { Evaluation } from "./evaluate";
import type { Send } from "./sends";
import type { Sighting } from "./snapshot";
import type { ListCell } from "./values";

/** Their lists can look exactly like ours. Other SDKs are told by their shapes. */
const FOREIGN_PACKAGES =
  /^(@langchain\/|@huggingface\/transformers|(ollama|langchain\w*|groq(-sdk)?|cohere(-ai)?|transformers|dashscope|mistralai|llama_cpp)($|[/.]))/;

const QUOTED_URL = /(?<=["'`])https?:\/\/[^\s"'`{$]+/g;
const MODEL_HOST =
  /\/chat\/completions|openrouter|groq|together|siliconflow|dashscope|fireworks|nvidia|volces|huggingface|:11434|\/openai\b/;

interface Candidate {
  sighting: Sighting;
  found: Discovery;
  /** The evidence that it has of its own, strongest first. */
  standing: (typeof STANDINGS)[number];
  /** Other code goes on to change it or to send it, and its settings are judged there. */
  isDraft: boolean;
  messages?: ListCell;
  lists: ListCell[];
}

type Uses = Map<ListCell, { standing: Candidate["standing"]; target: Target }>;

const STANDINGS = ["sent", "names its model", "bare"] as const;

export interface JudgedSend {
  call: Span;
  target: Target;
  expectsReasoning: boolean;
  send: Send;
  source?: SourceRequest;
}

export interface Judgement {
  requests: SourceRequest[];
  /** Every call that sends to a model, whether or not its body is known. */
  sends: JudgedSend[];
  /** The target of a send that we did not recognise. */
  fileTarget: () => Target;
  /** Undefined if no request decides whose the file is. */
  witnessOfVendor: () => Witness | undefined;
}

/** The request that tells whose a file is: the first for Kimi, or else the first for another vendor. */
interface Witness {
  isKimis: boolean;
  vendor?: string;
  url?: string;
  span: Span;
}

export function judge(evaluation: Evaluation, file: WholeText, around: Surroundings, isTest: boolean): Judgement {
  const candidates = candidatesIn(evaluation).sort(
    (a, b) => STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing),
  );
  const { clientUrls, sends } = evaluation.traffic;
  const onlyClientUrl = clientUrls.size === 1 ? [...clientUrls.keys()][0] : undefined;
  const aroundSend = ({ url, via, isTraced, isChat, foreignClient }: Send): Surroundings => ({
    ...around,
    // A client that we could not trace is the file's only one.
    url: url ?? (via === "http" || isTraced ? undefined : onlyClientUrl),
    sentAsChat: isChat,
    foreignClient,
  });
  const surroundingsOf = ({ sighting, found, standing }: Candidate): Surroundings => {
    if (standing === "sent" && sighting.sent) return { ...aroundSend(sighting.sent), models: found.around.models };
    const isElsewhere = standing === "names its model" && !isMoonshotUrl(onlyClientUrl ?? "");
    const url = found.around.url ?? (isElsewhere ? onlyClientUrl : undefined);
    return { ...around, ...found.around, url, foreignClient: sighting.foreignClient };
  };
  const witness = () => witnessAmong(candidates, surroundingsOf);

  let vendor: { name: string | undefined } | undefined;
  const otherVendor = () => (vendor ??= { name: otherVendorOf(evaluation, file, witness()) }).name;
  const targetOf = ({ inTest }: Sighting, request: DataObject, surroundings: Surroundings): Target => {
    if (inTest) return { kind: "foreign", reason: t("A test expects it to fail, or only compares with it.") };
    const target = resolveTarget(request, { ...surroundings, defaultModel: undefined });
    const isByModelAlone = target.kind === "kimi" && surroundings.url === undefined && target.model !== undefined;
    if (isByModelAlone) return resolveTarget(request, { ...surroundings, url: file.ask(otherHostIn) });
    return target.kind === "unknown" ? resolveTarget(request, { ...surroundings, foreignFile: otherVendor() }) : target;
  };

  // In Python, a slip at the start of a line ends the function that it is in.
  const mayBeCutShort = evaluation.isPython && evaluation.heap.firstDamage !== undefined;
  const uses: Uses = new Map();
  const bySighting = new Map<Sighting, SourceRequest>();
  const requests = candidates.flatMap((candidate): SourceRequest[] => {
    const { sighting, found, standing, lists, isDraft } = candidate;
    // A list that goes into a request is judged as part of that request at every other moment too.
    const inherited = lists.map((list) => uses.get(list)).find((use) => use && use.standing !== standing)?.target;
    const target =
      inherited && !sighting.inTest && !hasOwnModel(candidate, inherited)
        ? inherited
        : targetOf(sighting, found.request, surroundingsOf(candidate));
    if (standing !== "bare") noteUse(uses, candidate, target);
    if (isTest && standing !== "sent" && !lists.some((list) => uses.get(list)?.standing === "sent")) return [];
    const source: SourceRequest = {
      request: isDraft ? listsOf(found.request) : found.request,
      body: found.body,
      omitted: sighting.omitted,
      isSettings: sighting.sent?.isSettings,
      target,
      extent: extentOf(candidate, mayBeCutShort),
      span() {
        const origin = originAt(sighting.origin, found.path) ?? sighting.origin;
        const written = origin.definition ?? origin.span;
        const call = standing === "sent" ? sighting.sent?.call : undefined;
        return call && contains(call, written) ? call : written;
      },
      origin: (path) => originAt(sighting.origin, found.fromRoot(path)),
    };
    if (standing === "sent") bySighting.set(sighting, source);
    // A list that only goes out through map or filter may be put right on the way. A filter still keeps its tools as they are.
    const derived = isList(found.value) && !inherited ? lists[0]?.history.derived : undefined;
    return derived === "mapped" ? [] : derived === "filtered" ? eachToolAlone(source) : [source];
  });

  const judged = sends.flatMap((send): JudgedSend[] => {
    const { call, sighting } = send;
    const source = bySighting.get(sighting);
    if (!source && send.via === "http" && !send.isChat) return [];
    const request = source?.request ?? (isObject(sighting.data) ? sighting.data : { [UNKNOWN_KEYS]: "" });
    const target = source?.target ?? targetOf(sighting, request, aroundSend(send));
    return [{ call, target, expectsReasoning: expectsReasoning(request, target), send, source }];
  });
  const fileTarget = () => resolveTarget({}, { ...around, url: onlyClientUrl, foreignFile: otherVendor() });
  const witnessOfVendor = () => (hasKimiClient(evaluation) ? undefined : witness());
  return { requests, sends: judged, fileTarget, witnessOfVendor };
}

/** For a Kimi model whose way out we cannot trace: another host of models, in a text that names none of Moonshot's. */
function otherHostIn(text: string): string | undefined {
  const urls = text.match(QUOTED_URL) ?? [];
  return urls.some(isMoonshotUrl) ? undefined : urls.find((url) => MODEL_HOST.test(url));
}

function listsOf({ messages, tools }: DataObject): DataObject {
  return { ...(messages !== undefined && { messages }), ...(tools !== undefined && { tools }), [UNKNOWN_KEYS]: "" };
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
      const cell =
        isObject(found.value) && found.body === found.value ? observer.cellOfObject.get(found.value) : undefined;
      const goesOn = cell !== undefined && (cell.followed !== undefined || (cell.changedAt ?? 0) > sighting.time);
      const isDraft = standing === "sent" ? sighting.sent?.isRelayed === true : goesOn;
      return isSuperseded ? [] : [{ sighting, found, standing, isDraft, messages, lists }];
    }),
  );
}

function extentOf({ sighting, found, standing, isDraft, messages }: Candidate, mayBeCutShort: boolean): Extent {
  if (isDraft && !messages) return { start: "open", end: "open" };
  if (!messages || (standing === "sent" && found.body.messages === found.request.messages))
    return { start: "closed", end: "sent" };
  const { history } = messages;
  if (history.joined && standing !== "names its model") return { start: "open", end: "open" };
  const start = !isList(found.value) || history.namedMessages ? "closed" : "open";
  if (history.joined || (history.changedAt ?? 0) > sighting.time) return { start, end: "open" };
  // An app's state starts with no messages.
  if (isDraft || (isList(found.request.messages) && found.request.messages.length === 0)) return { start, end: "open" };
  if (standing !== "bare") return { start, end: "sent" };
  return {
    start,
    end:
      !history.escapes && !mayBeCutShort && (start === "closed" || opensConversation(found.request.messages))
        ? "bare"
        : "open",
  };
}

function witnessAmong(
  candidates: Candidate[],
  surroundingsOf: (candidate: Candidate) => Surroundings,
): Witness | undefined {
  let foreign: Witness | undefined;
  for (const candidate of candidates) {
    const { found, sighting, standing } = candidate;
    if (standing === "bare") continue;
    const { kind } = resolveTarget(found.request, { ...surroundingsOf(candidate), defaultModel: undefined });
    const { sent, root } = sighting;
    const span = sent?.call ?? root.span;
    if (kind === "kimi" || kind === "hosted") return { isKimis: true, span };
    if (kind === "foreign")
      foreign ??= { isKimis: false, vendor: found.around.models?.[0] ?? sent?.foreignClient, url: sent?.url, span };
  }
  return foreign;
}

function clientUrlsIn({ traffic }: Evaluation): string[] {
  return [...traffic.clientUrls.keys()].filter((url) => url !== undefined);
}

function hasKimiClient(evaluation: Evaluation): boolean {
  return clientUrlsIn(evaluation).some((url) => isMoonshotUrl(url) && !url.includes("/anthropic"));
}

/** What shows that a file is about another vendor, provided that nothing in it is about Kimi. */
function otherVendorOf(evaluation: Evaluation, file: WholeText, witness: Witness | undefined): string | undefined {
  if (witness?.isKimis || hasKimiClient(evaluation)) return undefined;
  return (
    witness?.vendor ??
    hostOf(witness?.url ?? clientUrlsIn(evaluation)[0] ?? "") ??
    [...evaluation.imports.keys()].find((source) => FOREIGN_PACKAGES.test(source)) ??
    file.ask(otherVendorIn)
  );
}
