/** JSON without comments or errors, which `JSON.parse` reads. Positions cost several times as much, and are found on demand. */
import { isRecord, tryParse } from "../../api/json";
import { sharedEnds } from "../../api/text";
import { type Data, isList, isObject, valueAt } from "../../lint/data";
import { MAX_NESTING, checkNesting } from "../limits";
import type { Origin } from "../origin";
import { type Bracketed, matchBrackets } from "./brackets";
import { LazyOrigin } from "./lazy-origin";

const ENDLESS_OPENING = new RegExp(String.raw`(?:\[\s*|\{\s*"\w*"\s*:\s*){${MAX_NESTING + 1}}`);

/** A list or an object, with its data. */
interface Part {
  brackets: Bracketed;
  data: Data;
}

export class StrictJson {
  private root: Origin | undefined;

  private constructor(
    readonly text: string,
    readonly data: Data,
    private matched?: Bracketed,
  ) {}

  /** Undefined if the text is not strict JSON. Throws a `LimitError` if it is nested too deeply. */
  static parse(text: string): StrictJson | undefined {
    const data = parseAtDepth(text, 1);
    return data === undefined ? undefined : new StrictJson(text, data);
  }

  get origin(): Origin {
    const { text, brackets } = this;
    return (this.root ??= brackets
      ? new LazyOrigin(text, brackets.offset, brackets)
      : { span: { start: text.search(/\S/), end: text.trimEnd().length } });
  }

  private get brackets(): Bracketed | undefined {
    return (this.matched ??= matchBrackets(this.text));
  }

  /** Like `parse`, but it reads only the innermost list or object around what has changed, and shares the rest. */
  edited(text: string): StrictJson | undefined {
    const { head, tail } = sharedEnds(this.text, text);
    const growth = text.length - this.text.length;
    const holdsEdit = (start: number, { length }: Bracketed) =>
      start < head && this.text.length - tail < start + length;

    const reread = ({ brackets, data }: Part, start: number, depth: number): Part | undefined => {
      const length = brackets.length + growth;
      const position = brackets.inner.findIndex((each) => holdsEdit(start + each.offset, each));
      const child = brackets.inner[position];
      if (!child) return parsePart(text.slice(start, start + length), brackets.offset, depth);
      const step = isList(data) ? indexOfPart(data, position) : this.keyOf(brackets, start, child);
      if (step === undefined) return undefined;
      const part = reread({ brackets: child, data: valueAt(data, [step]) as Data }, start + child.offset, depth + 1);
      if (!part) return undefined;
      const inner = brackets.inner.map((each, index) =>
        index < position
          ? each
          : index === position
            ? part.brackets
            : { offset: each.offset + growth, length: each.length, inner: each.inner },
      );
      return {
        brackets: { offset: brackets.offset, length, inner },
        data: isList(data) ? data.with(Number(step), part.data) : { ...(isObject(data) && data), [step]: part.data },
      };
    };

    const { brackets, data } = this;
    const whole = brackets && holdsEdit(brackets.offset, brackets) && reread({ brackets, data }, brackets.offset, 1);
    return whole ? new StrictJson(text, whole.data, whole.brackets) : StrictJson.parse(text);
  }

  /** Undefined for a member that a later one of the same key hides. */
  private keyOf(object: Bracketed, start: number, member: Bracketed): string | undefined {
    const members = new LazyOrigin(this.text, start, object).children as ReadonlyMap<string, Origin>;
    return [...members].find(([, { span }]) => span.start === start + member.offset)?.[0];
  }
}

/** `position` counts only the items that have brackets. */
function indexOfPart(items: readonly unknown[], position: number): number {
  let passed = 0;
  return items.findIndex((item) => typeof item === "object" && item !== null && passed++ === position);
}

function parsePart(text: string, offset: number, depth: number): Part | undefined {
  const data = parseAtDepth(text, depth);
  if (data === undefined) return undefined;
  const brackets = matchBrackets(text);
  return brackets && { brackets: { ...brackets, offset }, data };
}

function parseAtDepth(text: string, depth: number): Data | undefined {
  // `JSON.parse` would build every level first, which for a large text takes more memory than there is.
  if (text.length > 4_000_000 && ENDLESS_OPENING.test(text)) return undefined;
  const data = tryParse(text) as Data | undefined;
  // Each level takes two characters.
  if (depth + text.length / 2 > MAX_NESTING) checkDepth(data, depth);
  return data;
}

function checkDepth(value: unknown, depth: number): void {
  checkNesting(depth);
  if (Array.isArray(value)) {
    for (const item of value) if (typeof item === "object" && item !== null) checkDepth(item, depth + 1);
  } else if (isRecord(value)) {
    for (const key in value) {
      const member = value[key];
      if (typeof member === "object" && member !== null) checkDepth(member, depth + 1);
    }
  }
}
