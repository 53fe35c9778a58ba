/** These texts are read by the model, not by the user, so they are not translated. */
import type { Repeat } from "../api/guard";
import { excerpt } from "../api/text";

const OPEN = "<system-reminder>";
const CLOSE = "</system-reminder>";

export type Tone = "mild" | "firm" | "final";

export function reminderFor({ count, period, calls }: Repeat, tone: Tone): string {
  // Arguments are the model's own text. They must not be able to close the tag.
  const listed = calls
    .map((call) => `${call.name}(${excerpt(call.arguments, 200)})`.replaceAll("<", "\\u003c"))
    .join(", ");
  const observation =
    period === 1
      ? `You have called ${listed} ${count} times in a row, with the same result each time.`
      : `You have gone through the same cycle of calls ${count} times, with the same results each time: ${listed}.`;
  const instruction = {
    mild: "Study the result you already have, then try a different approach.",
    firm: "Do not make this call again. Change the arguments, use another tool, or tell the user what is blocking you.",
    final: "Call no more tools. Answer now, in text, with what you know and what is still missing.",
  }[tone];
  return `${OPEN}\n${observation} ${instruction}\n${CLOSE}`;
}

/** A reminder rides on a tool result, which keeps the pair adjacent and the cached prefix intact. */
export function withReminder(result: string, reminder: string): string {
  return `${result}\n\n${reminder}`;
}

export function withoutReminders(result: string): string {
  let rest = result.trimEnd();
  while (rest.endsWith(CLOSE)) {
    const start = rest.lastIndexOf(OPEN);
    if (start < 0) break;
    rest = rest.slice(0, start).trimEnd();
  }
  return rest;
}
