/** Replaces private text, and gives the same text the same stand-in everywhere, so that a report still makes sense. */
import { t } from "@vscode/l10n";
import { isRecord, parseExact, stringifyExact, tryParse } from "../../api/json";
import { messageOf } from "../../api/text";

type Kind = "key" | "account" | "email" | "user" | "private";

/** The start of a word, also after an escape in JSON that is cut off and so cannot be parsed. */
const START = String.raw`(?:(?<![\w-])|(?<=\\[nrt]))`;

const BUILT_IN: [Kind, RegExp][] = [
  ["key", new RegExp(String.raw`${START}(?:sk-|gh[pousr]_|github_pat_|xox[abp]-)[\w-]{12,}`, "g")],
  ["key", /(?<=\b(?:Bearer|Basic) )[\w.~+/-]{16,}=*/g],
  ["key", /(?<=:\/\/[^\s/:@]{0,100}:)[^\s/@]+(?=@)|(?<=[?&](?:api[_-]?key|key|(?:access_)?token)=)[^\s&"'\\]+/gi],
  ["key", /(?<=--(?:api-?key|(?:access-)?token|password|secret)=)[^\s"'\\]+/gi],
  ["account", new RegExp(String.raw`${START}(?:org|ak|proj)-(?=[a-z]*\d)[a-z\d]{12,}`, "gi")],
  ["account", /(?<=Your account )(?=[a-z-]*\d)[\w-]{6,}|(?<=Msh-(?:Uid|Gid|Org-Id|Project-Id): ?)[\w-]+/gi],
  // A message may quote an address and cut it short.
  ["email", /(?<![\w.+-])[\w.+-]+@(?:(?:[\p{L}\d-]+\.)+[a-z]{2,}|[a-z\d.-]*…)/giu],
  ["user", /(?<=(?:^|[\s"'=:]|\/\/|%3A)[/\\]+(?:home|Users)[/\\]{1,2})[^\s/\\"']+/g],
];

const PRIVATE_FIELDS: [Kind, RegExp][] = [
  ["key", /(^|[_-])(api[_-]?key|authorization|password|secret|(access|auth|refresh)[_-]?token)$/i],
  ["account", /^(msh-(uid|gid|org-id|project-id)|safety_identifier)$/i],
];

/** A shorter value, such as `1` or `true`, is as likely to be something else where it turns up again. */
const SHORTEST_RECOGNISABLE = 8;

export class Redactor {
  private readonly patterns: [Kind, RegExp][];
  private readonly standIns = new Map<string, string>();
  private readonly counts = new Map<Kind, number>();
  /** Values that only their place gave away. They are looked for in all text that follows. */
  private readonly learned = new Map<string, Kind>();

  /** Throws on a pattern that is no regular expression. */
  constructor(ownPatterns: readonly string[]) {
    this.patterns = [...BUILT_IN, ...ownPatterns.map((pattern): [Kind, RegExp] => ["private", compile(pattern)])];
  }

  /** JSON is redacted by its values, so that it stays JSON and no escape hides a match. */
  text(text: string): string {
    const isJson = /^\s*[{[]/.test(text) && tryParse(text) !== undefined;
    if (!isJson) return this.plain(text);
    const data = parseExact(text);
    const redacted = stringifyExact(this.data(data));
    // The text as written is searched too, since parsing drops the first of two equal keys.
    return redacted === stringifyExact(data) && this.plain(text) === text ? text : redacted;
  }

  /** The stand-in for a value that is private as a whole, if its field's name says so. */
  field(name: string, value: unknown): unknown {
    const isSchema = isRecord(value) && ("type" in value || "anyOf" in value || "$ref" in value);
    if (name === "env" && isRecord(value) && !isSchema)
      return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, this.learn("key", String(member))]));
    const kind = PRIVATE_FIELDS.find(([, pattern]) => pattern.test(name))?.[0];
    return kind && typeof value === "string" && value !== "" ? this.learn(kind, value) : undefined;
  }

  private data(value: unknown): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value === "number" || typeof value === "bigint") {
      const digits = this.plain(String(value));
      return digits === String(value) ? value : digits;
    }
    if (Array.isArray(value)) return value.map((item) => this.data(item));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [this.plain(key), this.field(key, member) ?? this.data(member)]),
    );
  }

  private plain(text: string): string {
    const matches = this.patterns.flatMap(([kind, pattern]) =>
      Array.from(text.matchAll(pattern), ({ 0: match, index }) => ({ kind, start: index, end: index + match.length })),
    );
    for (const [value, kind] of this.learned) {
      for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
        matches.push({ kind, start, end: start + value.length });
    }
    const joined: typeof matches = [];
    for (const match of matches.sort((a, b) => a.start - b.start)) {
      const last = joined.at(-1);
      if (last && match.start < last.end) last.end = Math.max(last.end, match.end);
      else if (match.end > match.start) joined.push(match);
    }
    let result = "";
    let copied = 0;
    for (const { kind, start, end } of joined) {
      const value = text.slice(start, end);
      result += text.slice(copied, start) + (kind === "account" ? this.learn(kind, value) : this.standIn(kind, value));
      copied = end;
    }
    return result + text.slice(copied);
  }

  private learn(kind: Kind, value: string): string {
    if (value.length >= SHORTEST_RECOGNISABLE) this.learned.set(value, kind);
    return this.standIn(kind, value);
  }

  private standIn(kind: Kind, value: string): string {
    const known = this.standIns.get(value);
    if (known !== undefined) return known;
    const number = (this.counts.get(kind) ?? 0) + 1;
    const standIn = `[${kind}-${number}]`;
    this.counts.set(kind, number);
    this.standIns.set(value, standIn);
    return standIn;
  }
}

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "g");
  } catch (error) {
    throw new Error(t("The pattern {0} cannot be used. {1}", pattern, messageOf(error)), { cause: error });
  }
}
