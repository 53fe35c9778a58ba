/** Follows expressions, and binds their values. */
import type { Clause, Expression, ExpressionOf, Item, Pattern } from "../../code/syntax";
import type { Span } from "../../origin";
import { call } from "./calls";
import { LIKELY, holds, isTruthy, truthOf } from "./conditions";
import { copySlots } from "./dicts";
import { noteJoin, noteStore } from "./fragments";
import { iterate } from "./iteration";
import { addEntries, asList, derive, noteInspection, removeRange, sliceOf, spreadInto } from "./lists";
import { claimSlot, keyFor, moveIn, readMember, removeMember, writeMember } from "./members";
import { join, operate } from "./operators";
import { GIVE_UP, type Run } from "./run";
import { Scope, type Variable } from "./scope";
import {
  type Dict,
  From,
  type List,
  NOTHING,
  type Value,
  carried,
  carriedByAll,
  constant,
  dictOf,
  isConversation,
  isGap,
  isNothing,
  keyNameOf,
  listIn,
  listOf,
} from "./values";

/** A tool's schema is long, and nothing in it steers a loop. */
const SCHEMA_KEYS = new Set(["parameters", "input_schema", "inputSchema"]);

export function evaluate(run: Run, expression: Expression): Value {
  switch (expression.kind) {
    case "literal":
      return constant(expression.value);
    case "name":
      return (variableOf(run, expression.name).value ??= run.unknown(expression.name));
    case "list":
      return listFrom(run, expression.items, expression.damaged);
    case "object":
      return dictFrom(run, expression);
    case "member":
      return readMember(run, evaluate(run, expression.object), evaluate(run, expression.key), expression);
    case "slice":
      return sliceOf(run, evaluate(run, expression.object), ...boundsOf(run, expression), expression);
    case "call":
      return call(run, expression);
    case "concat":
      return join(run, evaluateAll(run, expression.parts), expression);
    case "conditional": {
      const { steering, outline } = run.stage;
      const matters = steering.occurIn(expression) || outline.aboutMessages.occurIn(expression);
      return evaluate(
        run,
        holds(run, expression.test, {
          likely: true,
          matters,
          mattersBetweenRounds: matters && outline.cuts.occurIn(expression),
        })
          ? expression.then
          : expression.otherwise,
      );
    }
    case "logical":
      return either(run, expression);
    case "operation":
      return operate(run, expression.operator, evaluateAll(run, expression.operands), expression);
    case "assign":
      return assign(run, expression);
    case "delete":
      return remove(run, expression.target, expression);
    case "comprehension":
      return comprehend(run, expression);
    case "function":
      return { kind: "closure", from: 0, syntax: expression, scope: run.scope };
    case "class":
      return { kind: "class", from: 0, syntax: expression, scope: run.scope };
    case "await":
      return expression.yields ? yieldValue(run, expression) : evaluate(run, expression.value);
    case "other":
      return run.unknown(expression, carriedByAll(evaluateAll(run, expression.parts)) & ~From.Reply);
    case "damaged":
      throw GIVE_UP;
  }
}

function evaluateAll(run: Run, expressions: readonly Expression[]): Value[] {
  return expressions.map((each) => evaluate(run, each));
}

/** With `scope`, the names are declared there. Without, they are assigned. */
export function bind(run: Run, pattern: Pattern, value: Value, scope: Scope | undefined, site?: Span): void {
  switch (pattern.kind) {
    case "default":
      return bind(run, pattern.pattern, value === NOTHING ? evaluate(run, pattern.value) : value, scope, site);
    case "rest":
      return bind(run, pattern.pattern, value, scope, site);
    case "parts": {
      const taken: Value[] = [];
      for (const part of pattern.parts) {
        const key = part.key && evaluate(run, part.key);
        if (key) taken.push(key);
        const member = key && part.key ? readMember(run, value, key, part.key) : restOf(run, value, taken);
        bind(run, part.pattern, part.pattern.kind === "default" && isNothing(member) ? NOTHING : member, scope, site);
      }
      return;
    }
    case "target":
      return store(run, pattern.target, value, scope, site ?? pattern.target);
  }
}

function store(run: Run, target: Expression, value: Value, scope: Scope | undefined, site: Span): void {
  if (target.kind === "name") {
    moveIn(value, target.name, scope ? undefined : variableOf(run, target.name).value);
    if (scope) scope.declare(target.name, value);
    else variableOf(run, target.name).value = noteStore(run, undefined, value, site);
  } else if (target.kind === "member") {
    writeMember(run, evaluate(run, target.object), evaluate(run, target.key), value, site);
  } else if (target.kind === "slice") {
    const list = asList(run, evaluate(run, target.object));
    const added = listOf([]);
    spreadInto(run, added, value);
    if (list) removeRange(run, list, ...boundsOf(run, target), site, added);
  }
}

function restOf(run: Run, value: Value, taken: Value[]): Value {
  if (value.kind === "list" && taken.length > 0) return derive(value, value.entries.slice(taken.length));
  if (value.kind !== "dict") return run.unknown("rest", carriedByAll([value]));
  const rest = copySlots(run, value);
  for (const key of taken) rest.slots.delete(keyFor(key));
  return rest;
}

function variableOf(run: Run, name: string): Variable {
  // The outermost scope finds every name.
  return run.scope.lookup(name) ?? run.scope.declare(name, undefined);
}

function boundsOf(run: Run, { from, to, step }: ExpressionOf<"slice">): [Value | undefined, Value | undefined] {
  if (step) return [undefined, run.unknown(step)];
  return [from && evaluate(run, from), to && evaluate(run, to)];
}

