/** The functions of a file: which are worth a rehearsal, and which can take part in one. */
import { type Expression, type ExpressionOf, type Statement, dottedPath, namesBoundBy } from "../../code/syntax";
import { eachExpression, eachStatement } from "../../code/walk";
import { firstAtOrAfter } from "../../offsets";
import type { Span } from "../../origin";
import { keyNameOf } from "./values";
import { Words } from "./words";

type FunctionSyntax = ExpressionOf<"function">;
type ClassSyntax = ExpressionOf<"class">;

/** A function, or the file's top level. */
export interface Unit extends Span {
  syntax?: FunctionSyntax;
  name?: string;
  class?: ClassSyntax;
  parent?: Unit;
}

export interface Definition {
  /** Absent if the name is bound more than once, or to something that is not written out. */
  value?: Expression;
  module?: string;
}

interface Contents {
  /** In text order. */
  parts: (Unit | ClassSyntax)[];
  definitions: Map<string, Definition>;
}

export const REPAIR_LIBRARY = /json[-_]?repair|(?:repair|dirty|partial|untruncate|best-effort|busted)[-_]?json/;
const CALLED_NAME = /(?<![\w$#\x80-\uffff])([\w$#\x80-\uffff]+)(?:<[^<>()\n]*>)?\(/g;
/** A caller without any of these adds nothing to what its callee shows alone. */
const ADDS_CONTEXT = /\b(while|for|slice|splice|shift|pop|del|append|push|extend|role|tool_calls)\b|:\s*\]/;
const CUTS = /\[\s*-[^\]\n]*:|\.(?:slice|splice|shift|pop|popleft)\(|\bdel\s/;
const DEFINES = /\(|=>|lambda/;
const MOST_CALLERS_AWAY = 3;

export class Outline {
  readonly top: Unit;
  /** Words without which code cannot handle messages. */
  readonly aboutMessages: Words;
  /** Words without which code cannot decide how a loop begins. */
  readonly aboutLoops: Words;
  /** What cutting a list looks like. */
  readonly cuts: Words;
  /** What a test looks like that finds where a turn starts. */
  readonly tellsTurnsApart: Words;
  /** The libraries that repair JSON, under the names that the file gives them. */
  private readonly repairs: RegExp | undefined;
  private readonly contents = new Map<Unit, Contents>();
  private readonly methods = new Map<ClassSyntax, Unit[]>();
  private readonly byName = new Map<string, Unit[]>();
  private readonly callees = new Map<Span, Unit[]>();
  private readonly reaches = new Map<Words, Map<Span, boolean>>();
  private readonly names = new Map<string, Words>();
  private readonly yields: Words;
  private readonly generators = new Map<FunctionSyntax, boolean>();

  constructor(
    private readonly text: string,
    private readonly program: Statement[],
  ) {
    this.top = { start: 0, end: text.length };
    const messageWords = /tool_call(?:s|_id)\b|\b(?:role|messages|choices|delta|completions)\b|reasoning_content/;
    const aliases = program.flatMap((statement) =>
      statement.kind === "import" && REPAIR_LIBRARY.test(statement.source)
        ? statement.names.map(({ local }) => `\\b${local.name}\\b`)
        : [],
    );
    this.repairs = REPAIR_LIBRARY.test(text)
      ? new RegExp([REPAIR_LIBRARY.source, ...aliases].join("|"), "g")
      : undefined;
    this.aboutMessages = new Words(
      text,
      new RegExp(messageWords.source + (this.repairs ? `|${this.repairs.source}` : ""), "g"),
    );
    this.aboutLoops = new Words(text, /tool_call|\b(?:choices|completions|stream|tools)\b/g);
    this.cuts = new Words(text, new RegExp(CUTS, "g"));
    this.tellsTurnsApart = new Words(text, /tool_call|(?<!role["']?: ?)["'](?:tool|user|assistant)["']/g);
    this.yields = new Words(text, /\byield\b/g);
  }

  /** The units that get at both a response and its calls, themselves or through others. Callees come first. */
  entries(): Unit[] {
    const calls = new Words(this.text, /tool_calls\b/g);
    const responses = new Words(this.text, /\b(?:choices\b(?! ?=[^=])|finalMessage\b|delta (?:of|in) )/g);
    const repairs = this.repairs && new Words(this.text, this.repairs);
    const found = new Set<Unit>();
    let offsets = [...calls.offsets, ...(repairs?.offsets ?? [])];
    for (let distance = 0; distance <= MOST_CALLERS_AWAY && offsets.length > 0; distance++) {
      const names: string[] = [];
      for (const offset of offsets) {
        const innermost = this.unitAt(offset);
        // The top level holds every function, and counts only for its own statements.
        for (let unit: Unit | undefined = innermost; unit; unit = unit.parent?.syntax && unit.parent) {
          if (found.has(unit)) continue;
          found.add(unit);
          if (unit.name) names.push(unit.name.replaceAll("$", "\\$"));
        }
      }
      const callsOfThem = new RegExp(`(?<![\\w$]|def |function )(?:${names.join("|")})\\(`, "g");
      offsets = names.length > 0 ? [...new Words(this.text, callsOfThem).offsets] : [];
    }
    return [...found].filter((unit) => {
      if (!unit.syntax) return responses.offsets.length > 0 && ADDS_CONTEXT.test(this.topLevelText());
      if (this.fedParameterOf(unit)) return true;
      if (repairs && this.reach(unit, repairs) && /\barguments\b/.test(this.slice(unit))) return true;
      return this.reach(unit, responses) && (calls.occurIn(unit) || ADDS_CONTEXT.test(this.slice(unit)));
    });
  }

  /** For a function that other files call with each chunk of a stream, or with its delta: the parameter that takes it. */
  fedParameterOf(unit: Unit): { name: string; isDelta: boolean } | undefined {
    if (!unit.syntax || unit.name === undefined || !this.mentionsOf("delta").occurIn(unit)) return undefined;
    const code = this.slice(unit);
    if (!code.includes("tool_calls") || code.includes("completions")) return undefined;
    const reads = (name: string, member: string) =>
      new RegExp(`\\b${name}(\\??\\.|\\[["']|\\.get\\(["'])${member}\\b`).test(code);
    const name = unit.syntax
      .lower()
      .parameters.map((pattern) => (pattern.kind === "target" ? dottedPath(pattern.target) : ""))
      .find((each) => (each === "delta" ? reads(each, "tool_calls") : /^\w+$/.test(each) && reads(each, "choices")));
    if (name === undefined || this.mentionsOf(unit.name.replace("#", "")).offsets.length > 1) return undefined;
    return { name, isDelta: name === "delta" };
  }

  /** Whether a unit only calls loops that are known whole, and so could show nothing new. */
  onlyCalls(unit: Unit, whole: ReadonlySet<Unit>): boolean {
    const own = unit.syntax ? this.slice(unit) : this.topLevelText();
    if (whole.size === 0 || /tool_calls|choices/.test(own) || CUTS.test(own)) return false;
    const callees = this.calleesIn(own).filter((callee) => callee !== unit);
    const isIdle = (callee: Unit) =>
      !this.reach(callee, this.mentionsOf("choices")) &&
      !(this.cuts.occurIn(callee) && this.aboutMessages.occurIn(callee));
    return callees.every((callee) => whole.has(callee) || isIdle(callee));
  }

  bodyOf(unit: Unit): Statement[] {
    return unit.syntax?.lower().body ?? this.program;
  }

  definitionOf(name: string, unit: Unit): Definition | undefined {
    return this.contentsOf(unit).definitions.get(name);
  }

  /** Whether the code, or a function of this file that it calls by name, holds one of the words. */
  reach(code: Span, words: Words): boolean {
    if (words.occurIn(code)) return true;
    const known = this.reaches.get(words) ?? new Map<Span, boolean>();
    this.reaches.set(words, known);
    let reaches = known.get(code);
    if (reaches === undefined) {
      // A set visits what is added to it while it is being iterated.
      const pending = new Set([code]);
      for (const next of pending) {
        if ((reaches = words.occurIn(next))) break;
        if (known.get(next) === false) continue;
        for (const unit of this.calleesOf(next)) pending.add(unit);
      }
      for (const each of reaches ? [code] : pending) known.set(each, reaches ?? false);
    }
    return reaches ?? false;
  }

  /** The functions of this file that the code calls by name. */
  calleesOf(code: Span): Unit[] {
    let units = this.callees.get(code);
    if (!units) this.callees.set(code, (units = this.calleesIn(this.slice(code))));
    return units;
  }

  /** By name, the first method or inner function that handles messages. */
  *namesakes(): Iterable<[string, Unit]> {
    for (const [name, units] of this.byName) {
      const unit = units.find((each) => (each.class ?? each.parent?.syntax) && this.aboutMessages.occurIn(each));
      if (unit) yield [name, unit];
    }
  }

  mentionsOf(name: string): Words {
    let words = this.names.get(name);
    if (!words)
      this.names.set(name, (words = new Words(this.text, new RegExp(`\\b${name.replace(/\W/g, ".")}\\b`, "g"))));
    return words;
  }

  isGenerator(syntax: FunctionSyntax): boolean {
    if (!this.yields.occurIn(syntax)) return false;
    let found = this.generators.get(syntax);
    if (found === undefined) {
      eachStatement(syntax.lower().body, (statement) =>
        eachExpression(statement, (part) => !(found ||= part.kind === "await" && part.yields === true)),
      );
      this.generators.set(syntax, (found ??= false));
    }
    return found;
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  private calleesIn(code: string): Unit[] {
    const names = new Set(Array.from(code.matchAll(CALLED_NAME), ([, name = ""]) => name));
    return [...names].flatMap((name) => this.byName.get(name) ?? []);
  }

  private topLevelText(): string {
    const { parts } = this.contentsOf(this.top);
    return [{ end: 0 }, ...parts].map(({ end }, index) => this.text.slice(end, parts[index]?.start)).join("");
  }

  private unitAt(offset: number, unit = this.top): Unit {
    const part = spanAt(this.contentsOf(unit).parts, offset);
    const inner = part && "kind" in part ? spanAt(this.methodsOf(part, unit), offset) : part;
    return inner ? this.unitAt(offset, inner) : unit;
  }

  private contentsOf(unit: Unit): Contents {
    let contents = this.contents.get(unit);
    if (!contents) this.contents.set(unit, (contents = this.read(unit)));
    return contents;
  }

  private read(parent: Unit): Contents {
    const definitions = new Map<string, Definition>();
    const units = new Map<Expression, Unit>();
    const define = (name: string, definition: Definition) =>
      definitions.set(name, definitions.has(name) ? {} : definition);
    const classes: ClassSyntax[] = [];
    const addUnit = (syntax: Expression | undefined, name?: string) => {
      if (syntax?.kind === "function" && !units.has(syntax)) units.set(syntax, this.unitFor(syntax, parent, name));
    };
    const assigned = new Map<string, Expression | undefined>();
    const locals = new Map<string, boolean>();
    for (const { name } of parent.syntax?.lower().parameters.flatMap(namesBoundBy) ?? []) define(name, {});

    eachStatement(this.bodyOf(parent), (statement) => {
      if (statement.kind === "locals")
        for (const { name, constant } of statement.names) locals.set(name.name, constant);
      if (statement.kind === "import")
        for (const { local, imported } of statement.names)
          define(local.name, { module: imported ? `${statement.source}.${imported}` : statement.source });
      if (statement.kind === "declare") {
        const value = statement.pattern.kind === "target" ? statement.value : undefined;
        for (const { name } of namesBoundBy(statement.pattern)) {
          const module = moduleRequiredBy(statement.value);
          define(name, { value: statement.constant || value?.kind === "function" ? value : undefined, module });
          addUnit(value, name);
        }
      }
      eachExpression(statement, (part) => {
        if (part.kind === "assign" && part.target.kind === "target" && part.target.target.kind === "name") {
          assigned.set(part.target.target.name, part.value);
          addUnit(part.value, part.target.target.name);
        }
        if (part.kind === "class") classes.push(part);
        // Data, such as a table of tools, is long and seldom holds a function.
        if ((part.kind === "list" || part.kind === "object") && !DEFINES.test(this.slice(part))) return false;
        if (part.kind === "object") for (const member of part.members) addUnit(member.value, keyNameOf(member));
        addUnit(part);
        return true;
      });
    });
    for (const [name, constant] of locals)
      if (!definitions.has(name)) define(name, { value: constant ? assigned.get(name) : undefined });
    for (const each of classes) if (this.aboutMessages.occurIn(each)) this.methodsOf(each, parent);
    return { definitions, parts: [...units.values(), ...classes].sort((a, b) => a.start - b.start) };
  }

  /** A class is lowered only when something in it is asked for. */
  private methodsOf(owner: ClassSyntax, parent: Unit): Unit[] {
    let methods = this.methods.get(owner);
    if (!methods) {
      methods = owner.members.flatMap(({ value, name }) =>
        value?.kind === "function" ? this.unitFor(value, parent, name, owner) : [],
      );
      this.methods.set(owner, methods);
    }
    return methods;
  }

  private unitFor(syntax: FunctionSyntax, parent: Unit, name = syntax.name, owner?: ClassSyntax): Unit {
    const unit = { start: syntax.start, end: syntax.end, syntax, name, class: owner, parent };
    const namesakes = this.byName.get(name ?? "");
    if (namesakes) namesakes.push(unit);
    else if (name !== undefined) this.byName.set(name, [unit]);
    return unit;
  }
}

function moduleRequiredBy(value: Expression | undefined): string | undefined {
  const source = value?.kind === "call" && dottedPath(value.callee) === "require" ? value.args[0]?.value : undefined;
  return source?.kind === "literal" ? String(source.value) : undefined;
}

function spanAt<Part extends Span>(sorted: readonly Part[], offset: number): Part | undefined {
  const part = sorted[firstAtOrAfter(sorted, offset + 1, ({ start }) => start) - 1];
  return part && offset < part.end ? part : undefined;
}
