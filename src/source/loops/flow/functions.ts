/** The functions and classes of the file: entering the rehearsed one, and following those that it calls. */
import { type Expression, type ExpressionOf, type Pattern, dottedPath, namesBoundBy } from "../../code/syntax";
import type { Span } from "../../origin";
import type { Call } from "./calls";
import { copySlots } from "./dicts";
import { callOutOfSight, passOver } from "./escapes";
import { isFragment } from "./fragments";
import { bind, evaluate } from "./expressions";
import { hasMore, pumping } from "./iteration";
import { asList, noteCut } from "./lists";
import { deltaIn } from "./members";
import type { Unit } from "./outline";
import { GIVE_UP, HALT, type Run } from "./run";
import { Scope } from "./scope";
import { executeAll } from "./statements";
import type { Frame } from "./trace";
import {
  type Class,
  type Closure,
  type Dict,
  From,
  type Home,
  NOTHING,
  type Value,
  carried,
  carriedByAll,
  constant,
  dictOf,
  isConversation,
  listIn,
  listOf,
  roleOf,
} from "./values";

const DEEPEST_CALL = 12;
const LONGEST_STUB = 600;
/** Following a function this short costs less than asking whether to. */
const SHORT_FUNCTION = 200;

/** Runs a unit as if something had called it with arguments that we do not know. */
export function enter(run: Run, unit: Unit): void {
  const { syntax } = unit;
  run.scope = scopeAround(run, unit);
  if (!syntax) {
    if (run.stage.isDamaged(unit)) throw GIVE_UP;
    run.scope = new Scope(run.scope, true);
    executeAll(run, run.stage.outline.bodyOf(unit));
    return;
  }
  const { parameters } = syntax.lower();
  const args = parameters.map((pattern) => {
    const name = namesBoundBy(pattern)[0]?.name ?? "";
    const value: Value = outer(run, { name, read: () => value });
    return value;
  });
  const closure: Closure = {
    kind: "closure",
    from: 0,
    syntax,
    scope: run.scope,
    self: run.scope.lookup("this")?.value,
  };
  const callWith = (given: Value[]) => {
    const bindAll = (scope: Scope) =>
      parameters.forEach((pattern, index) => bind(run, pattern, given[index] ?? NOTHING, scope));
    follow(run, closure, bindAll, undefined);
  };
  const fed = run.stage.outline.fedParameterOf(unit);
  if (!fed) return callWith(args);
  pumping(run, (pump) => {
    const { progress } = run.exchange;
    pump.chunk = undefined;
    const chunk = run.unknown(fed.name, From.Model);
    const delta = deltaIn(run, chunk, unit);
    const piece = fed.isDelta && delta ? delta : chunk;
    callWith(args.map((arg) => (arg.key === fed.name ? piece : arg)));
    return hasMore(run, pump, progress) && !run.exchange.hasStreamEnded;
  });
}

/** The scopes around a unit, whose variables are found as they are asked for. */
function scopeAround(run: Run, unit: Unit): Scope {
  const { parent } = unit;
  const scope = parent
    ? new Scope(scopeAround(run, parent), true, (name, own) => {
        const definition = run.stage.outline.definitionOf(name, parent);
        if (!definition && name === parent.syntax?.lower().self && parent.class) return own.parent?.lookup("this");
        if (!definition) return undefined;
        const variable = own.declare(name, undefined);
        const home = { name, read: () => variable.value };
        variable.value = existing(run, definition.value, own, home, definition.module);
        return variable;
      })
    : new Scope(undefined, true, (name, own) => {
        const variable = own.declare(name, undefined);
        variable.value = outer(run, { name, read: () => variable.value });
        return variable;
      });
  if (!unit.class) return scope;
  const withSelf = new Scope(scope, false);
  withSelf.declare("this", instanceOf({ kind: "class", from: 0, syntax: unit.class, scope }, true));
  return withSelf;
}

function outer(run: Run, home: Home) {
  return Object.assign(run.unknown(home.name), { home, born: 0 });
}

