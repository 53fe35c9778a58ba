/** Prices per million tokens. */
export interface Prices {
  input: number;
  cached: number;
  output: number;
}

export interface Model {
  id: string;
  /** Whether thinking, which is on by default, can be switched off. */
  canStopThinking: boolean;
  usd?: Prices;
}

/** The day on which the table was last compared with Moonshot's price list. */
export const MODELS_CHECKED = "2026-11-11";

/** The recommended model comes first. */
export const MODELS: readonly [Model, ...Model[]] = [
  { id: "kimi-k3.1-pro", canStopThinking: true, usd: { input: 2, cached: 0.2, output: 10 } },
  { id: "kimi-k3.1-pro-highspeed", canStopThinking: true, usd: { input: 4, cached: 0.2, output: 20 } },
  { id: "kimi-k3", canStopThinking: true, usd: { input: 3, cached: 0.3, output: 15 } },
  { id: "kimi-k2.7-code", canStopThinking: false, usd: { input: 0.95, cached: 0.19, output: 4 } },
  { id: "kimi-k2.7-code-highspeed", canStopThinking: false, usd: { input: 1.9, cached: 0.38, output: 8 } },
  { id: "kimi-k2.6", canStopThinking: true, usd: { input: 0.95, cached: 0.16, output: 4 } },
];

export function findModel(id: string): Model | undefined {
  return MODELS.find((model) => model.id === id);
}

const NEVER_THINKS = /moonshot-v1|kimi-latest|kimi-k2(-(0711|0905|turbo|instruct)|:|$)/i;

/** True also for an id that is newer than the table: every model since K2.5 thinks by default. */
export function thinksByDefault(id: string): boolean {
  return !NEVER_THINKS.test(id);
}

/**
 * `kimi` is an id of Moonshot's own API, `hosted` a Kimi model under another host's name,
 * `vendor` a well-known model of someone else, and `unrecognised` anything else.
 */
export type ModelFamily = "kimi" | "hosted" | "vendor" | "unrecognised";

const MOONSHOT_ID = /^(kimi-[a-z0-9.-]*|moonshot-v1[a-z0-9-]*|k3(\.\d+)?(-[a-z0-9-]+)?)$/;
const HOSTED_ID = /(^|[/.:_-])(kimi|moonshot(ai)?)([/.:_ -]|$)/i;
const VENDOR_ID =
  /(^|[/.:_-])(gpt|chatgpt|o[1-9]|claude|gemini|gemma|llama|mistral|mixtral|codestral|deepseek|qwen|qwq|glm|grok|command|phi|minimax|doubao|ernie|hunyuan|sonar|nova)([\d/.:_-]|$)/i;

export function modelFamily(id: string): ModelFamily {
  if (MOONSHOT_ID.test(id)) return "kimi";
  if (HOSTED_ID.test(id)) return "hosted";
  return VENDOR_ID.test(id) ? "vendor" : "unrecognised";
}
