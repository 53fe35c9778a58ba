/** Keeps the API key out of whatever is stored, shown or handed to a tool. */
import type { Delta } from "../stream/accumulator";

const MASK = "[API key]";
/** A stand-in such as "x" or "none", which local servers take, is no secret and occurs in ordinary text. */
const SHORTEST_SECRET = 8;
/** A text that was cut in the middle of a key is masked if it has this much of it. */
const TELLING_START = 16;
/** Fewer characters than this, such as "sk-", tell nothing, and a stream need not be held up for them. */
const HELD_FROM = 4;

/** The key in the environment is a secret too when a session uses another, or none, as a simulated one does. */
export function sessionMask(apiKey?: string): KeyMask {
  return new KeyMask(...new Set([apiKey, process.env.MOONSHOT_API_KEY?.trim()]));
}

/** Masks the events of one stream after another. A model spells a key out over many deltas, so it keeps state. */
export class KeyMask {
  private readonly keys: string[];
  /** For each key and each text that is streaming: its end, if the key may start so, and how much of that has gone out. */
  private readonly open = new Map<string, { start: string; sent: number }>();

  constructor(...keys: (string | undefined)[]) {
    this.keys = keys.flatMap((key) => (key !== undefined && key.length >= SHORTEST_SECRET ? key : []));
  }

  isIn(text: string): boolean {
    return this.keys.some((key) => holdsKey(text, key));
  }

  text(text: string): string {
    return this.keys.reduce(withoutKey, text);
  }

  event<Event extends { type: string; deltas?: Delta[] }>(event: Event): Event {
    if (this.keys.length === 0) return event;
    if (event.type === "request") this.open.clear();
    const joined = event.deltas ? { ...event, deltas: event.deltas.map((delta) => this.delta(delta)) } : event;
    const text = JSON.stringify(joined);
    if (!this.keys.some((key) => holdsKey(text, JSON.stringify(key).slice(1, -1)))) return joined;
    return JSON.parse(text, (_, value: unknown) => (typeof value === "string" ? this.text(value) : value)) as Event;
  }

  private delta(delta: Delta): Delta {
    const { reasoning, content, calls } = delta;
    const masked = (stream: string | number, piece: string) =>
      this.keys.reduce((text, key, index) => this.piece(`${index} ${stream}`, text, key), piece);
    return {
      ...delta,
      ...(reasoning !== undefined && { reasoning: masked("reasoning", reasoning) }),
      ...(content !== undefined && { content: masked("content", content) }),
      ...(calls && { calls: calls.map((call) => ({ ...call, arguments: masked(call.slot, call.arguments) })) }),
    };
  }

  private piece(stream: string, piece: string, apiKey: string): string {
    const { start, sent } = this.open.get(stream) ?? { start: "", sent: 0 };
    const raw = start + piece;
    const text = raw.replaceAll(apiKey, MASK);
    const alreadyOut = raw.startsWith(apiKey) ? 0 : sent;
    let from = text.indexOf(apiKey.charAt(0), Math.max(0, text.length - apiKey.length));
    while (from >= 0 && !apiKey.startsWith(text.slice(from))) from = text.indexOf(apiKey.charAt(0), from + 1);
    const tail = from < 0 ? "" : text.slice(from);
    const end = Math.max(alreadyOut, tail.length < HELD_FROM ? text.length : from);
    this.open.set(stream, { start: tail, sent: end - (text.length - tail.length) });
    return text.slice(alreadyOut, end);
  }
}

function holdsKey(text: string, apiKey: string): boolean {
  return text.includes(apiKey.slice(0, TELLING_START));
}

function withoutKey(text: string, apiKey: string): string {
  if (!holdsKey(text, apiKey)) return text;
  const rest = apiKey.slice(TELLING_START);
  const [first = "", ...others] = text.split(apiKey.slice(0, TELLING_START));
  return [first, ...others.map((after) => after.slice(commonLength(after, rest)))].join(MASK);
}

function commonLength(a: string, b: string): number {
  let length = 0;
  while (length < b.length && a[length] === b[length]) length++;
  return length;
}
