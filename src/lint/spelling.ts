/** The word that the text is, but for its case, outer spaces, or one letter that is added, lost, changed or swapped. */
export function nearest(text: string, words: readonly string[]): string | undefined {
  const typed = text.trim().toLowerCase();
  return words.find((word) => isOneSlipFrom(typed, word.toLowerCase()));
}

function isOneSlipFrom(typed: string, word: string): boolean {
  let at = 0;
  while (at < word.length && typed[at] === word[at]) at++;
  const [rest, wanted] = [typed.slice(at), word.slice(at)];
  return (
    rest.slice(1) === wanted.slice(1) ||
    rest.slice(1) === wanted ||
    rest === wanted.slice(1) ||
    rest.charAt(1) + rest.charAt(0) + rest.slice(2) === wanted
  );
}
