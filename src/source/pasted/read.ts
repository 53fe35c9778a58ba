/** Finds the request in what people copy: a line of a log, a `curl` command, a printed dict. */
import { t } from "@vscode/l10n";
import { isMoonshotUrl } from "../../api/endpoints";
import { stringifyExact } from "../../api/json";
import { type Data, type DataObject, isFullyKnown } from "../../lint/data";
import { type Analysis, type AnalysisOptions, analyze } from "../analysis";
import type { CodeParser } from "../code/parser";
import { isApiUrl } from "../discover";
import { readJsonTree } from "../json/tree";
import { type Language, grammarOf, guessLanguage, mayHoldRequest } from "../languages";
import { checkSize } from "../limits";
import { maskKeys } from "../secrets";
import { readPrinted } from "./printed";
import { isCommand, wordsOf } from "./shell";

export interface Pasted {
  /** A document without headers or keys. A URL that tells whose request it is stands beside the body. */
  text: string;
  /** JSON, unless some of the request is not written out. */
  language: Language;
}

export type ParserFor = (language: Language) => Promise<CodeParser | undefined>;

/** Where a value may begin: an object with its first key, a list of objects, or a string that holds one of them. */
const OPENING = /(?:\bb?'|")(?=\[?\{(?:\\[rn]|\s)*\\+")|\bb'(?=\[?\{)|(?:\[\s*)?\{\s*(?:"|'|[a-z_]\w*:)/g;
/** Each attempt may read to the end of the text. */
const MOST_FAILED_ATTEMPTS = 20;
const COLOUR_CODES = /\p{Cc}\[[\d;]*m/gu;
const URLS = /https?:\/\/[^\s"'`\\^<>|)]+/g;
/** Arguments of an SDK's call that are no part of the body, and may hold a key. */
const NOT_SENT = /^(api_?key|(extra_|default_)?headers|authorization|extra_query|timeout|(api_base|base_?url))$/i;

/** Undefined if the text holds no request. */
export async function readPasted(copied: string, parserFor: ParserFor): Promise<Pasted | undefined> {
  checkSize(copied.length, true);
  const text = copied.replace(COLOUR_CODES, "");
  const found: Found = { bodies: [] };
  if (isCommand(text)) for (const word of wordsOf(text)) await search(word, parserFor, found);
  // The body of a command may also follow it, as a here-document.
  if (found.bodies.length === 0 && !found.partial) await search(text, parserFor, found);
  if (found.bodies.length === 0) return found.partial && { ...found.partial, text: maskKeys(found.partial.text) };

  const url = urlIn(text, stringifyExact(found.bodies));
  const documents = found.bodies.map((body) => (url === undefined ? body : { url, body }));
  return {
    text: `${maskKeys(stringifyExact(documents.length > 1 ? documents : documents[0], 2))}\n`,
    language: "json",
  };
}

/** Text with no name is a document in one of our languages, or else something pasted. */
export async function analyzeUnnamed(text: string, parserFor: ParserFor, options: AnalysisOptions): Promise<Analysis> {
  const read = async ({ text, language }: Pasted) =>
    analyze(text, { ...options, language, parser: await parserFor(language) });
  const language = guessLanguage(text);
  const isData = grammarOf(language) !== language;
  const isPrinted = /^\s*(\[\s*)?\{\s*'/.test(text);
  const asWritten = isCommand(text) || isPrinted ? undefined : await read({ text, language });
  if (asWritten) {
    const firstLineEnd = text.indexOf("\n", text.search(/\S/));
    const [fault] = asWritten.syntaxFaults;
    const opensAsCode = !fault || (firstLineEnd >= 0 && fault.offset > firstLineEnd);
    if (isData || (opensAsCode && (asWritten.requests.length > 0 || asWritten.problems.length > 0))) return asWritten;
  }
  const pasted = await readPasted(text, parserFor);
  if (pasted) return read(pasted);
  if (asWritten) return asWritten;
  throw new Error(t("It holds no Chat Completions request."));
}

interface Found {
  bodies: Data[];
  /** The first request that is cut off or holds a variable. It can only be shown as it is written. */
  partial?: Pasted;
}

async function search(text: string, parserFor: ParserFor, found: Found): Promise<void> {
  if (!mayHoldRequest(text)) return;
  const opening = new RegExp(OPENING);
  for (let failed = 0, match; failed < MOST_FAILED_ATTEMPTS && (match = opening.exec(text));) {
    const rest = text.slice(match.index);
    const language = /^b?'|^[[\s]*\{\s*'/.test(rest) ? "python" : /^[[\s]*\{\s*\w/.test(rest) ? "javascript" : "json";
    const value = await valueAtStart(rest, language, parserFor);
    if (value?.data !== undefined) {
      if (typeof value.data === "string") await search(value.data, parserFor, found);
      else found.bodies.push(...bodiesIn(value.data));
      opening.lastIndex = match.index + value.length;
      continue;
    }
    const part = await partialRequest(rest.slice(0, value?.length), language, parserFor);
    if (part) {
      found.partial ??= part;
      return;
    }
    if (value) opening.lastIndex = match.index + value.length;
    else failed++;
  }
}

async function valueAtStart(text: string, language: Language, parserFor: ParserFor) {
  const parser = await parserFor(language);
  // A bytes literal reads as the string with the same escapes.
  if (parser) return readPrinted(text.replace(/^b'/, "'"), parser);
  const { data, origin, syntaxFaults } = readJsonTree(text);
  const { end } = origin.span;
  if (isFullyKnown(data) && syntaxFaults.every(({ offset }) => offset >= end) && /["\]}]/.test(text.charAt(end - 1)))
    return { data, length: end };
  // A dict that is written with double quotes differs from JSON only in True, False and None.
  const python = /\b(True|False|None)\b/.test(text) ? await parserFor("python") : undefined;
  return python && readPrinted(text, python);
}

function bodiesIn(data: Data): Data[] {
  const { requests } = analyze(stringifyExact(data), { exact: true });
  const whole = requests.filter(({ extent, body }) => extent.start === "closed" && body.messages !== undefined);
  return (whole.length > 0 ? whole : requests).flatMap(({ body, extent }): Data[] => {
    if (!isFullyKnown(body)) return [];
    const isBareList = extent.end !== "sent" && Object.keys(body).length === 1;
    return [isBareList ? (Object.values(body)[0] ?? null) : withoutSecrets(body)];
  });
}

function withoutSecrets(body: DataObject): DataObject {
  return Object.fromEntries(Object.entries(body).filter(([key]) => !NOT_SENT.test(key)));
}

async function partialRequest(text: string, language: Language, parserFor: ParserFor): Promise<Pasted | undefined> {
  const parser = await parserFor(language);
  const source = parser ? `request = ${text}` : text;
  const [request] = analyze(source, { language, parser }).requests;
  if (!request) return undefined;
  const { start, end } = request.span();
  return { text: `${parser ? "request = " : ""}${source.slice(start, end)}\n`, language };
}

/** The first URL of an API outside the bodies, without the parts that may hold a key. */
function urlIn(text: string, bodies: string): string | undefined {
  for (const [written] of text.matchAll(URLS)) {
    if (!URL.canParse(written)) continue;
    const { origin, pathname } = new URL(written);
    const url = origin + pathname.replace(/[.,;:]+$/, "");
    if (
      isApiUrl(url) &&
      (isMoonshotUrl(url) || /\/(v\d+|completions|messages)\/?$/.test(url)) &&
      !bodies.includes(written)
    )
      return url;
  }
  return undefined;
}
