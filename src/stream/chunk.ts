import { parseExact, tryParse } from "../api/json";

/** Some hosts send a call's arguments as an object, and an id above 2^53 in it must keep every digit. */
const OBJECT_ARGUMENTS = /"arguments"\s*:\s*\{/;

/** A chunk or a whole completion. Undefined if the text is not complete JSON. */
export function parseChunk(text: string): unknown {
  const chunk = tryParse(text);
  return chunk !== undefined && OBJECT_ARGUMENTS.test(text) ? parseExact(text) : chunk;
}
