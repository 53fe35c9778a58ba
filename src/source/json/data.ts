import type { Path } from "../../lint/data";
import { type Origin, originAt } from "../origin";
import { StrictJson } from "./strict";
import { type JsonTree, readJsonTree } from "./tree";

export interface JsonData extends Omit<JsonTree, "origin"> {
  originOf: (path: Path) => Origin | undefined;
}

/** The last version of a document that was strict JSON. */
export interface JsonMemory {
  last?: StrictJson;
}

/** Below this many characters, parsing it all is as quick as finding the edit. */
const WORTH_REMEMBERING = 20_000;

/** The data of a text, at the speed of `JSON.parse` if it is strict JSON. `exact` keeps integers above 2^53 whole. */
export function readJsonData(
  text: string,
  { exact, jsonMemory }: { exact?: boolean; jsonMemory?: JsonMemory },
): JsonData {
  const memory = text.length >= WORTH_REMEMBERING ? jsonMemory : undefined;
  const strict = exact ? undefined : memory?.last ? memory.last.edited(text) : StrictJson.parse(text);
  if (!strict) {
    const { origin, ...tree } = readJsonTree(text);
    return { ...tree, originOf: (path) => originAt(origin, path) };
  }
  if (memory) memory.last = strict;
  return { data: strict.data, originOf: (path) => originAt(strict.origin, path), comments: [], syntaxFaults: [] };
}
