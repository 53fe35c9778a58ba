/** A request as the rules see it: JSON data with holes wherever a value is only known at run time. */

/** One value that is only known at run time. */
export class Unknown {
  constructor(
    /** The source text that computes it. */
    readonly expression: string,
    /** Values that it may turn out to be: a default, or the sides of a conditional. */
    readonly candidates: readonly Data[] = [],
    /** Unknowns that share this are certainly equal. */
    readonly identity: object = {},
    /** For a string: the parts of it that are known, joined. */
    readonly knownText = "",
    /** Its only candidate is a default, which holds unless a caller or the environment gives another value. */
    readonly hasDefault = false,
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

/** The strings that a value is, or may be. */
export function possibleStrings(value: MaybeData): string[] {
  if (typeof value === "string") return [value];
  return value instanceof Unknown ? value.candidates.filter((candidate) => typeof candidate === "string") : [];
}

/** A map key that is the same for two scalars exactly when they are certainly equal. */
export function identityOf(value: Data): unknown {
  return value instanceof Unknown ? value.identity : value;
}

export function isFullyKnown(value: MaybeData): boolean {
  if (isList(value)) return value.every(isFullyKnown);
  if (isObject(value)) return value[UNKNOWN_KEYS] === undefined && Object.values(value).every(isFullyKnown);
  return !isHole(value);
}
