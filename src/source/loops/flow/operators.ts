/** Arithmetic, comparisons and joins, as far as their operands are known. */
import type { Span } from "../../origin";
import { negationOf, truthOf } from "./conditions";
import { copySlots } from "./dicts";
import { spreadInto } from "./lists";
import { hasKey } from "./members";
import type { Run } from "./run";
import { isMarked, withoutNumbers } from "./script";
import {
  type Constant,
  From,
  type List,
  NOTHING,
  type Value,
  carriedByAll,
  constant,
  isGap,
  isNothing,
  listIn,
  listOf,
  numberOf,
  roleOf,
  textOf,
} from "./values";

const ORDER: Record<string, ((a: number, b: number) => boolean) | undefined> = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};
const TURN_ROLES = new Set(["tool", "user", "assistant"]);
/** Past this, text is no id and no arguments, and doubling it in a loop must not fill the memory. */
const LONGEST_TEXT = 2000;

export function operate(run: Run, operator: string, operands: Value[], site: Span): Value {
  const [a = NOTHING, b] = operands;
  const from = a.from | (b?.from ?? 0);
  if (operator === "not") return negationOf(run, a, site);
  if (operator === "set") return Object.assign(listOf(operands), { distinct: true });
  if (operator === "typeof" && a.kind !== "unknown")
    return constant(a.kind === "constant" ? typeof a.value : a.kind === "closure" ? "function" : "object", from);
  if (!b) {
    const number = operator === "-" ? numberOf(a) : undefined;
    return number === undefined ? run.unknown(site, from) : constant(-number, from);
  }
  if (operator === "==") return equals(run, a, b, site);
  if (operator === "!=") return negationOf(run, equals(run, a, b, site), site);
  if (operator === "in") return contains(run, b, a, site);
  if (operator === "not in") return negationOf(run, contains(run, b, a, site), site);
  if (operator === "|" && (a.kind === "dict" || b.kind === "dict")) return copySlots(run, b, copySlots(run, a));
  if (operator === "%" && textOf(a) === "%s") return b;
  if (operator === "%" && textOf(a) !== undefined) return run.unknown(site, carriedByAll(operands) | From.Altered);
  const order = ORDER[operator];
  if (order) return compare(run, order, a, b) ?? run.unknown(site, from);
  const [x, y] = [numberOf(a), numberOf(b)];
  if (operator === "-" && x !== undefined && y !== undefined) return constant(x - y, from | From.Counter);
  return run.unknown(site, operator === "-" ? from | From.Counter : from);
}

/** A conversation can be of any length, so its length is only compared with zero, or with a position in it. */
function isAnyLength(size: Value, other: Value): boolean {
  return (size.from & From.Size) !== 0 && !(other.from & (From.Size | From.Counter)) && numberOf(other) !== 0;
}

function compare(run: Run, order: (a: number, b: number) => boolean, a: Value, b: Value): Value | undefined {
  // The length of marked text is unknown, and above zero.
  const sizeOf = (value: Value, other: Value) =>
    numberOf(value) ?? (numberOf(other) === 0 && value.kind === "unknown" && truthOf(run, value) ? 1 : undefined);
  const [x, y] = [sizeOf(a, b), sizeOf(b, a)];
  if (x === undefined || y === undefined || isAnyLength(a, b) || isAnyLength(b, a)) return undefined;
  return constant(order(x, y), a.from | b.from);
}

