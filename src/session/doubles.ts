/**
 * Stands in for the integers above 2^53 in some data, for a validator that knows only doubles. Integers that would
 * round to one double are moved apart, so that `enum`, `const` and bounds compare as they do on every digit.
 */
export class Doubles {
  private readonly standIns = new Map<unknown, number>();
  private readonly digits = new Map<string, string>();

  constructor(data: unknown) {
    const integers = new Set<bigint>();
    JSON.stringify(data, (_, value: unknown) => (typeof value === "bigint" ? integers.add(value).size : value));
    let lowestFree = -Infinity;
    for (const integer of [...integers].sort((a, b) => (a < b ? -1 : 1))) {
      const double = Math.max(Number(integer), lowestFree);
      lowestFree = double + Math.abs(double) * Number.EPSILON;
      this.standIns.set(integer, double);
      this.digits.set(String(double), String(integer));
    }
  }

  stringify(data: unknown): string {
    return JSON.stringify(data, (_, value: unknown) => this.standIns.get(value) ?? value);
  }

  /** A message that quotes stand-ins, with the integers that they stand for. */
  restoredIn(message: string): string {
    return message.replace(/-?\d+(\.\d+)?(e\+\d+)?/g, (number) => this.digits.get(number) ?? number);
  }
}
