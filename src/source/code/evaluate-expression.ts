/** Works out what an expression's value can be, and what evaluating it changes. It never runs anything. */
import { type Container, type Entry, type Span, addEntry, contains } from "../origin";
import { bind, pathOf } from "./bind";
import { perform } from "./calls";
import { dependOn } from "./conditions";
import type { Flow } from "./flow";
import { disturbLists, evaluateComprehension, evaluateSlice, extend } from "./lists";
import { type Members, addUnknownKeys, markJoined, readAt, spreadItems, spreadMembers, writeMember } from "./members";
import { assignMembers } from "./objects";
import { add, evaluateConditional, evaluateLogical, operate } from "./operators";
import { ExpressionSite } from "./scope";
import { isTestCall } from "./tests";
import { type Expression, type ExpressionOf, type Item } from "./syntax";
import { type ListCell, type Slot, type Value, candidatesOf, constant, keyOf, opaque, stringsOf } from "./values";

const MODEL_ID = /^([\w.-]+\/)?(kimi|moonshot)-/i;
/** What the Python SDK takes for an argument that is left out. */
const LEFT_OUT = /^openai\.(_types\.)?(NOT_GIVEN|not_given|omit|NotGiven|Omit)$/;
const ENVIRONMENT = /^(process\.env|import\.meta\.env|Bun\.env|os\.environ)$/;

export function evaluate(flow: Flow, expression: Expression): Value {
  flow.depth++;
  const value = valueOf(flow, expression);
  flow.depth--;
  return value;
}

function valueOf(flow: Flow, expression: Expression): Value {
  const { heap } = flow;
  switch (expression.kind) {
    case "literal":
      return { kind: "constant", span: expression, value: expression.value };
    case "name": {
      const variable = flow.variable(expression);
      if (variable.importedAs !== undefined && LEFT_OUT.test(variable.importedAs))
        return constant(expression, undefined);
      return noteModels(flow, heap.read(variable).value);
    }
    case "list":
      return evaluateList(flow, expression);
    case "object":
      return evaluateObject(flow, expression);
    case "member":
      return noteModels(flow, evaluateMember(flow, expression));
    case "slice":
      return evaluateSlice(flow, expression);
    case "call":
      return evaluateCall(flow, expression);
    case "concat":
      return add(flow, expression, evaluateAll(flow, expression.parts), expression.parts);
    case "conditional":
      return evaluateConditional(flow, expression);
    case "logical":
      return evaluateLogical(flow, expression);
    case "operation":
      return operate(flow, expression, expression.operator, evaluateAll(flow, expression.operands));
    case "comprehension":
      return evaluateComprehension(flow, expression);
    case "assign":
      return evaluateAssignment(flow, expression);
    case "delete": {
      const { target } = expression;
      if (target.kind === "member")
        writeMember(flow, evaluate(flow, target.object), keyOf(evaluate(flow, target.key)), undefined);
      if (target.kind === "slice") disturbLists(flow, evaluate(flow, target.object));
      return opaque(expression);
    }
    case "function":
    case "class": {
      const { scope } = flow;
      const value: Value =
        expression.kind === "function"
          ? { kind: "function", span: expression, syntax: expression, scope }
          : { kind: "class", span: expression, syntax: expression, scope };
      flow.defer(value);
      // A decorator runs now, and may well add the function to a list.
      if (expression.kind === "function" && expression.decorated) heap.epoch++;
      return value;
    }
    case "await": {
      const value = evaluate(flow, expression.value);
      if (expression.yields) heap.escape(value);
      heap.epoch++;
      return expression.yields ? opaque(expression) : value;
    }
    case "other":
      for (const part of expression.parts) {
        const value = evaluate(flow, part);
        if (expression.keeps) heap.escape(value);
      }
      return opaque(expression);
    case "damaged":
      // Half-typed code could do anything to whatever it mentions.
      flow.heap.passDamagedCode(expression);
      for (const variable of flow.mentionedIn(expression)) {
        markJoined(variable.state.value);
        heap.escape(variable.state.value);
        if (!variable.constant || variable.bindsOnce) heap.disturb(variable, "rewrite");
      }
      return opaque(expression);
  }
}

function evaluateAll(flow: Flow, expressions: Expression[]): Value[] {
  return expressions.map((each) => evaluate(flow, each));
}

