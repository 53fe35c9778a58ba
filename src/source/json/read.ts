import { type DataObject, type Path, isList, isObject } from "../../lint/data";
import type { Extent } from "../../lint/rule";
import { carryOver } from "../../lint/sift";
import { type Surroundings, resolveTarget } from "../../lint/target";
import type { AnalysisOptions } from "../analysis";
import { type Discovery, discover, isStoredConversation, opensConversation, otherVendorIn } from "../discover";
import { mayHoldRequest } from "../languages";
import type { JsonString, Reading, SourceRequest } from "../reading";
import { type JsonMemory, readJsonData } from "./data";
import { withExtraBody, withVerifierRoles } from "./formats";
import { inString } from "./strings";

const OPENS_JSON = /^\s*(\[\s*)?\{\s*"/;

export function readJson(text: string, around: Surroundings, options: AnalysisOptions): Reading {
  // The memory is the whole document's, and a string or a line within it would push that out.
  const jsonMemory = options.outer || options.isLine ? undefined : options.jsonMemory;
  const { data, originOf, comments, syntaxFaults } = readJsonData(text, { exact: options.exact, jsonMemory });
  const foreignFile = syntaxFaults.length > 0 ? otherVendorIn(text) : undefined;
  // The span of a whole document is asked for on every keystroke, and without comments it needs no reading.
  const spanAt = (path: Path) =>
    (path.length > 0 || comments.length > 0 || syntaxFaults.length > 0 ? originOf(path)?.span : undefined) ?? {
      start: text.search(/\S/),
      end: text.trimEnd().length,
    };

  const strings: JsonString[] = [];
  const discoveries = discover(data, undefined, {
    around,
    rootIsRequest: around.kimiFile && isObject(data) && (data.model !== undefined || data.messages !== undefined),
    mcp: true,
    onString(content, trail, outer) {
      if (!OPENS_JSON.test(content) || !mayHoldRequest(content)) return;
      const path = [...trail];
      strings.push({ content, around: outer, embedding: inString(text, () => spanAt(path)) });
    },
  });
  if (jsonMemory) rememberHistories(jsonMemory, discoveries);
  const requests = discoveries.map((written): SourceRequest => {
    // A *.kimi.json is sent as it is written.
    const found = around.kimiFile ? written : withVerifierRoles(withExtraBody(written, data));
    const { request, body, path, mcpTools } = found;
    return {
      request,
      body,
      extent: extentOf(found, around, options.isLine),
      // Spelt out, because a spread here took an eighth of the time on a batch file.
      target: resolveTarget(request, {
        kimiFile: around.kimiFile,
        forced: around.forced,
        defaultModel: around.defaultModel,
        modelTable: around.modelTable,
        url: found.around.url,
        models: found.around.models,
        foreignFile,
        // A model or URL around the list tells whose it is.
        mcpTools: mcpTools && !found.around.models && found.around.url === undefined,
      }),
      span: () => spanAt(path),
      origin: (within) => originOf(found.fromRoot(within)),
    };
  });
  return { requests, strings, syntaxFaults, comments: () => comments };
}

function rememberHistories(memory: JsonMemory, discoveries: Discovery[]): void {
  memory.histories = discoveries.map(({ request: { messages } }, index) => {
    if (!isList(messages)) return undefined;
    carryOver(messages, memory.histories?.[index]);
    return messages;
  });
}

function extentOf({ request, value, path }: Discovery, { kimiFile }: Surroundings, isLine = false): Extent {
  const isBareList = Array.isArray(value);
  if (!isBareList && (kimiFile || (request.model !== undefined && !isStoredConversation(request))))
    return { start: "closed", end: "sent" };
  if (isBareList && path.length > 0)
    return { start: "open", end: opensConversation(request.messages) ? "bare" : "open" };
  return { start: "closed", end: isLine && endsOnReply(request) ? "open" : "bare" };
}

/** A training example ends on the reply that is to be learnt, and the calls in that reply need no results. */
function endsOnReply({ messages }: DataObject): boolean {
  const last = isList(messages) ? messages.at(-1) : undefined;
  return isObject(last) && last.role === "assistant";
}
