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

/** Each call types one letter into a string at a random place, and gives the change and the whole new text. */
export function typist(text) {
  const random = seededRandom();
  const lines = text.split("\n");
  const opening = /(content"?: f?"|note = ")(?=[a-z])/g;
  const places = lines.flatMap((content, line) =>
    Array.from(content.matchAll(opening), (match) => ({ line, character: match.index + match[0].length })),
  );
  const firstOfLine = [...new Map(places.toReversed().map((place) => [place.line, place])).values()];
  return () => {
    const start = random.pick(firstOfLine);
    lines[start.line] = `${lines[start.line].slice(0, start.character)}x${lines[start.line].slice(start.character)}`;
    return { change: { range: { start, end: start }, text: "x" }, whole: () => lines.join("\n") };
  };
}