function noteModels({ modelsRead }: Flow, value: Value): Value {
  if (value.kind === "constant" || (value.kind === "opaque" && value.candidates.length > 0))
    for (const each of stringsOf(value)) if (MODEL_ID.test(each.value)) modelsRead.push(each);
  return value;
}

/** A quick test that the environment and the SDK's module pass. */
function isOfLibrary(flow: Flow, owner: Expression): boolean {
  if (owner.kind === "name") return flow.isPython && flow.scope.lookup(owner.name)?.importedAs !== undefined;
  return (
    owner.kind === "member" &&
    owner.key.kind === "literal" &&
    (owner.key.value === "env" || owner.key.value === "environ")
  );
}

function evaluateMember(flow: Flow, expression: ExpressionOf<"member">): Value {
  const object = evaluate(flow, expression.object);
  const key = evaluate(flow, expression.key);
  const member = readAt(flow, object, key, expression);
  if (member.kind !== "opaque" || member.candidates.length > 0 || !isOfLibrary(flow, expression.object)) return member;
  const owner = pathOf(flow, expression.object);
  if (ENVIRONMENT.test(owner)) member.variable = keyOf(key);
  return owner === "openai" && LEFT_OUT.test(pathOf(flow, expression)) ? constant(expression, undefined) : member;
}

function evaluateAssignment(flow: Flow, expression: ExpressionOf<"assign">): Value {
  const { target, operator, statement } = expression;
  let value = evaluate(flow, expression.value);
  if (operator !== undefined && target.kind === "target") {
    const current = evaluate(flow, target.target);
    const added = { value, span: expression.value };
    // Python changes a list or a dict in place, for all who hold it.
    const isList = [current, value].some((each) => candidatesOf(each).some(({ kind }) => kind === "list"));
    if (flow.isPython && operator === "+" && isList) return extend(flow, expression, current, added);
    if (flow.isPython && operator === "|" && current.kind === "object") {
      assignMembers(flow, current, [added]);
      return current;
    }
    value = operate(flow, expression, operator, [current, value]);
  }
  const entry = statement && statementEntry(flow, statement, expression.value);
  bind(flow, target, { value, span: expression.value, entry }, "assign");
  return value;
}

function entryFor(flow: Flow, container: Container, span: Span, value: Expression): Entry {
  return addEntry(container, span, new ExpressionSite(value, flow.scope, flow.branch));
}

function statementEntry(flow: Flow, statement: Span, value: Expression): Entry {
  return entryFor(flow, { kind: "statement", entries: [], damaged: false }, statement, value);
}

/** What a helper was given stands at its caller, and the helper's text serves other callers too. */
function noteIfPassedIn({ frame }: Flow, entry: Entry, value: Value): void {
  if (frame?.hasArguments && value.kind !== "opaque" && !contains(frame.syntax, value.span)) entry.isPassedIn = true;
}

function evaluateItems(
  flow: Flow,
  items: Item[],
  sources: Set<ListCell>,
  entryOf: (item: Item) => Entry | undefined,
): Slot[] {
  const slots: Slot[] = [];
  for (const item of items) {
    const slot = { value: evaluate(flow, item.value), span: item.value, entry: entryOf(item) };
    if (item.spread) for (const each of spreadItems(flow.heap, slot, sources)) slots.push(each);
    else slots.push(slot);
  }
  return slots;
}