/** What a definition that ran earlier still tells. A list or a dict may have changed since. */
function existing(run: Run, written: Expression | undefined, scope: Scope, home: Home, module?: string): Value {
  if (written?.kind === "literal" || written?.kind === "function" || written?.kind === "class")
    return run.inside(scope, run.frame, () => evaluate(run, written));
  const value = Object.assign(outer(run, home), { module });
  if (written?.kind !== "call") return value;
  const path = dottedPath(written.callee);
  const [first] = written.args;
  const made = written.callee.kind === "name" ? scope.lookup(path)?.value : undefined;
  if (made?.kind === "class") return instanceOf(made, true);

  if (path === "useCallback" && first) return existing(run, first.value, scope, home);
  const capped = /\bdeque\(.*maxlen\s*=\s*(?!None)/s.test(run.source(written)) ? asList(run, value) : undefined;
  if (capped) noteCut(capped, capped, written);
  return value;
}

function instanceOf(of: Class, isExisting: boolean): Dict {
  return Object.assign(dictOf({}, 0), { class: of, existing: isExisting, subscripted: false });
}

function lineOf(of: Class): Class[] {
  const line = [of];
  for (const { syntax, scope } of line)
    for (const base of syntax.bases) {
      const value = base.kind === "name" ? scope.lookup(base.name)?.value : undefined;
      if (value?.kind === "class" && line.every((known) => known.syntax !== value.syntax)) line.push(value);
    }
  return line;
}

/** A method, a getter's value, or what a field starts as. Undefined if the file's classes do not tell. */
export function classMember(run: Run, of: Class, self: Value, name: string, site: Span): Value | undefined {
  for (const { syntax, scope } of lineOf(of)) {
    const member = syntax.members.find((each) => each.name === name && each.role !== "other");
    if (member?.value?.kind === "function") {
      if (isLeftToSubclasses(member.value)) return undefined;
      const method: Closure = { kind: "closure", from: 0, syntax: member.value, scope, self };
      return member.role === "getter" ? invoke(run, method, [], site) : method;
    }
    if (self.kind !== "dict") continue;
    const written = member?.value ?? (self.existing ? assignedByConstructor(syntax, name) : undefined);
    if (!written) continue;
    const home = { name, read: () => self.slots.get(name) };
    const value = self.existing
      ? existing(run, written.kind === "call" ? written : undefined, scope, home)
      : fieldDefault(run, written, scope, self);
    self.slots.set(name, value);
    return value;
  }
  return undefined;
}

function isLeftToSubclasses(method: ExpressionOf<"function">): boolean {
  if (method.end - method.start > LONGEST_STUB) return false;
  return method
    .lower()
    .body.every((statement) =>
      statement.kind === "exit"
        ? statement.how === "throw"
        : statement.kind === "locals" ||
          (statement.kind === "expression" && ["literal", "other"].includes(statement.value.kind)),
    );
}

function assignedByConstructor({ members }: ExpressionOf<"class">, name: string): Expression | undefined {
  const written = members.find(({ role }) => role === "constructor")?.value;
  if (written?.kind !== "function") return undefined;
  const { self = "", body } = written.lower();
  for (const statement of body) {
    if (statement.kind !== "expression" || statement.value.kind !== "assign") continue;
    const { target, value } = statement.value;
    if (target.kind === "target" && dottedPath(target.target) === `${self}.${name}`) return value;
  }
  return undefined;
}

function fieldDefault(run: Run, written: Expression, scope: Scope, self: Value): Value {
  if (/default_factory\s*=\s*list\b/.test(run.source(written))) return listOf([]);
  const inner = new Scope(scope, true);
  inner.declare("this", self);
  return run.inside(inner, run.frame, () => evaluate(run, written));
}

/** Calls a value that was given as a callback. */
export function invoke(run: Run, callee: Value, args: Value[], site: Span): Value {
  const name: Expression = {
    start: site.start,
    end: site.end,
    kind: "name",
    name: callee.kind === "unknown" ? callee.key : "",
  };
  const syntax: Call["syntax"] = {
    start: site.start,
    end: site.end,
    kind: "call",
    callee: name,
    args: [],
    damaged: false,
  };
  const entries = args.map((value) => ({ value }));
  const call: Call = {
    syntax,
    path: name.name,
    receiver: callee,
    method: undefined,
    args,
    entries,
    keywords: undefined,
  };
  if (callee.kind === "closure" || callee.kind === "class") return callDefined(run, callee, call, site);
  if (call.path === "list") return listOf([]);
  if (call.path === "dict") return dictOf({}, run.now);
  return call.path === "str" && args.length === 0 ? constant("") : callOutOfSight(run, call, callee);
}

export function callDefined(run: Run, callee: Closure | Class, call: Call, site: Span = call.syntax): Value {
  if (callee.kind === "class") return construct(run, callee, call);
  const given = call.keywords ? [...call.args, ...call.keywords.slots.values()] : call.args;
  if (!isWorthFollowing(run, callee.syntax, given)) {
    const source = run.source(callee.syntax);
    const from = carriedByAll(given) | (call.keywords?.from ?? 0);
    // A function that is given nothing of the model's and can throw may be a limit.
    if (!(from & From.Model) && call.syntax.statement && /\b(raise|throw)\b/.test(source))
      run.trace.checks.push({ from: From.Counter, open: true, place: run.place, exit: "throw" });
    return passOver(run, call, from, !/\btry\b/.test(source));
  }
  const bindAll = (scope: Scope) => bindArguments(run, callee.syntax.lower().parameters, call, scope);
  if (!run.stage.outline.isGenerator(callee.syntax)) {
    const result = follow(run, callee, bindAll, site);
    if (callee.syntax.decorated) {
      // Its decorator sees what goes in and what comes out.
      for (const list of given.map(listIn)) if (list) list.shared = true;
      run.exchange.hand(carriedByAll([...given, result]));
    }
    return result;
  }
  return { kind: "generator", from: 0, drain: (onYield) => follow(run, callee, bindAll, site, onYield) };
}

function isWorthFollowing(run: Run, syntax: ExpressionOf<"function">, given: Value[]): boolean {
  const { outline } = run.stage;
  if (syntax.end - syntax.start <= SHORT_FUNCTION) return true;
  // It may trim a history whose name has not come up yet.
  if (given.length === 0 && outline.cuts.occurIn(syntax)) return true;
  if (outline.reach(syntax, outline.aboutMessages)) return true;
  for (const name of run.historyNames) if (outline.reach(syntax, outline.mentionsOf(name))) return true;
  return given.some((value) => {
    const list = listIn(value);
    if (
      list
        ? isConversation(list) || list.entries.length === 0
        : value.kind === "closure" || value.kind === "generator" || roleOf(value)
    )
      return true;
    const from = carried(value);
    if (from & (From.Reply | From.Response) || (from & From.Fragment && (run.exchange.streaming || isFragment(value))))
      return true;
    return from & From.Id && (value.kind === "constant" || outline.reach(syntax, outline.mentionsOf("id")));
  });
}

function follow(
  run: Run,
  closure: Closure,
  bindAll: (scope: Scope) => void,
  call: Span | undefined,
  onYield?: Frame["onYield"],
): Value {
  const { syntax } = closure;
  if (run.stage.isDamaged(syntax)) throw GIVE_UP;
  let depth = 0;
  for (let frame: Frame | undefined = run.frame; frame; frame = frame.caller) depth++;
  if (depth > DEEPEST_CALL) throw HALT;
  const { self, body } = syntax.lower();
  const scope = new Scope(closure.scope, true);
  // An arrow function that is a class's field has the instance as `this` too.
  const isField = self === undefined && closure.self?.kind === "dict" && closure.self.class !== undefined;
  if (self !== undefined || isField) scope.declare(self ?? "this", closure.self);
  return run.inside(scope, { owner: syntax, call, caller: run.frame, onYield }, () => {
    bindAll(scope);
    const jump = executeAll(run, body);
    return jump?.how === "return" ? jump.value : NOTHING;
  });
}

function bindArguments(run: Run, parameters: Pattern[], { args, keywords }: Call, scope: Scope): void {
  const unused = keywords && copySlots(run, keywords);
  for (const [index, pattern] of parameters.entries()) {
    const name = namesBoundBy(pattern)[0]?.name ?? "";
    let value: Value | undefined;
    if (pattern.kind === "rest") value = pattern.keywords ? (unused ?? dictOf({}, run.now)) : listOf(args.slice(index));
    else value = unused?.slots.get(name) ?? args[index] ?? (unused?.open ? run.unknown(name) : NOTHING);
    if (pattern.kind !== "rest") unused?.slots.delete(name);
    bind(run, pattern, value, scope);
  }
}

function construct(run: Run, of: Class, call: Call): Value {
  const instance = instanceOf(of, false);
  instance.born = run.now;
  const line = lineOf(of);
  const owner = line.find(({ syntax }) => syntax.members.some(({ role }) => role === "constructor"));
  const written = owner?.syntax.members.find(({ role }) => role === "constructor")?.value;
  if (owner && written?.kind === "function") {
    // Only what may hold a history or part of a reply is followed through its constructor. Any other instance is as good as an old one.
    if (
      run.trace.rounds.length === 0 &&
      !run.stage.outline.mentionsOf("delta").occurIn(of.syntax) &&
      !call.args.some(listIn)
    )
      return instanceOf(of, true);
    const closure: Closure = { kind: "closure", from: 0, syntax: written, scope: owner.scope, self: instance };
    follow(run, closure, (scope) => bindArguments(run, written.lower().parameters, call, scope), call.syntax);
    return instance;
  }
  // A dataclass or a model takes its fields as arguments.
  const fields = line.toReversed().flatMap(({ syntax }) => syntax.members.filter(({ role }) => role === "field"));
  for (const [index, value] of call.args.entries()) instance.slots.set(fields[index]?.name ?? String(index), value);
  if (call.keywords) copySlots(run, call.keywords, instance);
  return instance;
}
