const WORDS =
  "order depot route parcel weight invoice customer stock price region driver window batch label crate dock".split(" ");

/** BENCH_SEED gives other inputs of the same shapes. */
export function seededRandom() {
  let state = Number(process.env.BENCH_SEED ?? 1);
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = (items) => items[below(items.length)];
  const word = () => pick(WORDS);
  return { below, pick, word, sentence: (words) => Array.from({ length: words }, word).join(" ") };
}
