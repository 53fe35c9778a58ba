/** What the panel's speed is measured on. Each gives the batches for `play`. */
import { asked, ended, polled, replied, started, timed } from "./scenes.mjs";
import { call } from "../support/messages.ts";

const TOKENS_PER_BATCH = 200;
const WORDS = {
  prose: (index) => (index % 60 === 59 ? ".\n" : ` w${index % 997}`),
  "one line": (index) => ` w${index % 997}`,
  chinese: (index) => String.fromCharCode(0x4e00 + ((index * 37) % 3000), 0x4e00 + ((index * 91) % 3000)),
  arguments: (index) => ` w${index % 997}`,
};
export const REPLY_SHAPES = Object.keys(WORDS);

/** One reply with an event for each token, as text or as the arguments of a call. */
export function longReply(tokens, shape = "prose") {
  const pieces = Array.from({ length: tokens }, (_, index) => WORDS[shape](index));
  const isCall = shape === "arguments";
  const events = pieces.map((piece) => ({
    type: "deltas",
    deltas: [isCall ? { calls: [{ slot: 0, index: 0, arguments: piece }] } : { content: piece }],
  }));
  const batches = [timed(started(), asked)];
  for (let from = 0; from < tokens; from += TOKENS_PER_BATCH)
    batches.push(timed(events.slice(from, from + TOKENS_PER_BATCH)));
  const whole = pieces.join("");
  const reply = replied(isCall ? { calls: [call("a", "write_file", whole)] } : { content: whole }).at(-1);
  return [...batches, timed(reply, ended("completed"))];
}

/** A past session, in the one batch in which it is opened. */
export function longJournal(rounds) {
  return [
    timed(
      started(),
      Array.from({ length: rounds }, (_, round) => polled(`{"page":${round}}`)),
      ended("aborted"),
    ),
  ];
}
