/** A private-use character, which stands for a number that only counts. */
export const COUNTER = "\uE000";

/** A passage may hold this many other numbers beside its counter. */
const REMEMBERED = 8;
const LONGEST_NUMBER = 12;
/** An ordinal in Chinese numerals counts by nature. */
const NUMBER = /[\d０-９]+|第[零〇一二两三四五六七八九十百千]*/g;

/** Makes "Try 4. Try 5." an exact repeat. Other numbers stay, since a price or an id is new information. */
export class CounterMask {
  /** A number at the end of a piece may go on in the next. */
  private held = "";
  private readonly recent: number[] = [];

  push(piece: string): string {
    const text = this.held + piece;
    this.held = "";
    return text.replace(NUMBER, (number, offset: number) => {
      if (number.length > LONGEST_NUMBER) return number;
      if (offset + number.length < text.length) return this.masked(number);
      this.held = number;
      return "";
    });
  }

  private masked(number: string): string {
    if (number.startsWith("第")) return number === "第" ? number : `第${COUNTER}`;
    const value = Number(number.normalize("NFKC"));
    const counts = this.recent.includes(value - 1);
    if (this.recent.push(value) > REMEMBERED) this.recent.shift();
    return counts ? COUNTER : number;
  }
}
