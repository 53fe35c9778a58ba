/** Instances and their fields. A field keeps what the constructor gave it, unless the file assigns it anywhere else. */
import { type Span, contains } from "../origin";
import type { Flow } from "./flow";
import { type Arguments, enter, invoke } from "./functions";
import { nameList } from "./members";
import { areTelling } from "./relevance";
import { Scope } from "./scope";
import type { ClassMember } from "./syntax";
import {
  type Class,
  type Closure,
  type Instance,
  type Slot,
  type Value,
  type Variable,
  byDefault,
  candidatesOf,
  opaque,
} from "./values";

const FIELD_ASSIGNMENT =
  /\.(?<=(\bself|\bthis|\bcls)?\.)(#?[\w$]+)[ \t]*(?::[^=\n]{1,80})?(?:[-+|]|\|\||\?\?)?=(?![=>])/g;
const LONGEST_LINEAGE = 8;

type Assignments = Map<string, { offset: number; isOwn: boolean }[]>;
const assignmentsByFlow = new WeakMap<Flow, Assignments>();

export function newInstance({ heap }: Flow, span: Span, of?: Class): Instance {
  return { kind: "instance", span, class: of, fields: new Map(), born: ++heap.clock, unit: heap.unit };
}

/** Without arguments, the constructor may be given any. */
export function construct(flow: Flow, of: Class, span: Span, given?: Arguments): Instance {
  const instance = newInstance(flow, span, of);
  instance.wasGiven = given && areTelling(given);
  initializeFields(flow, instance, flow.isPython);
  const constructor = methodOf(instance, ({ role }) => role === "constructor");
  if (constructor) {
    if (!invoke(flow, constructor, given ?? { args: [{ value: opaque(span), span, gap: true }] }, span, true))
      for (const field of instance.fields.values()) flow.heap.disturb(field, "rewrite");
  } else if (given) {
    fillFields(flow, instance, given);
  }
  settle(flow, instance);
  return instance;
}

/** The instance that a method on its own is taken to be called on. Its constructor is followed on its own too. */
export function constructAlone(flow: Flow, of: Class): Instance {
  const instance = newInstance(flow, of.span, of);
  initializeFields(flow, instance, flow.isPython);
  const constructor = methodOf(instance, ({ role }) => role === "constructor");
  if (constructor) {
    const parts = constructor.syntax.lower();
    enter(flow, constructor, parts);
    flow.block(parts.body);
  }
  settle(flow, instance);
  return instance;
}

/** An instance that nothing was passed to, of a class that is all fields: settings. */
export function standaloneInstance(flow: Flow, of: Class): Instance | undefined {
  const isSettings =
    of.syntax.members.some(({ role }) => role === "field") &&
    of.syntax.members.every(({ role }) => role !== "constructor");
  return isSettings ? construct(flow, of, of.span) : undefined;
}

export function staticsOf(flow: Flow, of: Class): Instance {
  if (!of.statics) {
    of.statics = newInstance(flow, of.span, of);
    // The fields of a dataclass or a model are defaults however they are read.
    initializeFields(flow, of.statics, flow.isPython && of.syntax.bases.length > 0);
    settle(flow, of.statics);
  }
  return of.statics;
}

/** The same instance, whose methods are looked up from the base of a class. */
export function superOf(instance: Instance, home: Class): Value {
  const base = basesOf(home)[0];
  return base ? { ...instance, class: base } : opaque(home.span);
}

export function methodOf(instance: Instance, matches: (member: ClassMember) => boolean): Closure | undefined {
  for (const home of lineage(instance.class)) {
    const syntax = home.syntax.members.findLast(matches)?.value;
    if (syntax?.kind === "function")
      return { kind: "function", span: syntax, syntax, scope: home.scope, self: instance, home };
  }
  return undefined;
}

export function readField(flow: Flow, instance: Instance, name: string, span: Span): Value {
  if (name === "__dict__") makeDefaults(flow, instance);
  if (!instance.fields.has(name)) {
    const getter = methodOf(instance, (member) => member.name === name && member.role === "getter");
    if (getter) return invoke(flow, getter, { args: [] }, span, true) ?? opaque(span);
    const method = methodOf(
      instance,
      (member) => member.name === name && member.role !== "field" && member.role !== "other",
    );
    if (method) return method;
  }
  return flow.heap.read(fieldOf(flow, instance, name, span)).value;
}

export function writeField(flow: Flow, instance: Instance, name: string, { value, key }: Slot): void {
  const field = fieldOf(flow, instance, name, key ?? instance.span);
  if (key) field.assignedAt.push(key.start);
  // Whoever holds the instance, and any method that we cannot see, can add to its lists and fill its empty objects.
  for (const each of candidatesOf(value))
    if (each.kind === "list" || (each.kind === "object" && each.state.slots.size === 0)) flow.heap.share(each);
  flow.heap.change(field, "rewrite").value = value;
}

/** Options that are copied over an instance may replace any of its fields. */
export function makeDefaults(flow: Flow, instance: Instance): void {
  for (const field of instance.fields.values()) {
    const state = flow.heap.change(field, "rewrite");
    state.value = byDefault(field.span, state.value);
  }
}

function fieldOf({ heap }: Flow, instance: Instance, name: string, span: Span): Variable {
  let field = instance.fields.get(name);
  if (!field) {
    field = Object.assign(heap.variable(`.${name}`, span, false), { born: instance.born, unit: instance.unit });
    field.state.escaped = true;
    instance.fields.set(name, field);
  }
  return field;
}

/** The class and those of its bases that are in this file, nearest first. */
function lineage(first: Class | undefined): Class[] {
  const classes = first ? [first] : [];
  for (const each of classes) if (classes.length < LONGEST_LINEAGE) classes.push(...basesOf(each));
  return classes;
}

function basesOf(derived: Class): Class[] {
  return derived.syntax.bases
    .map((base) => (base.kind === "name" ? derived.scope.lookup(base.name)?.state.value : undefined))
    .filter((base): base is Class => base?.kind === "class" && base !== derived);
}

function initializeFields(flow: Flow, instance: Instance, areDefaults: boolean): void {
  const { scope, frame } = flow;
  for (const home of lineage(instance.class).reverse()) {
    // A field may hold an instance of its own class.
    if (
      home.syntax.members.length === 0 ||
      isUnderway(flow, home) ||
      !flow.afford({ start: 0, end: 50 * home.syntax.members.length })
    )
      continue;
    flow.frame = { syntax: home.syntax, caller: frame, began: flow.heap.clock };
    flow.scope = new Scope(home.scope, true);
    const provide = (name: string, value: Value, { start }: Span) => {
      const pattern = { kind: "target", target: { start, end: start, kind: "name", name } } as const;
      flow.declare(pattern);
      flow.bind(pattern, { value, span: pattern.target }, "initialize");
    };
    if (!flow.isPython) provide("this", instance, home.span);
    for (const member of home.syntax.members) {
      const { role, name, value: written } = member;
      if (role !== "field" || name === undefined || !written) continue;
      const value = flow.evaluate(written);
      nameList(value, name);
      if (flow.isPython) provide(name, value, member);
      const isReplaceable = areDefaults && (value.kind === "constant" || home.syntax.bases.length > 0);
      writeField(flow, instance, name, { value: isReplaceable ? byDefault(written, value) : value, span: written });
    }
  }
  Object.assign(flow, { scope, frame });
}

function isUnderway(flow: Flow, { syntax }: Class): boolean {
  for (let { frame } = flow; frame; frame = frame.caller) if (frame.syntax === syntax) return true;
  return false;
}

/** What the generated constructor of a dataclass or a pydantic model does. */
function fillFields(flow: Flow, instance: Instance, { args, keywords }: Arguments): void {
  const { heap } = flow;
  const names = lineage(instance.class)
    .reverse()
    .flatMap(({ syntax }) => syntax.members.flatMap(({ role, name }) => (role === "field" ? (name ?? []) : [])));
  const isGenerated = flow.isPython && !args.some((slot) => slot.gap);
  const given = [...args.map((slot, index) => [names[index] ?? "", slot] as const), ...(keywords?.state.slots ?? [])];
  for (const [name, slot] of given) {
    if (isGenerated && names.includes(name)) writeField(flow, instance, name, { value: slot.value, span: slot.span });
    // Code that we cannot see reads it back.
    if (!isGenerated || slot.value.kind === "list" || !names.includes(name)) heap.escape(slot.value);
  }
  if (!isGenerated && args.length > 0) for (const field of instance.fields.values()) heap.disturb(field, "rewrite");
}

/** Once constructed, a field is a constant to the methods that read it, or else may change whenever other code runs. */
export function settle(flow: Flow, instance: Instance): void {
  instance.isSettled = true;
  const classes = lineage(instance.class);
  const constructors = classes.flatMap(({ syntax }) => syntax.members.filter(({ role }) => role === "constructor"));
  for (const [name, field] of instance.fields) {
    const { value } = field.state;
    const isAssignedElsewhere = (assignmentsIn(flow).get(name) ?? []).some(({ offset, isOwn }) => {
      const place = { start: offset, end: offset };
      if (field.assignedAt.includes(offset) || constructors.some((span) => contains(span, place))) return false;
      return !isOwn || classes.some(({ span }) => contains(span, place));
    });
    // An empty field is waiting for someone to fill it.
    const isEmpty = value.kind === "constant" && !value.value && typeof value.value !== "number";
    const escaped = isAssignedElsewhere || field.state.writer === undefined;
    flow.heap.settle(field, isEmpty ? byDefault(value.span, value) : value, escaped);
  }
  // Hooks such as `__post_init__` and validators run before anyone else sees it.
  flow.heap.epoch++;
}

/** The fields that a text assigns on anything but its own instance. */
export function fieldsSetFromOutside(text: string): string[] {
  return [...text.matchAll(FIELD_ASSIGNMENT)].flatMap(([, receiver, name = ""]) => (receiver ? [] : name));
}

/** Most methods are never lowered, so what they assign is looked for in the text. */
function assignmentsIn(flow: Flow): Assignments {
  let assignments = assignmentsByFlow.get(flow);
  if (!assignments) {
    assignments = new Map();
    assignmentsByFlow.set(flow, assignments);
    for (const { 1: receiver, 2: name = "", index } of flow.text.matchAll(FIELD_ASSIGNMENT)) {
      const known = assignments.get(name) ?? [];
      known.push({ offset: index + 1, isOwn: receiver !== undefined });
      assignments.set(name, known);
    }
  }
  return assignments;
}
