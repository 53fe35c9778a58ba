/** Each call of a typist makes one edit. It gives the change, and a way to get the whole new text. */
import { seededRandom } from "./random.mts";

/** Types one letter into a string of words, at a random place. */
export function typist(text) {
  const { pick } = seededRandom();
  const lines = text.split("\n");
  const places = lines.flatMap((content, line) => {
    const quote = content.search(/(?<=[ (:])["'][A-Za-z]+ [a-z]/);
    return quote < 0 ? [] : { line, character: quote + 1 };
  });
  return () => insert(lines, pick(places), "x");
}

/** Types a whole line above a random one that matches, key by key, with no editor to close its brackets and quotes. */
export function lineTypist(text, above, typed) {
  const { pick } = seededRandom();
  const lines = text.split("\n");
  let line;
  let left = "";
  return () => {
    if (left === "") {
      line = pick(lines.flatMap((content, index) => (above.test(content) ? index : [])));
      left = typed;
      return insert(lines, { line, character: 0 }, `${/^ */.exec(lines[line])[0]}\n`);
    }
    const [key] = left;
    left = left.slice(1);
    return { ...insert(lines, { line, character: lines[line].length }, key), isHalfTyped: left !== "" };
  };
}

function insert(lines, start, text) {
  const old = lines[start.line];
  lines.splice(start.line, 1, ...(old.slice(0, start.character) + text + old.slice(start.character)).split("\n"));
  return { change: { range: { start, end: start }, text }, whole: () => lines.join("\n") };
}
