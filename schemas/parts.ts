/** The few shapes that the schemas are built from. */
import type { JSONSchema } from "vscode-json-languageservice";

export type Schema = JSONSchema;

/** Offers values without refusing others. */
export function suggest(values: Record<string, string>): Schema {
  return {
    defaultSnippets: Object.entries(values).map(([value, markdownDescription]) => ({
      body: value,
      markdownDescription,
    })),
  };
}

export function oneOf(values: Record<string, string>): Schema {
  return { enum: Object.keys(values), markdownEnumDescriptions: Object.values(values) };
}

/** An object in which a misspelt key is an error. */
export function closed(properties: Record<string, Schema>): Schema {
  return { type: "object", properties, additionalProperties: false };
}

export function about(markdownDescription: string, schema: Schema = {}): Schema {
  return { markdownDescription, ...schema };
}

export const TEXT: Schema = { type: "string" };
export const TEXTS: Schema = { type: "array", items: TEXT };
export const FLAG: Schema = { type: "boolean" };
export const AMOUNT: Schema = { type: "number", minimum: 0 };
