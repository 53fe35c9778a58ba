/** Most of a file has nothing to do with a request. These tests on its text decide what is lowered and followed at all. */
import type { Flow } from "./flow";
import type { Arguments } from "./functions";
import type { Scope } from "./scope";
import { type Class, type Closure, type Value, type Variable, candidatesOf } from "./values";

const MAKES_REQUESTS =
  /\brole["']?\s*[:=,}](?!=)|\b(messages|tools)\b["']?(:[^=\n]*=|\s*[:=])\s*\[|["'`](builtin_)?function["'`]|base(URL|Url|Path|_url)|[Cc]ompletions?[.(]|\/completions|[Kk]imi-|[Mm]oonshot|OpenAI\(|temperature|parse_args/;
const ABOUT_REQUESTS = /\brole\b|function|\btype\b|model|messages|history|tool|temperature|kimi|moonshot|https?:/i;
const GIVES_TOOLS = /\btype["']?\s*[:=]\s*["'`](builtin_)?function["'`][^]*\b(parameters|description)\b/;
const GIVES_SETTINGS =
  /\brole["']?\s*[:=,}](?!=)|model(?!_dump|_validate|_json)|temperature|thinking|kimi|moonshot|client|base_?url|max_\w*tokens|\btools\b/i;
const SENDS = /completion|\bfetch\(|\.post\(/i;
const TAKES_SETTINGS = /temperature|top_p|_tokens|_penalty|thinking|reasoning_effort|tool_choice/;
const TELLING_KEYS = ["model", "messages", "role", "function", "temperature", "tools"];
const TELLING_TEXT = /kimi|moonshot|^https?:/i;
const IMPORTED_NAME =
  /model|client|tool|conf|cfg|setting|const|url|base|llm|kimi|moonshot|openai|temperature|token|param|option|default|schema|\bai\b/i;
export const IDENTIFIER = /[\p{ID_Start}$_#][\p{ID_Continue}$]*/gu;
/** A search for a few names is far quicker than a look at every word. For many it is slower. */
const MOST_LISTED_NAMES = 50;
/** In characters. */
const SHORT_HELPER = 200;
const MEDIUM_HELPER = 2500;

/** Other imports are not looked for, since each costs a search and a parse. */
export function isWorthImporting(name: string): boolean {
  return IMPORTED_NAME.test(name);
}

export function mayMakeRequests(text: string): boolean {
  return MAKES_REQUESTS.test(text) || (/\bmessages\b/.test(text) && /\bmodel\b/.test(text));
}

export function mayHoldSettings(text: string): boolean {
  return GIVES_SETTINGS.test(text) || GIVES_TOOLS.test(text);
}

/** The variables around a function that it could change. */
export class OuterData {
  private readonly patterns = new Map<object, { names: Set<string>; pattern: RegExp }>();

  constructor(private readonly flow: Flow) {}

  /** True if the function names data that a request may be made of. Any other data that it names is given up on. */
  isAtStakeIn(definition: Closure | Class, text: string): boolean {
    const { isPython, heap } = this.flow;
    if (isPython && /\b(global|nonlocal)\b/.test(text)) return true;
    const own = definition.kind === "function" ? definition.self : undefined;
    const self = own ?? definition.scope.lookup(isPython ? "self" : "this")?.state.value;
    if (self?.kind === "object" && /\bthis\b/.test(text)) return true;
    const tables = self?.kind === "instance" ? [self.fields] : [];
    for (let scope: Scope | undefined = definition.scope; scope; scope = scope.parent) tables.push(scope.variables);
    const named = new Set<Variable>();
    for (const variables of tables) {
      const { names, pattern } = this.searchFor(variables);
      for (const [name] of names.size > 0 ? text.matchAll(pattern) : []) {
        const variable = names.has(name) ? variables.get(name) : undefined;
        if (!variable || named.has(variable)) continue;
        if (this.matters(name, variable.state.value)) return true;
        named.add(variable);
      }
    }
    for (const variable of named) heap.concede(variable, this.isChangeable(variable));
    return false;
  }

  private matters(name: string, value: Value): boolean {
    const { text } = this.flow;
    return (
      ABOUT_REQUESTS.test(name) ||
      holds(
        value,
        (each) => isTelling(each) || (isData(each) && ABOUT_REQUESTS.test(text.slice(each.span.start, each.span.end))),
      )
    );
  }

  private isChangeable({ frame, constant }: Variable): boolean {
    return !this.flow.isPython && frame !== undefined && !constant;
  }

  private searchFor(variables: Map<string, Variable>): { names: Set<string>; pattern: RegExp } {
    let search = this.patterns.get(variables);
    if (!search) {
      const names = [...variables].flatMap(([name, variable]) =>
        (this.isChangeable(variable) && name !== "this") || holds(variable.state.value, isData) ? name : [],
      );
      const listed = `(?<![\\w$])(?:${names.join("|").replaceAll("$", "\\$")})(?![\\w$])`;
      const pattern = names.length === 0 || names.length > MOST_LISTED_NAMES ? IDENTIFIER : new RegExp(listed, "g");
      this.patterns.set(variables, (search = { names: new Set(names), pattern }));
    }
    return search;
  }
}

/** Whether following the call can tell anything that following the function on its own does not. */
export function isWorthCalling(
  flow: Flow,
  { syntax, self }: Closure,
  { args, keywords }: Arguments,
  isValueUsed: boolean,
): boolean {
  // A method that the constructor calls may set its fields.
  const isUsed = isValueUsed || (self?.kind === "instance" && !self.isSettled);
  const length = syntax.end - syntax.start;
  const given = [...args, ...(keywords?.state.slots.values() ?? [])].map(({ value }) => value);
  const isGivenAnything = given.some((value) => candidatesOf(value).length > 0);
  if (length <= SHORT_HELPER && (isGivenAnything || (isUsed && given.length === 0))) return true;
  if (given.some((value) => holds(value, isTelling))) return true;
  const text = flow.text.slice(syntax.start, syntax.end);
  if (self?.kind === "instance" && self.wasGiven && SENDS.test(text)) return true;
  if (given.some((value) => value.kind === "constant" && typeof value.value === "number") && TAKES_SETTINGS.test(text))
    return true;
  if (!isUsed || SENDS.test(text)) return false;
  // A long function that is passed nothing we know mostly reshapes what it is passed.
  const longest = given.length > 0 && !isGivenAnything ? MEDIUM_HELPER / 2 : MEDIUM_HELPER;
  return GIVES_TOOLS.test(text) || (length <= longest && GIVES_SETTINGS.test(text));
}

/** Whether an instance that is given these differs from one on its own. */
export function areTelling({ args, keywords }: Arguments): boolean {
  return [...args, ...(keywords?.state.slots.values() ?? [])].some(({ value }) =>
    holds(value, (each) => isTelling(each) || (each.kind === "constant" && typeof each.value === "number")),
  );
}

function holds(value: Value, test: (value: Value) => boolean): boolean {
  return candidatesOf(value).some(test);
}

function isData({ kind }: Value): boolean {
  return kind === "list" || kind === "object";
}

function isTelling(value: Value): boolean {
  switch (value.kind) {
    case "constant":
      return typeof value.value === "string" && value.value.length < 100 && TELLING_TEXT.test(value.value);
    case "object":
      return TELLING_KEYS.some((key) => value.state.slots.has(key));
    case "list": {
      const first = value.state.items[0]?.value;
      return value.history.namedMessages === true || (first?.kind === "object" && isTelling(first));
    }
    case "instance":
      return [...value.fields.values()].some(({ state }) =>
        holds(state.value, (each) => each.kind !== "instance" && isTelling(each)),
      );
    default:
      return value.kind === "client";
  }
}
