/** Works out what an expression's value can be, and what evaluating it changes. It never runs anything. */
import { type Container, type Entry, type Span, addEntry } from "../origin";
import type { Calls } from "./calls";
import type { Heap } from "./heap";
import { addUnknownKeys, markJoined, readMember, spreadItems, spreadMembers, writeMember } from "./members";
import { ExpressionSite, type Scope } from "./scope";
import { type Expression, type ExpressionOf, type Item, type Pattern, childrenOf } from "./syntax";
import {
  type ListCell,
  type Slot,
  type Value,
  type Variable,
  candidatesOf,
  keyOf,
  oneOf,
  opaque,
  perhaps,
} from "./values";

/** What expressions need from the statements around them. */
export interface Flow {
  readonly text: string;
  readonly heap: Heap;
  readonly calls: Calls;
  scope: Scope;
  branch: object;
  variable(name: ExpressionOf<"name">): Variable;
  /** The variables that a stretch of text mentions, for text that is not evaluated. */
  mentionedIn(span: Span): Iterable<Variable>;
  /** Runs exactly one of the arms. An arm returns true if the code after the branch is not reached from it. */
  either(arms: (() => boolean)[]): void;
  defer(fn: ExpressionOf<"function">): void;
}

/** A string that doubles in every line is given up on long before it fills the memory. */
const LONGEST_STRING = 1 << 20;

export function evaluate(flow: Flow, expression: Expression): Value {
  const { heap } = flow;
  switch (expression.kind) {
    case "literal":
      return { kind: "constant", span: expression, value: expression.value };
    case "name":
      return heap.read(flow.variable(expression)).value;
    case "list":
      return evaluateList(flow, expression);
    case "object":
      return evaluateObject(flow, expression);
    case "member":
      return readMember(heap, evaluate(flow, expression.object), keyOf(evaluate(flow, expression.key)), expression);
    case "call":
      return evaluateCall(flow, expression);
    case "concat":
      return concatenate(
        expression,
        expression.parts.map((part) => evaluate(flow, part)),
      );
    case "conditional":
      evaluate(flow, expression.test);
      return oneOf(expression, evaluateEither(flow, expression.then, expression.otherwise));
    case "logical":
      return evaluateLogical(flow, expression);
    case "assign": {
      const given = evaluate(flow, expression.value);
      const value = expression.operator ? opaque(expression) : given;
      if (expression.operator && expression.target.kind === "target") {
        for (const part of [given, evaluate(flow, expression.target.target)]) {
          markJoined(part);
          heap.escape(part);
        }
      }
      const entry = expression.statement && statementEntry(flow, expression.statement, expression.value);
      bind(flow, expression.target, { value, span: expression.value, entry }, "assign");
      return value;
    }
    case "delete":
      if (expression.target.kind === "member")
        writeMember(
          heap,
          evaluate(flow, expression.target.object),
          keyOf(evaluate(flow, expression.target.key)),
          undefined,
        );
      return opaque(expression);
    case "function":
      flow.defer(expression);
      return opaque(expression);
    case "await": {
      const value = evaluate(flow, expression.value);
      heap.epoch++;
      if (expression.yields) heap.escape(value);
      return expression.yields ? opaque(expression) : value;
    }
    case "class":
      for (const { value } of expression.members) if (value) heap.escape(evaluate(flow, value));
      return opaque(expression);
    case "operation":
    case "slice":
    case "comprehension":
      for (const part of childrenOf(expression)) {
        const value = evaluate(flow, part);
        if (expression.kind !== "operation") markJoined(value);
      }
      return opaque(expression);
    case "other":
      for (const part of expression.parts) {
        const value = evaluate(flow, part);
        if (expression.keeps) heap.escape(value);
      }
      return opaque(expression);
    case "damaged":
      // Half-typed code could do anything to whatever it mentions.
      flow.heap.passDamagedCode();
      for (const variable of flow.mentionedIn(expression)) {
        markJoined(variable.state.value);
        heap.escape(variable.state.value);
        if (!variable.constant) heap.disturb(variable, "rewrite");
      }
      return opaque(expression);
  }
}

