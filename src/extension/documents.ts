import { EDITOR_LANGUAGES } from "../source/languages";

/** A new buffer is plain text until the editor has guessed its language. Diffs against git are not the user's to fix. */
export const CHECKED_DOCUMENTS = [
  ...[...EDITOR_LANGUAGES.keys()].flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
  { language: "plaintext", scheme: "untitled" },
];
