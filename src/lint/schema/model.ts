/** One JSON Schema as a graph of its subschemas, which the checks of Moonshot Flavored JSON Schema (MFJS) read. */
import { type DataObject, type Path, UNKNOWN_KEYS } from "../data";
import { type Fix, removeKey } from "../edits";
import type { Report } from "../rule";

export interface SchemaFault extends Report {
  rule: "schema-rejected" | "schema-risky" | "schema-not-enforced";
}

export interface Node {
  schema: DataObject;
  parent: Node | undefined;
  /** How the parent holds it. `pointer`: only a `$ref` leads to it, and `member` is its path from the root. */
  via: "root" | "properties" | "items" | "additionalProperties" | "anyOf" | "$defs" | "pointer";
  member: string | number | Path | undefined;
  nesting: number;
  isInDefinition: boolean;
  /** Where its `$ref` leads. */
  target: Node | undefined;
}

export interface Schema {
  root: DataObject;
  /** From the request to the root. */
  path: Path;
  /** Set for the parameters of a tool. */
  isTool: boolean;
  /** Parents come before their children. */
  nodes: Node[];
  add(fault: SchemaFault): void;
}

/** Where a fault is: a keyword of a node, or something inside that keyword. */
export type Place = readonly [node: Node, ...steps: Path];

export function pathOf(schema: Schema, ...[node, ...steps]: Place): Path {
  const reversed: (string | number)[] = [];
  for (let at: Node | undefined = node; at && at.via !== "root"; at = at.parent) {
    const { via, member } = at;
    if (typeof member === "object") reversed.push(...member.toReversed());
    else if (member === undefined) reversed.push(via);
    else reversed.push(member, via);
  }
  return [...schema.path, ...reversed.reverse(), ...steps];
}

/** Whether a keyword is certainly not there. */
export function lacks(schema: DataObject, keyword: string): boolean {
  return !Object.hasOwn(schema, keyword) && schema[UNKNOWN_KEYS] === undefined;
}

type Complain = (schema: Schema, place: Place, message: string, fixes?: () => Fix[], on?: "key" | "value") => void;

function complaint(rule: SchemaFault["rule"], severity: Report["severity"]): Complain {
  return (schema, place, message, fixes, on = "key") =>
    schema.add({ rule, severity, message, fixes, at: { path: pathOf(schema, ...place), key: on === "key" } });
}

/** Both versions of Moonshot's validator refuse it. */
export const rejected = complaint("schema-rejected", "error");
/** One version refuses it. */
export const risky = complaint("schema-risky", "warning");
/** It is accepted, and the field loses its structure. */
export const flattened = complaint("schema-not-enforced", "warning");
/** It is accepted, and only a keyword is lost. */
export const dropped = complaint("schema-not-enforced", "hint");

export function removal(schema: Schema, node: Node, keyword: string): () => Fix[] {
  return () => [removeKey(pathOf(schema, node, keyword))];
}

/** A serializer writes `null` for a keyword that was never set. Any other wrong value meant something. */
export function removeIfNull(schema: Schema, node: Node, keyword: string): (() => Fix[]) | undefined {
  return node.schema[keyword] === null ? removal(schema, node, keyword) : undefined;
}
