/** All that differs by model. A fact that is absent is not known, and the rules that need it stay quiet. */

/** Prices per million tokens. */
export interface Prices {
  input: number;
  cached: number;
  output: number;
  /** Writing to the five-minute cache. Absent where a write costs the same as uncached input. */
  cacheWrite5m?: number;
  cacheWrite1h?: number;
}

export const SAMPLING_FIELDS = ["temperature", "top_p", "n", "presence_penalty", "frequency_penalty"] as const;
type SamplingField = (typeof SAMPLING_FIELDS)[number];

/** The only value that each field may have. */
interface FixedSampling extends Partial<Record<SamplingField, number>> {
  /** Takes the place of `temperature` when thinking is off. */
  temperatureWithoutThinking?: number;
}

export interface Model {
  id: string;
  /** `retiring`: an end has been announced. The table decides, never the clock. */
  status: "current" | "retiring" | "retired";
  /** The day or month of the retirement, such as 2026-05-25 or 2026-12. */
  retirement?: string;
  successor?: string;
  /** An id of the Kimi Code subscription, which the Open Platform does not know. */
  kimiCode?: boolean;
  contextTokens?: number;
  defaultCompletionTokens?: number;
  maxCompletionTokens?: number;
  usd?: Prices;
  /** `optional` is on until the request switches it off. */
  thinking?: "optional" | "always" | "never";
  /** The field that Moonshot documents for this model. */
  thinkingControl?: "reasoning_effort" | "thinking";
  /** The documented values of `reasoning_effort`, weakest first. */
  efforts?: readonly string[];
  /** Whether the reasoning of earlier turns is read always, or only with `thinking.keep: "all"`. */
  keepsReasoning?: "always" | "on-request";
  fixed?: FixedSampling;
  /** The ways to force a call that work while the model thinks. */
  forcedChoiceWhileThinking?: readonly ("required" | "named")[];
  /** Whether a system message may declare `tools`. */
  dynamicTools?: boolean;
}

/** The recommended model comes first. */
export type ModelTable = readonly [Model, ...Model[]];

/** The day on which the table was last compared with Moonshot's documents and price list. */
export const MODELS_CHECKED = "2026-11-11";

type Facts = Omit<Model, "id">;

const RECOMMENDED = "kimi-k3.1-pro";
const FIXED: FixedSampling = { temperature: 1, top_p: 0.95, n: 1, presence_penalty: 0, frequency_penalty: 0 };

const K3: Facts = {
  status: "current",
  contextTokens: 1_048_576,
  defaultCompletionTokens: 131_072,
  maxCompletionTokens: 1_048_576,
  thinking: "optional",
  thinkingControl: "reasoning_effort",
  efforts: ["low", "high", "max"],
  keepsReasoning: "always",
  fixed: { ...FIXED, temperatureWithoutThinking: 0.6 },
  forcedChoiceWhileThinking: ["required"],
  dynamicTools: true,
};

const K2: Facts = {
  status: "retiring",
  retirement: "2026-12",
  successor: RECOMMENDED,
  contextTokens: 262_144,
  thinkingControl: "thinking",
  forcedChoiceWhileThinking: [],
  dynamicTools: false,
};

const K2_CODE: Facts = { ...K2, thinking: "always", keepsReasoning: "always", fixed: FIXED };

/** The evidence for parameter limits comes from the Open Platform, so these rows claim none. */
const KIMI_CODE: Facts = { status: "current", kimiCode: true, thinking: "optional" };

function retired(retirement: string, thinking: Model["thinking"], ...ids: string[]): Model[] {
  return ids.map((id) => ({ id, status: "retired", retirement, successor: RECOMMENDED, thinking }));
}

