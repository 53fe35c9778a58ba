/** JSON without comments or errors, which `JSON.parse` reads. Positions cost several times as much, and are found on demand. */
import { tryParse } from "../../api/json";
import { type Data, isList, isObject } from "../../lint/data";
import { MAX_NESTING } from "../limits";
import { type Bracketed, matchBrackets, placedAt } from "./brackets";
import { type Change, type Part, SMALL_PART, checkDepth } from "./parts";
import { slotHolding, valueIn } from "./slots";

const ENDLESS_OPENING = new RegExp(String.raw`(?:\[\s*|\{\s*"\w*"\s*:\s*){${MAX_NESTING + 1}}`);

/** Undefined if the text is not strict JSON. Throws a `LimitError` if it is nested too deeply. */
export function parseStrict(text: string, depth = 1): Data | undefined {
  // `JSON.parse` would build every level first, which for a large text takes more memory than there is.
  if (text.length > 4_000_000 && ENDLESS_OPENING.test(text)) return undefined;
  const data = tryParse(text) as Data | undefined;
  checkDepth(data, text.length, depth);
  return data;
}

/** The text is strict JSON. Undefined if it is neither a list nor an object. */
export function wholePart(text: string, data: Data): Part | undefined {
  const brackets = matchBrackets(text);
  return brackets && { start: brackets.offset, end: brackets.offset + brackets.length, data, brackets };
}

/**
 * Parses only the innermost list or object around a change, and shares the rest. `replaced` is that list or object.
 * Undefined if it is no longer strict JSON, or holds much that need not be parsed again.
 */
export function editedWithin(
  root: Part,
  before: string,
  after: string,
  change: Change,
): { root: Part; replaced: Change } | undefined {
  const { growth } = change;
  const holdsChange = (start: number, { length }: Bracketed) => start < change.start && change.end < start + length;
  let replaced = change;

  function reread(holder: Part, depth: number): Pick<Part, "brackets" | "data"> | undefined {
    const { start, end, brackets, data } = holder;
    const child = brackets.inner.find((each) => holdsChange(start + each.offset, each));
    if (!child) {
      if (brackets.inner.reduce((sum, { length }) => sum + length, 0) > SMALL_PART) return undefined;
      replaced = { start, end, growth };
      const text = after.slice(start, end + growth);
      const parsed = parseStrict(text, depth);
      return parsed === undefined ? undefined : wholePart(text, parsed);
    }
    const [slot, index] = slotHolding(child, before, holder);
    const value = slot && valueIn(data, slot, index);
    if (!slot || value === undefined) return undefined;
    const part = reread({ start: start + slot.start, end: start + slot.end, brackets: child, data: value }, depth + 1);
    if (!part) return undefined;
    const inner = brackets.inner.map((each) =>
      each.offset < child.offset
        ? each
        : each === child
          ? placedAt(child.offset, part.brackets)
          : placedAt(each.offset + growth, each),
    );
    return {
      brackets: { offset: 0, length: brackets.length + growth, inner, slots: undefined },
      data: isList(data)
        ? data.with(index, part.data)
        : { ...(isObject(data) && data), [slot.key?.name ?? ""]: part.data },
    };
  }

  const whole = holdsChange(root.start, root.brackets) ? reread(root, 1) : undefined;
  return whole && { root: { ...whole, start: root.start, end: root.end + growth }, replaced };
}