function listFrom(run: Run, items: readonly Item[], damaged: boolean): List {
  if (damaged) throw GIVE_UP;
  const list = listOf([]);
  for (const item of items) {
    const value = evaluate(run, item.value);
    if (item.spread) spreadInto(run, list, value, item);
    else addEntries(run, list, [{ value }], item);
  }
  return list;
}

function dictFrom(run: Run, literal: ExpressionOf<"object">): Dict {
  if (literal.damaged) throw GIVE_UP;
  const dict = dictOf({}, run.now);
  dict.literal = literal;
  dict.subscripted = true;
  for (const member of literal.members) {
    const name = keyNameOf(member);
    if (name !== undefined && SCHEMA_KEYS.has(name) && member.value.kind === "object") continue;
    const value = evaluate(run, member.value);
    if (name !== undefined) dict.slots.set(name, value);
    else if (member.key) writeMember(run, dict, evaluate(run, member.key), value, member);
    else copySlots(run, value, dict);
  }
  const { slots } = dict;
  if (run.trace.rounds.length > 0 && (slots.has("role") || (slots.has("id") && slots.has("function"))))
    dict.vantage = run.vantage();
  return dict;
}

function either(run: Run, { operator, left, right }: ExpressionOf<"logical">): Value {
  const first = evaluate(run, left);
  const { steering, outline } = run.stage;
  const isOpen = operator === "nullish" ? first.kind === "unknown" : truthOf(run, first) === undefined;
  // A fallback for something unknown is mostly a default, which changes nothing that a rule looks at.
  if (isOpen && operator !== "and" && !(first.from & From.Model) && right.kind !== "operation") return first;
  const stakes = { likely: true, matters: steering.occurIn(right) || outline.aboutMessages.occurIn(right) };
  const isSettled =
    operator === "nullish" ? !isNothing(first) : isTruthy(run, first, left, stakes) === (operator === "or");
  if (isSettled) return first;
  const second = evaluate(run, right);
  // What stands in for a fragment's missing id is as empty as that.
  const inherited = first.from & (From.Fragment | From.Counter);
  return second.kind === "constant" && inherited ? { ...second, from: second.from | inherited } : second;
}

function assign(run: Run, expression: ExpressionOf<"assign">): Value {
  const { target, operator } = expression;
  let value = evaluate(run, expression.value);
  if (operator !== undefined && target.kind === "target") {
    // The place is worked out once, since that may have an effect, as in `calls[piece.pop("index")] += text`.
    const place = target.target;
    const member = place.kind === "member" && { owner: evaluate(run, place.object), key: evaluate(run, place.key) };
    const before = member ? readMember(run, member.owner, member.key, place) : evaluate(run, place);
    const list = operator === "+" && (value.kind === "list" || listIn(before)) ? asList(run, before) : undefined;
    if (list) {
      spreadInto(run, list, value);
      return list;
    }
    if (operator === "+") noteJoin(run, before, value, expression);
    value =
      operator === "+" ? join(run, [before, value], expression) : operate(run, operator, [before, value], expression);
    if (member) writeMember(run, member.owner, member.key, value, expression);
    else bind(run, target, value, undefined, expression);
    return run.stage.text.startsWith(operator + operator, expression.end - 2) ? before : value;
  }
  bind(run, target, value, undefined, expression);
  return value;
}

function remove(run: Run, target: Expression, site: Span): Value {
  if (target.kind === "member") removeMember(run, evaluate(run, target.object), evaluate(run, target.key), site);
  const list = target.kind === "slice" ? asList(run, evaluate(run, target.object)) : undefined;
  if (list && target.kind === "slice") removeRange(run, list, ...boundsOf(run, target), site);
  return NOTHING;
}

function comprehend(run: Run, expression: ExpressionOf<"comprehension">): Value {
  const list = listOf([]);
  const dict = Object.assign(dictOf({}, run.now), { subscripted: true });
  const follow = ([clause, ...inner]: Clause[]): void => {
    if (!clause) {
      const value = evaluate(run, expression.value);
      if (expression.key) dict.slots.set(claimSlot(dict, evaluate(run, expression.key)), value);
      else list.entries.push({ value });
      return;
    }
    const source = evaluate(run, clause.of);
    const known = source.kind === "unknown" ? asList(run, source) : listIn(source);
    if (known && isConversation(known)) {
      Object.assign(list, { cuts: known.cuts, origin: known.origin ?? known });
      for (const test of clause.tests) noteInspection(run, test);
    }
    iterate(run, source, (item) => {
      const gap =
        item.kind === "unknown" && item.itemOf?.entries.find(({ value }) => isGap(value) && value.born === item.born);
      if (gap) {
        list.entries.push(gap);
        dict.open = true;
        dict.from |= item.from;
        return true;
      }
      bind(run, clause.pattern, item, run.scope);
      if (clause.tests.every((test) => holds(run, test, LIKELY))) follow(inner);
      return true;
    });
  };
  const { place } = run;
  run.inside(new Scope(run.scope, false), run.frame, () => {
    run.place = { ...place, scope: run.scope };
    follow(expression.clauses);
  });
  return expression.key ? dict : list;
}

/** `yield*` and `yield from` are told by what they are given. */
function yieldValue(run: Run, expression: ExpressionOf<"await">): Value {
  const value = evaluate(run, expression.value);
  const onYield = run.frame.onYield ?? ((item) => run.exchange.hand(carried(item)));
  if (value.kind === "generator") return value.drain(onYield);
  onYield(value);
  return run.unknown(expression);
}
