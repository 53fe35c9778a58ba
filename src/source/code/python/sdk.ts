/** How the arguments of a Python SDK's method become the body of a request. */
import type { Heap } from "../heap";
import { type Members, spreadMembers } from "../members";
import type { Slot } from "../values";

/** Fields that only Kimi has. The openai package takes them inside `extra_body`, and raises on a keyword. */
export const KIMI_ONLY_FIELDS: ReadonlySet<string> = new Set(["thinking"]);

/** Options of the openai package and of litellm, which say how to send and are not sent. */
const OPTIONS = new Set([
  "timeout",
  "extra_headers",
  "extra_query",
  "api_key",
  "api_base",
  "base_url",
  "request_timeout",
  "num_retries",
  "max_retries",
  "custom_llm_provider",
  "drop_params",
]);

/** `refused` are the keywords that the openai package would raise on, which other libraries pass on. */
export function asSent(
  heap: Heap,
  written: Members,
  isSent: boolean,
): Members & { omitted: string[]; refused: [string, Slot][] } {
  const members: Members = { slots: new Map(written.slots), unknownKeys: written.unknownKeys };
  const omitted = isSent ? [...members.slots.keys()].filter((key) => OPTIONS.has(key)) : [];
  const refused = [...members.slots].filter(
    ([key, { value }]) => isSent && KIMI_ONLY_FIELDS.has(key) && value.kind !== "opaque",
  );
  const extra = members.slots.get("extra_body");
  for (const key of [...omitted, "extra_body"]) members.slots.delete(key);
  if (extra) spreadMembers(heap, members, extra.value, extra.span, false);
  return { ...members, omitted, refused };
}
