import { type DataList, isObject } from "./data";

/** The position of the last message that is certainly there. Unknown items after it may turn out to be none. */
export function lastKnownPosition(messages: DataList): number {
  return messages.findLastIndex((message) => isObject(message) && typeof message.role === "string");
}

/** The position of the prefill of partial mode: a closing assistant message with `partial: true`. */
export function prefillPosition(messages: DataList): number | undefined {
  const position = lastKnownPosition(messages);
  const last = messages[position];
  return isObject(last) && last.role === "assistant" && last.partial === true ? position : undefined;
}
