import { visit } from "jsonc-parser";
import { type Data, isList, isObject } from "../../lint/data";
import type { Bracketed, Slot } from "./brackets";
import { outlineOf } from "./outline";
import type { Part } from "./parts";

/** The entries of a list or an object that holds no error. `data` is absent if a later member of its key hides it. */
export function slotsOf(text: string, start: number, brackets: Bracketed, data: Data | undefined): Slot[] {
  return (brackets.slots ??= holdsNoScalar(brackets, data)
    ? brackets.inner.map((item) => slotOf(item, undefined))
    : readSlots(text, start, brackets));
}

/** The entry that is this list or object, found without reading the others where that is possible. */
export function slotHolding(
  child: Bracketed,
  text: string,
  { start, brackets, data }: Part,
): [Slot | undefined, number] {
  if (holdsNoScalar(brackets, data)) return [slotOf(child, undefined), brackets.inner.indexOf(child)];
  const slots = slotsOf(text, start, brackets, data);
  const index = slots.findIndex((slot) => slot.brackets === child);
  return [slots[index], index];
}

export function valueIn(data: Data | undefined, { key }: Slot, index: number): Data | undefined {
  if (isList(data)) return data[index] as Data;
  return key && !key.isHidden && isObject(data) ? data[key.name] : undefined;
}

function holdsNoScalar({ inner }: Bracketed, data: Data | undefined): boolean {
  return isList(data) && data.length === inner.length;
}

function slotOf(brackets: Bracketed, key: Slot["key"]): Slot {
  return { start: brackets.offset, end: brackets.offset + brackets.length, key, brackets };
}

function readSlots(text: string, start: number, brackets: Bracketed): Slot[] {
  const outline = outlineOf(
    text.slice(start, start + brackets.length),
    brackets.inner.map((child) => slotOf(child, undefined)),
  );
  const slots: Slot[] = [];
  /** From an offset in the outline to one in the whole. It grows with each part that the outline leaves out. */
  let shift = 0;
  let passed = 0;
  let key: Slot["key"];
  const keys = new Map<string, Slot["key"]>();
  const onBegin = (offset: number) => {
    const child = offset > 0 ? brackets.inner[passed++] : undefined;
    if (!child) return;
    slots.push(slotOf(child, key));
    shift += child.length - 2;
  };
  visit(outline, {
    onObjectBegin: onBegin,
    onArrayBegin: onBegin,
    onObjectProperty(_, offset, length) {
      // The parser's name is a slice, which would keep this version of the text alive.
      const name = JSON.parse(outline.slice(offset, offset + length)) as string;
      const earlier = keys.get(name);
      if (earlier) earlier.isHidden = true;
      keys.set(name, (key = { name, isHidden: false, start: shift + offset, end: shift + offset + length }));
    },
    onLiteralValue: (_, offset, length) =>
      void slots.push({ start: shift + offset, end: shift + offset + length, key, brackets: undefined }),
  });
  return slots;
}
