import { applyEdits } from "../../source/apply-fixes";
import type { TextEdit } from "../../source/write/entries";

/** One list of edits to the first text that does what the passes do, each of which edits the result of the last. */
export function composeEdits(text: string, passes: readonly (readonly TextEdit[])[]): TextEdit[] {
  let composed: TextEdit[] = [];
  let current = text;
  for (const pass of passes) {
    const next = applyEdits(current, pass);
    composed = merge(composed, pass, next);
    current = next;
  }
  return composed;
}

/** Both lists are laid over the text between them, where edits that touch become one. */
function merge(earlier: TextEdit[], later: readonly TextEdit[], result: string): TextEdit[] {
  const growthOf = ({ start, end, text }: TextEdit) => text.length - (end - start);
  let shift = 0;
  const marks = [
    ...earlier.map((edit) => {
      const start = edit.start + shift;
      shift += growthOf(edit);
      return { start, end: start + edit.text.length, back: -growthOf(edit), forth: 0 };
    }),
    ...later.map((edit) => ({ start: edit.start, end: edit.end, back: 0, forth: growthOf(edit) })),
  ].sort((a, b) => a.start - b.start);

  const groups: typeof marks = [];
  for (const mark of marks) {
    const last = groups.at(-1);
    if (!last || last.end < mark.start) groups.push(mark);
    else
      Object.assign(last, {
        end: Math.max(last.end, mark.end),
        back: last.back + mark.back,
        forth: last.forth + mark.forth,
      });
  }
  let [toFirst, toResult] = [0, 0];
  return groups.map(({ start, end, back, forth }) => {
    const [from, textFrom] = [start + toFirst, start + toResult];
    toFirst += back;
    toResult += forth;
    return { start: from, end: end + toFirst, text: result.slice(textFrom, end + toResult) };
  });
}
