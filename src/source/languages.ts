export type CodeLanguage = "typescript" | "tsx" | "javascript" | "python";
/** `jsonl` is JSON Lines, and `notebook` the JSON of an `.ipynb` file. */
export type Language = "json" | "jsonl" | "notebook" | CodeLanguage;

const BY_EXTENSION = new Map<string, Language>([
  ["json", "json"],
  ["jsonc", "json"],
  ["har", "json"],
  ["jsonl", "jsonl"],
  ["ndjson", "jsonl"],
  ["py", "python"],
  ["ipynb", "notebook"],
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
  ["jsonl", "jsonl"],
  ["python", "python"],
  ["typescript", "typescript"],
  ["typescriptreact", "tsx"],
  ["javascript", "javascript"],
  ["javascriptreact", "javascript"],
]);

export function languageOfFile(name: string): Language | undefined {
  return BY_EXTENSION.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? "");
}

/** The grammar that a language is read with. JSON needs none. */
export function grammarOf(language: Language): CodeLanguage | undefined {
  if (language === "json" || language === "jsonl") return undefined;
  return language === "notebook" ? "python" : language;
}

const PYTHON_SIGNS =
  /^[ \t]*(from [\w.]+ import |import [\w.]+( as \w+)?(, [\w.]+)*[ \t\r]*$|(async )?def \w+\(|(class|if|for|while|with) [^\n{]*:[ \t\r]*$|# )|[:=] ?(True|False|None)\b|[(,]\s*(model|messages|tools)=|\.append\(\{/m;
const SCRIPT_SIGNS = /^[ \t]*(import [^\n]*["']|(export |const |let |var |(async )?function)\b|\/\/)/m;

/** For text with no name: standard input, or a buffer that has no language yet. */
export function guessLanguage(text: string): Language {
  const head = text.slice(0, 16_384);
  if (!/^\s*(\[\s*)*(\{\s*("|\}|$)|\]|$)/.test(head.replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, "")))
    return PYTHON_SIGNS.test(head) && !SCRIPT_SIGNS.test(head) ? "python" : "typescript";
  if (looksLikeJsonLines(text)) return "jsonl";
  return /"cell_type"\s*:/.test(head) && text.includes('"nbformat"') ? "notebook" : "json";
}

/** Its first line is a whole value, and the next begins another. */
export function looksLikeJsonLines(text: string): boolean {
  const lineEnd = text.indexOf("\n", text.search(/\S/));
  return lineEnd >= 0 && /^\s*[{[]/.test(text.slice(lineEnd)) && isWholeValue(text.slice(0, lineEnd).trim());
}

/** Not `tryParse`, whose module the extension would have to load at start-up. */
function isWholeValue(line: string): boolean {
  try {
    return typeof JSON.parse(line) === "object";
  } catch {
    return false;
  }
}

export function isKimiFile(name: string): boolean {
  return /\.kimi\.jsonc?$/i.test(name);
}

/** Inside a JSON string, as in a notebook or a log, a quote has backslashes before it. */
const SIGNS = new RegExp(
  [
    /role[\\"']*\s*[:=]\s*\\*["'`](system|developer|user|assistant|tool\b|function)/,
    /type[\\"']*\s*[:=]\s*\\*["'`](builtin_)?function/,
    /function[\\"']*\s*[:=]\s*\{\s*[\\"']*name/,
    /partial[\\"']*\s*:\s*[tT]rue/,
    /tool_call|chat\s*[./]\s*completions|"inputSchema\\*"/,
    /api\.(moonshot|kimi)\.|["'`](sk-[\w-]{20}|kimi-k\d|moonshot-v1)/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
const MODEL_KEY = /\bmodel[\\"']*\s*[:=,}\]]/;
const LIST_KEY = /\b(messages|tools)[\\"']*\s*[:=,}\]]/;

/** A quick test that no text with a finding in it fails. Other text never loads a parser. */
export function mayHoldRequest(text: string): boolean {
  return SIGNS.test(text) || (MODEL_KEY.test(text) && LIST_KEY.test(text));
}
