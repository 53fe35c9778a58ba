import { type Json, type JsonObject, isJsonObject } from "../api/json";

const DEEPEST = 8;

/** A value that fits a schema. Another `variant` gives another value, where the schema leaves room for one. */
export function sampleOf(root: Json | undefined, variant: number): Json {
  const sample = (schema: Json | undefined, name: string, depth: number): Json => {
    if (!isJsonObject(schema) || depth > DEEPEST) return depth === 0 ? {} : null;
    if (typeof schema.$ref === "string") return sample(resolve(root, schema.$ref), name, depth + 1);
    if (schema.const !== undefined) return schema.const;
    const choices = [schema.examples, schema.enum].find((list) => Array.isArray(list) && list.length > 0);
    if (Array.isArray(choices)) return choices[variant % choices.length] ?? null;
    const branches = schema.anyOf ?? schema.oneOf;
    if (Array.isArray(branches)) return sample(branches[0], name, depth + 1);

    const type = Array.isArray(schema.type)
      ? schema.type[0]
      : (schema.type ?? (depth === 0 || schema.properties ? "object" : "string"));
    const bound = (key: string, otherwise: number) => (typeof schema[key] === "number" ? schema[key] : otherwise);
    switch (type) {
      case "object":
        return Object.fromEntries(
          wantedProperties(schema, depth).map(([key, property]) => [key, sample(property, key, depth + 1)]),
        );
      case "array":
        return Array.from({ length: Math.min(bound("minItems", depth < 3 ? 1 : 0), 20) }, () =>
          sample(schema.items, name, depth + 1),
        );
      case "integer":
      case "number":
        return Math.min(
          Math.ceil(bound("minimum", bound("exclusiveMinimum", 0) + 1)) + variant,
          bound("maximum", Infinity),
        );
      case "boolean":
        return variant % 2 === 0;
      case "null":
        return null;
      default:
        return `${name} ${variant + 1}`
          .padEnd(Math.min(bound("minLength", 0), 1000), "x")
          .slice(-bound("maxLength", Infinity));
    }
  };
  return sample(root, "value", 0);
}

function wantedProperties({ properties, required }: JsonObject, depth: number): [string, Json | undefined][] {
  const all = isJsonObject(properties) ? Object.entries(properties) : [];
  const needed = all.filter(([key]) => Array.isArray(required) && required.includes(key));
  return needed.length > 0 || depth > 0 ? needed : all.slice(0, 1);
}

function resolve(root: Json | undefined, pointer: string): Json | undefined {
  return pointer
    .split("/")
    .slice(1)
    .reduce((value, key) => (isJsonObject(value) ? value[key] : undefined), root);
}