export function bind(flow: Flow, pattern: Pattern, slot: Slot, mode: "initialize" | "assign"): void {
  const { heap } = flow;
  const { value, span } = slot;
  if (pattern.kind === "default") {
    const withDefault = value.kind === "opaque" ? perhaps(span, [value, evaluate(flow, pattern.value)]) : value;
    return bind(flow, pattern.pattern, { value: withDefault, span }, mode);
  }
  if (pattern.kind === "rest") return bind(flow, pattern.pattern, slot, mode);
  if (pattern.kind === "parts") {
    markJoined(value);
    for (const part of pattern.parts) {
      const key = part.key && keyOf(evaluate(flow, part.key));
      // Without a key it may be the rest, which is no single member.
      const member = readMember(heap, value, key, span);
      const held =
        key === undefined
          ? perhaps(
              span,
              candidatesOf(member).filter(({ kind }) => kind !== "constant"),
            )
          : member;
      bind(flow, part.pattern, { value: held, span }, mode);
    }
    return;
  }

  const { target } = pattern;
  if (target.kind === "name") {
    const variable = flow.variable(target);
    nameList(value, target.name);
    if (mode === "initialize" || (variable.constant && variable.unit === heap.unit))
      return heap.initialize(variable, value);
    variable.assignedAt.push(target.start);
    // Another function may go on with a list that is left in an outer variable.
    if (value.kind === "list" && variable.unit !== heap.unit) value.history.escapes = true;
    heap.change(variable, "rewrite").value = value;
  } else if (target.kind === "member") {
    const object = evaluate(flow, target.object);
    const key = keyOf(evaluate(flow, target.key));
    nameList(value, key);
    writeMember(heap, object, key, { ...slot, key: target.key });
  } else {
    evaluate(flow, target);
    heap.escape(value);
  }
}

function nameList(value: Value, name: string | undefined): void {
  if (name !== "messages") return;
  for (const candidate of value.kind === "opaque" && !value.exhaustive ? [] : candidatesOf(value)) {
    if (candidate.kind === "list") candidate.history.namedMessages = true;
  }
}

function entryFor(flow: Flow, container: Container, span: Span, value: Expression): Entry {
  return addEntry(container, span, new ExpressionSite(value, flow.scope, flow.branch));
}

function statementEntry(flow: Flow, statement: Span, value: Expression): Entry {
  return entryFor(flow, { kind: "statement", entries: [], damaged: false }, statement, value);
}

function evaluateItems(
  flow: Flow,
  items: Item[],
  sources: Set<ListCell>,
  entryOf: (item: Item) => Entry | undefined,
): Slot[] {
  return items.flatMap((item) => {
    const slot = { value: evaluate(flow, item.value), span: item.value, entry: entryOf(item) };
    return item.spread ? spreadItems(flow.heap, slot, sources) : [slot];
  });
}

function evaluateList(flow: Flow, list: ExpressionOf<"list">): Value {
  const container: Container = { kind: "list", entries: [], damaged: list.damaged };
  const sources = new Set<ListCell>();
  const items = evaluateItems(flow, list.items, sources, (item) =>
    item.start === item.end ? undefined : entryFor(flow, container, item, item.value),
  );
  // A list among lists is usually about to be flattened.
  for (const { value } of items) markJoined(value);
  const cell = flow.heap.list(list, list, items);
  cell.history.sources = sources;
  return cell;
}

function evaluateObject(flow: Flow, object: ExpressionOf<"object">): Value {
  const container: Container = { kind: "object", entries: [], damaged: object.damaged };
  const members = { slots: new Map<string, Slot>() };
  for (const member of object.members) {
    const key = member.key && keyOf(evaluate(flow, member.key));
    const value = evaluate(flow, member.value);
    const entry = entryFor(flow, container, member, member.value);
    entry.isSpread = key === undefined;
    if (key !== undefined) {
      members.slots.set(key, {
        value,
        span: member.value,
        entry,
        key: member.key,
        shorthand: member.shorthand,
        overrides: members.slots.get(key),
      });
    } else if (member.key) {
      flow.heap.escape(value);
      addUnknownKeys(members, member);
    } else {
      spreadMembers(flow.heap, members, value, member);
    }
  }
  if (object.damaged) {
    flow.heap.passDamagedCode();
    addUnknownKeys(members, { start: object.end, end: object.end });
  }
  return flow.heap.object(object, object, container, members);
}

