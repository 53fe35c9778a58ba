/** Gives a value to a name, a member or the parts of a pattern, and tells what an imported name stands for. */
import type { Flow } from "./flow";
import { disturbLists } from "./lists";
import { markJoined, nameList, readMember, writeMember } from "./members";
import { orElse, restOf } from "./objects";
import { noteModuleSetting } from "./sends";
import { type Expression, type Pattern, dottedPath } from "./syntax";
import { type Slot, absent, keyOf } from "./values";

export function bind(flow: Flow, pattern: Pattern, slot: Slot, mode: "initialize" | "assign"): void {
  const { heap } = flow;
  const { value, span } = slot;
  if (pattern.kind === "rest") return bind(flow, pattern.pattern, slot, mode);
  if (pattern.kind === "default") {
    const given = value.kind === "constant" && value.value === undefined ? absent(span) : value;
    const withDefault = given.kind === "opaque" ? orElse(span, given, flow.evaluate(pattern.value)) : given;
    return bind(flow, pattern.pattern, { value: withDefault, span }, mode);
  }
  if (pattern.kind === "parts") {
    markJoined(value);
    const keys = pattern.parts.map(({ key }) => key && keyOf(flow.evaluate(key)));
    for (const [index, part] of pattern.parts.entries()) {
      const key = keys[index];
      const taken = new Set(keys.filter((_, other) => other !== index));
      const member =
        part.pattern.kind === "rest" ? restOf(flow, span, value, taken) : readMember(flow, value, key, span);
      bind(flow, part.pattern, { value: member, span }, mode);
    }
    return;
  }

  const { target } = pattern;
  if (target.kind === "name") {
    const variable = flow.variable(target);
    nameList(value, target.name);
    if (mode === "initialize" || (variable.bindsOnce && variable.frame === flow.scope.frame))
      return heap.initialize(variable, value);
    variable.assignedAt.push(target.start);
    // Another function may go on with a list that is left in an outer variable.
    if (value.kind === "list" && variable.frame !== flow.scope.frame) value.history.escapes = true;
    heap.change(variable, "rewrite").value = value;
  } else if (target.kind === "member") {
    const object = flow.evaluate(target.object);
    const key = keyOf(flow.evaluate(target.key));
    nameList(value, key);
    if (flow.isPython && object.kind === "opaque") noteModuleSetting(flow, pathOf(flow, target), value, target);
    writeMember(flow, object, key, { ...slot, key: target.key });
  } else {
    if (target.kind === "slice") disturbLists(flow, flow.evaluate(target.object));
    else flow.evaluate(target);
    markJoined(value);
    heap.escape(value);
  }
}

/** As it is written, but by the full name of what Python imported under its first name. */
export function pathOf(flow: Flow, expression: Expression): string {
  const path = dottedPath(expression);
  if (!flow.isPython) return path;
  const dot = path.indexOf(".");
  const full = flow.scope.lookup(dot < 0 ? path : path.slice(0, dot))?.importedAs;
  return full === undefined ? path : dot < 0 ? full : full + path.slice(dot);
}
