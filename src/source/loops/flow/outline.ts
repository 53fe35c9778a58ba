/** The functions of a file: which are worth a rehearsal, and which can take part in one. */
import { type Expression, type ExpressionOf, type Statement, namesBoundBy } from "../../code/syntax";
import type { Span } from "../../origin";
import { keyNameOf } from "./values";
import { eachExpression, eachStatement } from "./walk";
import { Words, firstAtOrAfter } from "./words";

type FunctionSyntax = ExpressionOf<"function">;

/** A function, or the file's top level. */
export interface Unit extends Span {
  syntax?: FunctionSyntax;
  name?: string;
  class?: ExpressionOf<"class">;
  parent?: Unit;
}

export interface Definition {
  /** Absent if the name is bound more than once, or to something that is not written out. */
  value?: Expression;
  module?: string;
}

interface Contents {
  /** In text order. */
  units: Unit[];
  definitions: Map<string, Definition>;
}

export const REPAIR_LIBRARY =
  /json[-_]?repair|repair[-_]?json|dirty[-_]?json|partial[-_]?json|best-effort-json|untruncate[-_]?json|fix[-_]busted[-_]json/i;
const CALLED_NAME = /([\p{ID_Start}$_#][\p{ID_Continue}$]*)\s*(?:<[^<>()\n]*>)?\(/gu;
/** A caller without any of these adds nothing to what its callee shows alone. */
const ADDS_CONTEXT = /\b(while|for|slice|splice|shift|pop|del|append|push|extend|role|tool_calls)\b|:\s*\]/;
const MOST_CALLERS_AWAY = 3;

export class Outline {
  readonly top: Unit;
  /** Words without which code cannot handle messages. */
  readonly aboutMessages: Words;
  /** What cutting a list looks like. */
  readonly cuts: Words;
  /** The libraries that repair JSON, under the names that the file gives them. */
  private readonly repairs: RegExp;
  private readonly contents = new Map<Unit, Contents>();
  private readonly byName = new Map<string, Unit[]>();
  private readonly callees = new Map<Span, string[]>();
  private readonly reaches = new Map<Words, Map<Span, boolean>>();
  private readonly names = new Map<string, Words>();
  private readonly yields: Words;
  private readonly generators = new Map<FunctionSyntax, boolean>();
  private readonly definers: Words;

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
    this.repairs = new RegExp([REPAIR_LIBRARY.source, ...aliases].join("|"), "gi");
    this.aboutMessages = new Words(text, new RegExp(`${messageWords.source}|${this.repairs.source}`, "gi"));
    this.cuts = new Words(text, /\[\s*-[^\]\n]*:|\.(?:slice|splice|shift|pop|popleft)\(|\bdel\s/g);
    this.yields = new Words(text, /\byield\b/g);
    this.definers = new Words(text, /=>|\b(?:function|def|lambda|class)\b|\)\s*(?::[^\n(){};=]*)?\{/g);
  }

  /** The units that get at both a response and its calls, themselves or through others. Callees come first. */
  entries(): Unit[] {
    const calls = new Words(this.text, /tool_calls\b/g);
    const responses = new Words(this.text, /\bchoices\b|\bfinalMessage\b/g);
    const repairs = new Words(this.text, this.repairs);
    const found = new Set<Unit>();
    let offsets = [...calls.offsets, ...repairs.offsets];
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
      if (this.reach(unit, repairs) && /\barguments\b/.test(this.slice(unit))) return true;
      return this.reach(unit, responses) && (calls.occurIn(unit) || ADDS_CONTEXT.test(this.slice(unit)));
    });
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
        for (const name of this.namesCalledIn(next)) for (const unit of this.byName.get(name) ?? []) pending.add(unit);
      }
      for (const each of reaches ? [code] : pending) known.set(each, reaches ?? false);
    }
    return reaches ?? false;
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

  private namesCalledIn(code: Span): string[] {
    let names = this.callees.get(code);
    if (!names) {
      names = [...new Set(Array.from(this.slice(code).matchAll(CALLED_NAME), ([, name = ""]) => name))];
      this.callees.set(code, names);
    }
    return names;
  }

  private topLevelText(): string {
    const { units } = this.contentsOf(this.top);
    return [this.top, ...units]
      .map((unit, index) => this.text.slice(index === 0 ? 0 : unit.end, units[index]?.start))
      .join("");
  }

  private unitAt(offset: number, unit = this.top): Unit {
    const { units } = this.contentsOf(unit);
    const inner = units[firstAtOrAfter(units, offset + 1, ({ start }) => start) - 1];
    return inner && offset < inner.end ? this.unitAt(offset, inner) : unit;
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
    const addUnit = (syntax: Expression | undefined, name?: string, owner?: ExpressionOf<"class">) => {
      if (syntax?.kind !== "function" || units.has(syntax)) return;
      const unit = { start: syntax.start, end: syntax.end, syntax, name: name ?? syntax.name, class: owner, parent };
      units.set(syntax, unit);
      if (unit.name === undefined) return;
      const namesakes = this.byName.get(unit.name);
      if (namesakes) namesakes.push(unit);
      else this.byName.set(unit.name, [unit]);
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
          define(name, { value: statement.constant || value?.kind === "function" ? value : undefined });
          addUnit(value, name);
        }
      }
      eachExpression(statement, (part) => {
        if (part.kind === "assign" && part.target.kind === "target" && part.target.target.kind === "name") {
          assigned.set(part.target.target.name, part.value);
          addUnit(part.value, part.target.target.name);
        }
        if (!this.definers.occurIn(part)) return false;
        if (part.kind === "class") for (const member of part.members) addUnit(member.value, member.name, part);
        if (part.kind === "object") for (const member of part.members) addUnit(member.value, keyNameOf(member));
        addUnit(part);
        return true;
      });
    });
    for (const [name, constant] of locals)
      if (!definitions.has(name)) define(name, { value: constant ? assigned.get(name) : undefined });
    return { definitions, units: [...units.values()].sort((a, b) => a.start - b.start) };
  }
}
