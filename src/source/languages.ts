export type CodeLanguage = "typescript" | "tsx" | "javascript";
export type Language = "json" | CodeLanguage;

const BY_EXTENSION = new Map<string, Language>([
  ["json", "json"],
  ["jsonc", "json"],
  ["ts", "typescript"],
  ["mts", "typescript"],
  ["cts", "typescript"],
  ["tsx", "tsx"],
  ["js", "javascript"],
  ["mjs", "javascript"],
  ["cjs", "javascript"],
  ["jsx", "javascript"],
]);

export const FILE_EXTENSIONS = [...BY_EXTENSION.keys()];

/** By the editor's language id. */
export const EDITOR_LANGUAGES: ReadonlyMap<string, Language> = new Map([
  ["json", "json"],
  ["jsonc", "json"],
  ["typescript", "typescript"],
  ["typescriptreact", "tsx"],
  ["javascript", "javascript"],
  ["javascriptreact", "javascript"],
]);

export function languageOfFile(name: string): Language | undefined {
  return BY_EXTENSION.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? "");
}

/** For text with no name: standard input, or a buffer that has no language yet. */
export function guessLanguage(text: string): Language {
  const code = text.slice(0, 4096).replace(/\/\/.*|\/\*[^]*?\*\//g, "");
  return /^\s*(\[\s*)*(\{\s*("|\}|$)|\]|$)/.test(code) ? "json" : "typescript";
}

export function isKimiFile(name: string): boolean {
  return /\.kimi\.jsonc?$/i.test(name);
}

const SIGNS = new RegExp(
  [
    /role["']?\s*:\s*["'`](system|developer|user|assistant|tool)/,
    /type["']?\s*[:=]\s*["'`](builtin_)?function/,
    /function["']?:\s*\{\s*["']?name/,
    /partial["']?\s*:\s*true/,
    /tool_call|chat[./]completions/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** A quick test that no text with a request in it fails. Other text never loads a parser. */
export function mayHoldRequest(text: string): boolean {
  return SIGNS.test(text);
}
