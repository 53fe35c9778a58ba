/** A request as the rules see it: JSON data with holes wherever a value is only known at run time. */

/** One value that is only known at run time. */
export class Unknown {
  constructor(
    /** The source text that computes it. */
    readonly expression: string,
    /** Its default. For a model or a list, also the sides of a conditional. */
    readonly candidates: readonly Data[] = [],
    /** Unknowns that share this are certainly equal. */
    readonly identity: object = {},
    /** For a string: the parts of it that are known, joined. */
    readonly knownText = "",
  ) {}
}

/** Any number of unknown items in a list, perhaps none. */
export class Gap {
  constructor(readonly expression: string) {}
}

/** Set on an object that may have more keys than it shows. It holds the source text that adds them. */
export const UNKNOWN_KEYS = Symbol("unknown keys");

export type Data = null | boolean | number | bigint | string | Unknown | DataList | DataObject;
export type DataList = readonly (Data | Gap)[];
export interface DataObject {
  readonly [key: string]: Data | undefined;
  readonly [UNKNOWN_KEYS]?: string;
}

export type Path = readonly (string | number)[];
type MaybeData = Data | Gap | undefined;

export function isList(value: MaybeData): value is DataList {
  return Array.isArray(value);
}

export function isObject(value: MaybeData): value is DataObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isHole(value);
}

export function isHole(value: unknown): value is Unknown | Gap {
  return value instanceof Unknown || value instanceof Gap;
}

/** The value under a key. It is undefined only if the key is certainly absent. */
export function field(object: MaybeData, key: string): Data | undefined {
  if (isHole(object)) return new Unknown(`${object.expression}.${key}`);
  if (!isObject(object)) return undefined;
  const value = object[key];
  if (value !== undefined) return value;
  const spread = object[UNKNOWN_KEYS];
  return spread === undefined ? undefined : new Unknown(spread);
}

export function valueAt(root: Data, path: Path): MaybeData {
  return path.reduce<MaybeData>(
    (value, step) => (typeof step === "string" ? field(value, step) : isList(value) ? value[step] : undefined),
    root,
  );
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((step, index) => path[index] === step);
}

/** The strings that a value is, or may be. */
export function possibleStrings(value: MaybeData): string[] {
  if (typeof value === "string") return [value];
  return value instanceof Unknown ? value.candidates.filter((candidate) => typeof candidate === "string") : [];
}

/** A map key that is the same for two scalars exactly when they are certainly equal. */
export function identityOf(value: Data): unknown {
  return value instanceof Unknown ? value.identity : value;
}

/** Whether a value is known, and is not the `null` that the server reads as an absent key. */
export function isGiven(value: MaybeData): value is Exclude<Data, Unknown | null> {
  return value != null && !isHole(value);
}

/** Whether a value is certainly absent or empty. */
export function isBlank(value: Data | undefined): boolean {
  return value == null || value === "" || (isList(value) && value.length === 0);
}

/** Whether a list certainly has an item. */
export function hasItems(value: MaybeData): value is DataList {
  return isList(value) && value.some((item) => !(item instanceof Gap));
}

/** A string such as `{{messages}}`, `${LIMIT}` or `<base64>`, which something replaces before the request is sent. */
export function isTemplate(value: MaybeData): boolean {
  return (
    typeof value === "string" &&
    value.length < 200 &&
    /^=?(\{|\$|<|%|\.\.\.|…)/.test(value) &&
    !/^\{\s*["}]/.test(value)
  );
}

export function isFullyKnown(value: MaybeData): boolean {
  if (isList(value)) return value.every(isFullyKnown);
  if (isObject(value)) return value[UNKNOWN_KEYS] === undefined && Object.values(value).every(isFullyKnown);
  return !isHole(value);
}

/** Whether two values are certainly equal. Past a depth that no value worth comparing has, they count as different. */
export function isSame(a: MaybeData, b: MaybeData, depth = 8): boolean {
  if (a === b) return !isHole(a);
  if (depth === 0) return false;
  if (isList(a) && isList(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at], depth - 1));
  if (!isObject(a) || !isObject(b) || (a[UNKNOWN_KEYS] ?? b[UNKNOWN_KEYS]) !== undefined) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => isSame(a[key], b[key], depth - 1));
}