function evaluateCall(flow: Flow, syntax: ExpressionOf<"call">): Value {
  const { callee, statement } = syntax;
  const receiver = evaluate(flow, callee.kind === "member" ? callee.object : callee);
  const method = callee.kind === "member" ? (keyOf(evaluate(flow, callee.key)) ?? "?") : undefined;
  const container: Container = { kind: "list", entries: [], damaged: syntax.damaged };
  const sources = new Set<ListCell>();
  if (syntax.damaged) flow.heap.passDamagedCode();

  const args = evaluateItems(flow, syntax.args, sources, (item) => {
    // Only beside the arguments of these methods does another argument become another item.
    if (method !== "push" && method !== "unshift") return undefined;
    const isOwnStatement =
      method === "push" &&
      statement &&
      syntax.args.length === 1 &&
      !syntax.damaged &&
      standsAlone(flow.text, statement);
    if (!isOwnStatement) return entryFor(flow, container, item, item.value);
    const around = {
      item,
      prefix: `${flow.text.slice(statement.start, callee.end)}(`,
      suffix: flow.text[statement.end - 1] === ";" ? ");" : ")",
    };
    return Object.assign(statementEntry(flow, statement, item.value), { statement: around });
  });
  return flow.calls.perform({ syntax, receiver, method, args, sources });
}

/** Whether a statement has its lines to itself, and begins in a way that is safe after a line without a semicolon. */
function standsAlone(text: string, { start, end }: Span): boolean {
  return (
    /(^|\n)[ \t]*$/.test(text.slice(Math.max(0, start - 200), start)) &&
    /^[\w$]/.test(text[start] ?? "") &&
    /^[ \t]*($|\r|\n|\/\/)/.test(text.slice(end, end + 200))
  );
}

function evaluateEither(flow: Flow, first: Expression, second?: Expression): [Value, ...Value[]] {
  const values: Value[] = [];
  flow.either(
    [first, second].map((arm) => () => {
      if (arm) values.push(evaluate(flow, arm));
      return false;
    }),
  );
  return values as [Value, ...Value[]];
}

function evaluateLogical(flow: Flow, expression: ExpressionOf<"logical">): Value {
  const { operator, right } = expression;
  const left = evaluate(flow, expression.left);
  if (left.kind !== "opaque") {
    const known = left.kind === "constant" ? left.value : true;
    const takesRight = operator === "nullish" ? known == null : Boolean(known) === (operator === "and");
    return takesRight ? evaluate(flow, right) : left;
  }
  const [fallback] = evaluateEither(flow, right);
  if (operator !== "and") return perhaps(expression, [left, fallback]);
  return { ...perhaps(expression, [fallback]), exhaustive: fallback.kind !== "opaque" || fallback.exhaustive };
}

function concatenate(span: Span, parts: Value[]): Value {
  const [first, second] = parts.map((part) => candidatesOf(part)[0]);
  const isText = [first, second].some((part) => part?.kind === "constant" && typeof part.value === "string");
  parts.forEach(markJoined);
  if (!isText) return opaque(span);
  let text = "";
  for (const part of parts) {
    const [only, other] = candidatesOf(part);
    if (only?.kind !== "constant" || other || text.length > LONGEST_STRING) {
      const knownText = parts
        .map((each) => (each.kind === "constant" ? String(each.value).slice(0, 200) : ""))
        .join("");
      return { ...opaque(span), prefix: text, knownText };
    }
    text += String(only.value);
  }
  const joined: Value = { kind: "constant", span, value: text };
  return parts.every((part) => part.kind === "constant") ? joined : perhaps(span, [joined]);
}