function evaluateList(flow: Flow, list: ExpressionOf<"list">): Value {
  const container: Container = {
    kind: "list",
    entries: [],
    damaged: list.damaged,
    dialect: list.tuple ? "tuple" : undefined,
  };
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
  const container: Container = {
    kind: "object",
    entries: [],
    damaged: object.damaged,
    dialect: object.keywords ? "keywords" : undefined,
  };
  const members: Members = { slots: new Map() };
  for (const member of object.members) {
    const key = member.key && keyOf(evaluate(flow, member.key));
    const value = evaluate(flow, member.value);
    const entry = entryFor(flow, container, member, member.value);
    entry.isSpread = key === undefined && !object.keywords;
    noteIfPassedIn(flow, entry, value);
    if (key !== undefined) {
      const { shorthand } = member;
      members.slots.set(key, {
        value,
        span: member.value,
        entry,
        key: member.key,
        shorthand,
        overrides: members.slots.get(key),
      });
    } else if (member.key) {
      flow.heap.escape(value);
      addUnknownKeys(members, member);
    } else {
      spreadMembers(flow.heap, members, value, member, !object.keywords);
    }
  }
  if (object.damaged) {
    flow.heap.passDamagedCode(object);
    addUnknownKeys(members, { start: object.end, end: object.end });
  }
  // A key that a fix adds to `**request` belongs in that dict, which may have it in another branch.
  const [only, other] = object.members;
  const spread =
    object.keywords && only && !only.key && !other && only.value.kind === "name"
      ? evaluate(flow, only.value)
      : undefined;
  const cell = flow.heap.object(object, object, spread?.kind === "object" ? spread.literal : container, members);
  for (const { value } of flow.isPython ? [] : members.slots.values())
    if (value.kind === "function" && contains(object, value.span)) value.self = cell;
  return cell;
}

function evaluateCall(flow: Flow, syntax: ExpressionOf<"call">): Value {
  const { assumptions, modelsRead, traffic } = flow;
  const path = pathOf(flow, syntax.callee);
  const [readBefore, sentBefore] = [modelsRead.length, traffic.sends.length];
  const isTest = isTestCall(path);
  if (isTest) flow.assumptions = { ...assumptions, inTest: true };
  const result = LEFT_OUT.test(path) ? constant(syntax, undefined) : call(flow, syntax, path);
  if (isTest) flow.assumptions = assumptions;
  const isVerdict = result.kind === "opaque" && result.span === syntax && traffic.sends.length === sentBefore;
  if (isVerdict && modelsRead.length > readBefore && stringsOf(result).length === 0 && !result.given)
    dependOn(result, modelsRead.slice(readBefore));
  return result;
}

function call(flow: Flow, syntax: ExpressionOf<"call">, path: string): Value {
  const { callee, statement } = syntax;
  const receiver = evaluate(flow, callee.kind === "member" ? callee.object : callee);
  const method = callee.kind === "member" ? (keyOf(evaluate(flow, callee.key)) ?? "?") : undefined;
  const container: Container = { kind: "list", entries: [], damaged: syntax.damaged };
  const sources = new Set<ListCell>();
  if (syntax.damaged) flow.heap.passDamagedCode(syntax);
  // In a helper, an item that is added to its caller's list is added for every caller.
  const isCallers = flow.frame?.hasArguments && receiver.kind === "list" && receiver.born < flow.frame.began;

  const args = evaluateItems(flow, syntax.args, sources, (item) => {
    if (method === "setdefault" && statement) return statementEntry(flow, statement, item.value);
    const appends = method === (flow.isPython ? "append" : "push");
    if ((!appends && method !== "unshift") || isCallers) return undefined;
    const isOwnStatement =
      appends && statement && syntax.args.length === 1 && !syntax.damaged && standsAlone(flow, statement);
    // Only beside the arguments of JavaScript's methods does another argument become another item.
    if (!isOwnStatement) return flow.isPython ? undefined : entryFor(flow, container, item, item.value);
    const around = {
      item,
      prefix: `${flow.text.slice(statement.start, callee.end)}(`,
      suffix: flow.text[statement.end - 1] === ";" ? ");" : ")",
    };
    return Object.assign(statementEntry(flow, statement, item.value), { statement: around });
  });
  const last = syntax.args.at(-1)?.value;
  const hasKeywords = last?.kind === "object" && last.keywords && last.start === last.members[0]?.start;
  const keywords = hasKeywords ? args.pop()?.value : undefined;
  return perform(flow, {
    syntax,
    path,
    receiver,
    method,
    args,
    keywords: keywords?.kind === "object" ? keywords : undefined,
    sources,
  });
}

/** Whether a statement has its lines to itself, and begins in a way that is safe after a line without a semicolon. */
function standsAlone({ text, isPython }: Flow, { start, end }: Span): boolean {
  return (
    /(^|\n)[ \t]*$/.test(text.slice(Math.max(0, start - 200), start)) &&
    /^[\p{L}_$]/u.test(text[start] ?? "") &&
    (isPython ? /^[ \t]*($|\r|\n|#)/ : /^[ \t]*($|\r|\n|\/\/)/).test(text.slice(end, end + 200))
  );
}
