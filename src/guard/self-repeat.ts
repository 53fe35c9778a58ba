/** Notices a stream that says one passage over and over. It works on characters, so it needs no words or language. */
import type { SelfRepeat } from "../api/guard";
import { excerpt } from "../api/text";
import { COUNTER, CounterMask } from "./counters";

const FEWEST_LAPS = 4;
/** A short passage has to fill this many characters, so that a refrain or a laugh is let pass. */
const SHORTEST_RUN = 240;
/** A few equal items of a list, or sentences that differ in a counter, are ordinary. */
const FEWEST_LAPS_IF_LISTED = 16;
/** The longest passage that is noticed is half of this. A power of two. */
const WINDOW = 8192;
/** A passage is found by its last few characters: after this many shifts, a character has left the hash. */
const HASH_SHIFT = 2;
const HASH_BITS = 12;
const LINE_HEAD = 12;

const FENCE = /^\s*(```|~~~)/m;
const BULLET = /^ {0,3}([-*+•]\s|・|\d+[.)、．]\s?)/;
const OPENS_DATA = /^(\s{4}|\t|\s*([|│┃<{}[\]#]|\/\/|"[^"]*":))/;
/** Under `json_object`, prose loops inside a string. */
const OPENS_JSON = /^\s*[{[]*\s*"/;
const LINE_OF_DATA = /[|｜\t]|[;{}[(,]\s*$|\w\(.*\)\s*$|\w,\w+,\w|^\w+,\w|^\s*[\w.]+(\s*=|:) ?\S+\s*$/;
const PIECE_OF_DATA = /[|｜\t]|["'],|\);|^\w*, ?\w*$/;
const SENTENCE = /\p{L}[.!?…](\s|$)|[。！？]|( \p{L}+){5}/u;
const PROSE_CHARACTER = /[\p{L}\p{M}\s.,!?'’、。，！？：…]/gu;

/** Takes time in proportion to the text, and a fixed amount of memory. It reports once for each stream. */
export class SelfRepeatWatch {
  private readonly fields: Partial<Record<SelfRepeat["field"], PassageFinder>> = {};
  private hasReported = false;

  push(deltas: readonly { reasoning?: string; content?: string }[]): SelfRepeat | undefined {
    if (this.hasReported) return undefined;
    for (const delta of deltas) {
      for (const field of ["reasoning", "content"] as const) {
        const text = delta[field];
        const found = text ? (this.fields[field] ??= new PassageFinder()).push(text) : undefined;
        if (!found) continue;
        this.hasReported = true;
        return { field, ...found };
      }
    }
    return undefined;
  }
}

/** Guesses a period from where the latest characters were last seen, and follows it for as long as it holds. */
class PassageFinder {
  private readonly recent = new Uint16Array(WINDOW);
  private readonly lastSeen = new Uint32Array(2 ** HASH_BITS);
  private readonly counters = new CounterMask();
  private position = 0;
  private hash = 0;
  private period = 0;
  /** How many characters in a row have equalled the one a period earlier. */
  private run = 0;
  private lineHead = "";
  private inFence = false;

  push(piece: string): Omit<SelfRepeat, "field"> | undefined {
    const text = this.counters.push(piece);
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      this.followLines(code);
      this.followPeriod(code);
      const { period, run } = this;
      const hasJustRun = (laps: number) => run === Math.max((laps - 1) * period, SHORTEST_RUN);
      // Judging a passage takes as long as it is, so each is judged at two points only.
      if (!hasJustRun(FEWEST_LAPS) && !hasJustRun(FEWEST_LAPS_IF_LISTED)) continue;
      const passage = this.passage();
      if (!this.isLoop(passage, hasJustRun(FEWEST_LAPS_IF_LISTED))) continue;
      return { passage: excerpt(passage.trim().replaceAll(COUNTER, "N"), 160), count: 1 + Math.floor(run / period) };
    }
    return undefined;
  }

  private followLines(code: number): void {
    if (code === 10) {
      if (FENCE.test(this.lineHead)) this.inFence = !this.inFence;
      this.lineHead = "";
    } else if (this.lineHead.length < LINE_HEAD) {
      this.lineHead += String.fromCharCode(code);
    }
  }

  private followPeriod(code: number): void {
    const position = ++this.position;
    this.hash = (this.hash << HASH_SHIFT) + code;
    const slot = Math.imul(this.hash, 0x9e3779b1) >>> (32 - HASH_BITS);
    if (this.period > 0 && this.at(position - this.period) === code) {
      this.run++;
    } else {
      const distance = position - (this.lastSeen[slot] ?? 0);
      this.period = distance < position && distance <= WINDOW / 2 ? distance : 0;
      this.run = 0;
    }
    this.recent[position % WINDOW] = code;
    this.lastSeen[slot] = position;
  }

  private at(position: number): number {
    return this.recent[position % WINDOW] ?? 0;
  }

  /** One lap, starting at a line, a sentence or a word if it has one. */
  private passage(): string {
    const first = this.position - this.period + 1;
    const lap = String.fromCharCode(...Array.from({ length: this.period }, (_, index) => this.at(first + index)));
    const boundary = /\n+/.exec(lap) ?? /[.!?] |[。！？]/.exec(lap) ?? / /.exec(lap);
    const start = boundary ? boundary.index + boundary[0].length : 0;
    return lap.slice(start) + lap.slice(0, start);
  }

  /** Equal rows and statements are ordinary in a table and in code, however many there are. */
  private isLoop(passage: string, isLong: boolean): boolean {
    if (this.inFence && !FENCE.test(passage)) return false;
    const isLongList = isLong && SENTENCE.test(passage);
    if (passage.includes(COUNTER) && !isLongList) return false;
    const text = passage.replaceAll(COUNTER, "0");
    if (!text.includes("\n")) {
      const isInString = OPENS_JSON.test(this.lineHead) && !text.includes('"');
      return (isInString || !OPENS_DATA.test(this.lineHead)) && !PIECE_OF_DATA.test(text) && readsAsProse(text);
    }
    return text.split("\n").some((line) => {
      const words = line.replace(BULLET, "");
      return (
        (isLongList || words === line) && !OPENS_DATA.test(words) && !LINE_OF_DATA.test(words) && readsAsProse(words)
      );
    });
  }
}

function readsAsProse(line: string): boolean {
  return /\p{L}/u.test(line) && (line.match(PROSE_CHARACTER)?.length ?? 0) >= line.length * 0.75;
}