export const MODELS: ModelTable = [
  { id: RECOMMENDED, ...K3, usd: { input: 2, cached: 0.2, output: 10, cacheWrite5m: 2, cacheWrite1h: 4 } },
  {
    id: "kimi-k3.1-pro-highspeed",
    ...K3,
    usd: { input: 4, cached: 0.2, output: 20, cacheWrite5m: 4, cacheWrite1h: 8 },
  },
  { id: "kimi-k3", ...K3, usd: { input: 3, cached: 0.3, output: 15, cacheWrite5m: 3, cacheWrite1h: 6 } },
  { id: "kimi-k2.7-code", ...K2_CODE, usd: { input: 0.95, cached: 0.19, output: 4 } },
  {
    id: "kimi-k2.7-code-highspeed",
    ...K2_CODE,
    successor: "kimi-k3.1-pro-highspeed",
    usd: { input: 1.9, cached: 0.38, output: 8 },
  },
  {
    id: "kimi-k2.6",
    ...K2,
    defaultCompletionTokens: 32_768,
    usd: { input: 0.95, cached: 0.16, output: 4 },
    thinking: "optional",
    keepsReasoning: "on-request",
    fixed: K3.fixed,
  },
  { id: "k3.1-pro", ...KIMI_CODE, keepsReasoning: "always" },
  { id: "k3.1-pro-highspeed", ...KIMI_CODE, keepsReasoning: "always" },
  { id: "k3", ...KIMI_CODE, keepsReasoning: "always" },
  { id: "k3-256k", ...KIMI_CODE, keepsReasoning: "always", contextTokens: 262_144 },
  { id: "kimi-for-coding", ...KIMI_CODE },
  { id: "kimi-for-coding-highspeed", ...KIMI_CODE },
  ...retired("2026-08", "optional", "kimi-k2.5"),
  ...retired("2026-08", "never", "moonshot-v1-auto", "moonshot-v1-8k", "moonshot-v1-32k", "moonshot-v1-128k"),
  ...retired(
    "2026-08",
    "never",
    "moonshot-v1-8k-vision-preview",
    "moonshot-v1-32k-vision-preview",
    "moonshot-v1-128k-vision-preview",
  ),
  ...retired("2026-05-25", "never", "kimi-k2-0711-preview", "kimi-k2-0905-preview", "kimi-k2-turbo-preview"),
  ...retired("2026-05-25", "always", "kimi-k2-thinking", "kimi-k2-thinking-turbo"),
  ...retired("2026-01-28", "never", "kimi-latest"),
  ...retired("2025-11-11", "always", "kimi-thinking-preview"),
];

export function findModel(id: string, table: readonly Model[] = MODELS): Model | undefined {
  return table.find((model) => model.id === id);
}

/** The models worth offering for a new request: the recommended one first, and none that is retired. */
export function usableModels(table: ModelTable = MODELS): Model[] {
  return table.filter((model) => model.status !== "retired");
}

/** The nearest successor that is not retired itself. */
export function successorOf(model: Model, table: readonly Model[] = MODELS): Model | undefined {
  const passed = new Set([model]);
  let next = findModel(model.successor ?? "", table);
  while (next?.status === "retired" && !passed.has(next)) {
    passed.add(next);
    next = findModel(next.successor ?? "", table);
  }
  return next && !passed.has(next) ? next : undefined;
}

/** The row of the model behind another host's name for it, such as `moonshotai/Kimi-K2.6:free` or `…/kimi-k2p6`. */
export function findHostedModel(name: string, table: readonly Model[] = MODELS): Model | undefined {
  const id = /kimi-[\w.-]+(?=[:@]|$)/.exec(name.toLowerCase().slice(-100))?.[0].replace(/(\d)p(\d)/, "$1.$2");
  return findModel(name, table) ?? findModel(id ?? "", table);
}

const NEVER_THINKS = /moonshot-v1|kimi-latest|kimi-k2(-(0711|0905|turbo|instruct)|:|$)/i;

/** For an id that the table lacks, such as another host's or a newer one: every model since K2.5 thinks by default. */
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
  /(^|[/.:_-])(gpt|chatgpt|o[1-9]|claude|gemini|gemma|llama|mistral|mixtral|codestral|deepseek|qwen|qwq|glm|grok|command|phi|minimax|doubao|ernie|hunyuan|sonar|nova|text-embedding|whisper|tts|dall-e|moderation|davinci|babbage|codex|computer-use|sora)([\d/.:_-]|$)/i;

export function modelFamily(id: string, table: ModelTable = MODELS): ModelFamily {
  if (findModel(id, table) || MOONSHOT_ID.test(id)) return "kimi";
  if (HOSTED_ID.test(id)) return "hosted";
  return VENDOR_ID.test(id) ? "vendor" : "unrecognised";
}
