import { t } from "@vscode/l10n";
import { isMoonshotUrl } from "../../../api/endpoints";
import type { Target } from "../../../lint/target";
import type { Statement } from "../../code/syntax";
import type { Span } from "../../origin";
import type { CodeFinding, CodeFix } from "../../reading";
import type { TextEdit } from "../../write/entries";
import { firstAtOrAfter } from "../../offsets";
import type { CodeWriter } from "../writer";

/** A string that the code gives a client as its key, or sends as its Authorization header. */
export interface Credential {
  secret: string;
  url?: string;
}

interface Facts {
  text: string;
  program: Statement[];
  credentials: readonly Credential[];
  fileTarget: () => Target;
  comments: () => Span[];
  importOffset: number | undefined;
}

const VARIABLE = "MOONSHOT_API_KEY";
const KEY_LITERAL = /(?<!["'`])(["'`])(Bearer )?(sk-(?:kimi-)?[A-Za-z0-9]{32,})\1/g;
const PLACEHOLDER = /(.)\1{5}|your|example|dummy|placeholder|123456|abcdef/i;
/** `KIMI_API_KEY = `, `os.environ["MOONSHOT_API_KEY"] = `, `getenv("MOONSHOT_API_KEY", ` and the like. */
const NAMED_FOR_KIMI = /(moonshot|kimi)\w*(key|token)["'\])]*\s*(:\s*\w+\s*)?([=:,]|\|\||\?\?|or)\s*$/i;

/** No message, title or edit holds any part of the key. */
export function findHardcodedKeys(facts: Facts, writer: CodeWriter): CodeFinding[] {
  const { text, credentials } = facts;
  if (!text.includes("sk-")) return [];
  const kimiKeys = new Set(
    credentials
      .filter(({ url }) => (url === undefined ? facts.fileTarget().kind === "kimi" : isMoonshotUrl(url)))
      .map(({ secret }) => secret),
  );
  return [...text.matchAll(KEY_LITERAL)].flatMap(({ 0: whole, 1: quote = '"', 2: bearer, 3: key = "", index }) => {
    const span = { start: index, end: index + whole.length };
    const before = text.slice(Math.max(0, index - 200), index);
    const isKimis = kimiKeys.has(key) || key.startsWith("sk-kimi-") || NAMED_FOR_KIMI.test(before);
    if (!isKimis || !looksReal(key) || isInComment(span, facts.comments())) return [];
    return {
      rule: "hardcoded-api-key",
      severity: "warning",
      message: t(
        "A Kimi API key is written in the code, where anyone who sees the file can use it. Read it from {0}, and revoke this one if the file was ever shared.",
        VARIABLE,
      ),
      span,
      fixes: () => readFromEnvironment(span, before, quote, bearer !== undefined, facts, writer),
    };
  });
}

function looksReal(key: string): boolean {
  const secret = key.slice(key.lastIndexOf("-") + 1);
  return /[a-z]/.test(secret) && /[A-Z]/.test(secret) && new Set(secret).size >= 16 && !PLACEHOLDER.test(secret);
}

function isInComment({ start }: Span, comments: Span[]): boolean {
  return (comments[firstAtOrAfter(comments, start, (comment) => comment.end)]?.start ?? Infinity) <= start;
}

function readFromEnvironment(
  span: Span,
  before: string,
  quote: string,
  isBearer: boolean,
  { program, text, importOffset }: Facts,
  writer: CodeWriter,
): CodeFix[] {
  // Reading the variable in order to set it would do nothing.
  if (new RegExp(`env(iron)?(\\.|\\[["'])${VARIABLE}["'\\]]*\\s*=\\s*$`).test(before)) return [];
  const title = t("Read the key from {0}", VARIABLE);
  if (!writer.isPython) {
    const read = `process.env.${VARIABLE}`;
    return [
      {
        title,
        safe: false,
        edits: [withoutFallback(span, before) ?? { ...span, text: isBearer ? `\`Bearer \${${read}}\`` : read }],
      },
    ];
  }
  const isDefault = /(getenv|environ\.get)\(\s*["']\w+["']\s*,\s*$|\bor\s*$/.test(before);
  const name = quote + VARIABLE + quote;
  // A default is worked out even where it is not needed, so it must not fail.
  const read = isDefault ? `os.getenv(${name})` : `os.environ[${name}]`;
  const prefix = /(?<!\w)[fr]$/i.exec(before)?.[0].length ?? 0;
  const edit = withoutFallback(span, before) ?? {
    start: span.start - prefix,
    end: span.end,
    text: isBearer ? `${quote}Bearer ${quote} + ${read}` : read,
  };
  if (edit.text === "" || program.some((each) => each.start < span.start && importsOs(each, text)))
    return [{ title, safe: false, edits: [edit] }];
  if (importOffset === undefined || /\bos\s*=/.test(text)) return [];
  const added = { start: importOffset, end: importOffset, text: `import os${writer.layout.eol}` };
  return [{ title, safe: false, edits: [added, edit] }];
}

function importsOs(statement: Statement, text: string): boolean {
  if (statement.kind !== "import") return false;
  return (
    statement.names.some(({ local }) => local.name === "os") ||
    /^import os\./.test(text.slice(statement.start, statement.end))
  );
}

/** Where the key only backs the variable up, it is enough to take it away. */
function withoutFallback({ start, end }: Span, before: string): TextEdit | undefined {
  const fallback = new RegExp(
    `(?<=${VARIABLE}["'\\])]*)\\s*(\\|\\||\\?\\?|or)\\s*$|(?<=(getenv|get)\\(\\s*["']${VARIABLE}["'])\\s*,\\s*$`,
  );
  const joint = fallback.exec(before)?.[0];
  return joint === undefined ? undefined : { start: start - joint.length, end, text: "" };
}