export function equals(run: Run, a: Value, b: Value, site: Span): Value {
  const from = a.from | b.from;
  if (
    (a.from & From.Role && TURN_ROLES.has(textOf(b) ?? "")) ||
    (b.from & From.Role && TURN_ROLES.has(textOf(a) ?? ""))
  )
    run.trace.inspectsMessages = true;
  if (a === b) return constant(true, from);
  if (isNothing(a) || isNothing(b)) {
    const other = isNothing(a) ? b : a;
    // For something unknown, "is set" and "is true" are taken as one question.
    return other.kind === "unknown" && !other.list ? negationOf(run, other, site) : constant(isNothing(other), from);
  }
  if (textOf(a) === "[DONE]" || textOf(b)?.endsWith("[DONE]")) return constant(run.exchange.hasStreamEnded, From.Model);
  if (a.kind === "constant" && b.kind === "constant" && isComparable(a, b) && isComparable(b, a))
    return constant(a.value === b.value, from);
  if (a.kind === "dict" && b.kind === "dict" && a.from & b.from & From.Model) return constant(false, from);
  if (a.kind === "list" && b.kind === "list" && b.entries.length === 0) return negationOf(run, a, site);
  if (a.kind === "unknown" && a.truthy && b.kind === "constant" && !b.value) return constant(false, from);
  return run.unknown(`${describe(run, a, site)} == ${describe(run, b, site)}`, from);
}

/** A mark stands for any text but the empty one, and differs from every other mark. */
function isComparable(a: Constant, b: Constant): boolean {
  if (isMarked(a.value)) return isMarked(b.value) || !b.value;
  return !isAnyLength(a, b);
}

function describe(run: Run, value: Value, site: Span): string {
  if (value.kind === "unknown") return value.negated ? `not ${value.key}` : value.key;
  if (value.kind !== "constant") return run.source(site);
  return value.from & From.Counter ? "#" : withoutNumbers(String(value.value));
}

export function contains(run: Run, whole: Value, part: Value, site: Span): Value {
  const from = whole.from | part.from;
  const isOldMessage =
    whole.kind === "unknown" ? whole.itemOf !== undefined : roleOf(whole) !== undefined && !(whole.from & From.Model);
  if (isOldMessage && textOf(part)?.startsWith("tool_call")) run.trace.inspectsMessages = true;
  const list = whole.kind === "list" ? whole : undefined;
  const known = list ? includes(run, list, part, site) : whole.kind === "dict" ? hasKey(run, whole, part) : undefined;
  if (known !== undefined) return constant(known, from);
  if (textOf(part) === "[DONE]") return constant(run.exchange.hasStreamEnded, From.Model);
  if (textOf(part) === "choices" && whole.from & From.Response) return constant(true, from);
  return run.unknown(`${describe(run, part, site)} in ${describe(run, whole, site)}`, from);
}

function includes(run: Run, { entries }: List, part: Value, site: Span): boolean | undefined {
  const outcomes = entries.map(({ value }) =>
    isGap(value) ? undefined : truthOf(run, equals(run, part, value, site)),
  );
  return outcomes.includes(true) ? true : outcomes.includes(undefined) ? undefined : false;
}

/** `+`, and templates. */
export function join(run: Run, parts: Value[], site: Span): Value {
  if (run.stage.isPython && parts.some(listIn) && !parts.some((part) => textOf(part) !== undefined)) {
    const joined = listOf([]);
    for (const part of parts) spreadInto(run, joined, part);
    return joined;
  }
  const from = carriedByAll(parts) & ~From.Reply;
  const numbers = parts.map(numberOf);
  if (numbers.every((number) => number !== undefined))
    return constant(
      numbers.reduce((sum, number) => sum + number, 0),
      from | From.Counter,
    );
  const filled = parts.filter((part) => textOf(part) !== "");
  const [only] = filled;
  if (only?.kind === "unknown" && filled.length === 1) return only;
  if (parts.every((part) => part.kind === "constant")) {
    const text = parts.map(({ value }) => String(value)).join("");
    if (text.length <= LONGEST_TEXT) return constant(text, from);
  }
  const hasText = filled.some((part) => textOf(part) !== undefined);
  const isAltered = filled.some((part) => textOf(part) !== undefined && !isMarked(textOf(part)));
  const isCount = !hasText && numbers.some((number) => number !== undefined);
  const joined = run.unknown(site, from | (isAltered ? From.Altered : 0) | (isCount ? From.Counter : 0));
  if (hasText) joined.truthy = true;
  return joined;
}
