/** Where data stands in the text. Every reader produces these, and the one writer edits through them. */
import type { Path } from "../lint/data";

/** UTF-16 offsets; the end is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** Something written with entries: a literal, the arguments of a call, or one statement in a block. */
export interface Container {
  kind: "list" | "object" | "statement";
  entries: Entry[];
  /** It holds a syntax error, so its commas cannot be trusted. */
  damaged: boolean;
  /** Python's keyword arguments or tuple, or JSON inside a string. */
  dialect?: "keywords" | "tuple" | "json";
}

export interface Entry {
  container: Container;
  index: number;
  span: Span;
  /** In an object: a spread or a computed key, which may replace any member before it. */
  isSpread?: boolean;
  /** Other code reads it by its key or position, and so depends on what and where it is. */
  isRead?: boolean;
  /** It stands in a helper, and its value is what one caller passed in. */
  isPassedIn?: boolean;
  /** For a statement that adds one item to a list: the item, and the text that goes around another. */
  statement?: { item: Span; prefix: string; suffix: string };
  code?: CodeSite;
}

/** What code adds to an entry: it stands in a scope and a branch, and evaluating it may do something. */
export interface CodeSite {
  branch: object;
  hasEffects(): boolean;
  /** The module that a name stands for there, the empty string if it is any other variable, or undefined if it is free. */
  meaningOf(name: string): string | undefined;
  /** Whether every name in it would mean the same at the other entry. */
  meansSameAt(other: Entry): boolean;
}

export interface Origin {
  /** The value as it is written in this place, without casts. */
  span: Span;
  /** The literal behind a reference. */
  definition?: Span;
  /** The value is written in another file, or where it cannot be edited. Its parts have no origins. */
  remote?: boolean;
  key?: Span;
  /** These are the arguments of a Python SDK, which takes a field that it does not know inside `extra_body`. */
  isSdkCall?: boolean;
  /** A gap for what a loop or another function may have added, which is empty the first time round. */
  isGrowth?: boolean;
  /** Written as `{ name }`. */
  shorthand?: boolean;
  entry?: Entry;
  /** The spread that brings this item in as its first, or as its last. */
  opens?: Entry;
  closes?: Entry;
  /** An earlier value under the same key, which would show again if this one were removed. */
  overrides?: Origin;
  /** The literal that holds an object's own keys. */
  literal?: Container;
  /** By key, by position in a list, or by position among an unknown's candidates. */
  children?: ReadonlyMap<string, Origin> | readonly Origin[];
}

export function originAt(root: Origin, path: Path): Origin | undefined {
  let origin: Origin | undefined = root;
  for (const step of path) {
    const children: Origin["children"] = origin?.children;
    if (!children) return undefined;
    origin = "get" in children ? children.get(String(step)) : children[Number(step)];
  }
  return origin;
}

export function addEntry(container: Container, span: Span, code?: CodeSite): Entry {
  const added = { container, index: container.entries.length, span, code, isSpread: false };
  container.entries.push(added);
  return added;
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
