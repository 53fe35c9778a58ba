import type { DataList } from "../../lint/data";
import type { Analysis } from "../analysis";
import { type JsonVersion, readExactVersion, readNextVersion, readVersion } from "./version";

export type JsonData = Pick<JsonVersion, "data" | "originOf" | "comments" | "syntaxFaults">;

/** What is kept from one version of a document for the next. */
export interface JsonMemory {
  last?: JsonVersion;
  /** By request, its messages. */
  histories?: (DataList | undefined)[];
  /** Of JSON Lines. */
  lines?: Analysis[];
}

/** Below this many characters, parsing it all is as quick as finding the edit. */
const WORTH_REMEMBERING = 20_000;

/** The data of a text, at the speed of `JSON.parse` if it is strict JSON. `exact` keeps integers above 2^53 whole. */
export function readJsonData(
  text: string,
  { exact, jsonMemory }: { exact?: boolean; jsonMemory?: JsonMemory },
): JsonData {
  if (exact) return readExactVersion(text);
  if (!jsonMemory || text.length < WORTH_REMEMBERING) return readVersion(text);
  return (jsonMemory.last = jsonMemory.last ? readNextVersion(jsonMemory.last, text) : readVersion(text));
}
