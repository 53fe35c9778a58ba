/** Finds the few items of a list that a rule must look at. After an edit, only the new items are tested. */
import type { Data, DataList, Gap } from "./data";
import { positionsIn } from "./survivors";

/** It is declared once, at the top of a module, and its answer rests on nothing but the item. */
export type ItemTest = (item: Data | Gap) => boolean;

const NONE: readonly number[] = [];
/** Below this many items, testing them all is as quick as looking the answer up. */
const WORTH_REMEMBERING = 50;

/** Only for the lists given to `carryOver`. Any other may be changed by its owner between two checks. */
const answers = new WeakMap<DataList, Map<ItemTest, readonly number[]>>();

/** In ascending order. */
export function positionsWhere(list: DataList, test: ItemTest): readonly number[] {
  const known = list.length >= WORTH_REMEMBERING ? answers.get(list) : undefined;
  const positions = known?.get(test) ?? sift(list, test);
  known?.set(test, positions);
  return positions;
}

export function isUnchanging(list: DataList): boolean {
  return answers.has(list);
}

/** Promises that neither the list nor anything in it will change, and takes over what is known of an earlier version. */
export function carryOver(list: DataList, earlier: DataList = []): void {
  if (list.length < WORTH_REMEMBERING || answers.has(list)) return;
  const { movedTo, added } = align(list, earlier);
  const carried = new Map<ItemTest, readonly number[]>();
  for (const [test, positions] of answers.get(earlier) ?? []) {
    const kept = positions.map((position) => movedTo[position] ?? -1).filter((position) => position >= 0);
    const found = added.filter((position) => test(list[position] ?? null));
    carried.set(test, found.length > 0 ? kept.concat(found).sort((a, b) => a - b) : kept);
  }
  answers.set(list, carried);
}

/** Where each earlier item is now, or -1, and the positions of the items that count as new. */
function align(list: DataList, earlier: DataList): { movedTo: Int32Array; added: number[] } {
  const movedTo = new Int32Array(earlier.length).fill(-1);
  const added: number[] = [];
  const earlierPositionOf = positionsIn(earlier);
  for (let position = 0; position < list.length; position++) {
    const match = earlierPositionOf(list[position] ?? null);
    if (match < 0) added.push(position);
    else movedTo[match] = position;
  }
  return { movedTo, added };
}

function sift(list: DataList, test: ItemTest): readonly number[] {
  let positions: number[] | undefined;
  for (let position = 0; position < list.length; position++)
    if (test(list[position] ?? null)) (positions ??= []).push(position);
  return positions ?? NONE;
}
